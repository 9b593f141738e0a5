#include "core/policy/policy.h"

#include <math.h>
#include <stdlib.h>

#include "core/policy/memory.h"
#include "core/policy/shortlist.h"
#include "core/policy/solve.h"
#include "core/policy/worth.h"

/* The opening's cost is the promise for the whole session, so it may take longer to reach its
 * margin. */
#define OPENING_EFFORT 8.0

/* All such candidates together move no cost by more than 1e-11. */
#define NEGLIGIBLE_STAKE (1e-11 / POLICY_MAX_CANDIDATES)

enum {
    ROUNDED_BITS = 18 /* of a double's 52, where there are too many questions to be exact */
};

const char *const order_names[] = {"best", "ranked"};
const char *const action_names[] = {"ask", "settled", "not_worth_the_cost", "no_questions_left"};

struct Policy {
    Arena arena;
    PolicyProblem problem;
    double negligible; /* a belief below this counts as none */
    Memory memory;
};

Status policy_check(Task *task, const PolicyProblem *problem) {
    const Holds *holds = &problem->holds;
    if (holds->candidates > POLICY_MAX_CANDIDATES)
        return FAIL(task, LIMIT, "There are %u candidates, and a policy takes at most %d.",
                    holds->candidates, POLICY_MAX_CANDIDATES);
    if (holds->pairs > POLICY_MAX_PAIRS)
        return FAIL(task, LIMIT,
                    "The candidates disagree on %u pairs, and a policy takes at most %d. Use fewer "
                    "or more similar candidates.",
                    holds->pairs, POLICY_MAX_PAIRS);
    if (problem->sources > POLICY_MAX_SOURCES)
        return FAIL(task, LIMIT, "There are %u sources, and a policy takes at most %d.",
                    problem->sources, POLICY_MAX_SOURCES);
    if (problem->loss.kind == LOSS_MATRIX && holds->candidates > LOSS_MAX_MATRIX)
        return FAIL(task, LIMIT,
                    "There are %u candidates, and a matrix of decision costs takes at most %d. Use "
                    "\"zero_one\" or \"shd\".",
                    holds->candidates, LOSS_MAX_MATRIX);
    return STATUS_OK;
}

static Status adopt_problem(Task *task, const PolicyProblem *problem, Policy *policy) {
    Task home = task_using(task, &policy->arena);
    PolicyProblem *own = &policy->problem;
    size_t count = problem->holds.candidates, pairs = problem->holds.pairs;
    *own = *problem;
    ALLOC_COPY(&home, own->holds.links, problem->holds.links, count * pairs);
    ALLOC_COPY(&home, own->costs, problem->costs, pairs);
    if (own->loss.kind == LOSS_MATRIX)
        ALLOC_COPY(&home, own->loss.matrix, problem->loss.matrix, count * count);
    policy->negligible = NEGLIGIBLE_STAKE / fmax(problem_worst_loss(own), 1);
    return STATUS_OK;
}

Status policy_new(Task *task, const PolicyProblem *problem, Policy **policy) {
    TRY(policy_check(task, problem));
    Policy *made = calloc(1, sizeof *made);
    NEED(task, made);
    memory_init(&made->memory);
    Status status = adopt_problem(task, problem, made);
    if (status == STATUS_OK)
        *policy = made;
    else
        policy_free(made);
    return status;
}

void policy_free(Policy *policy) {
    if (!policy)
        return;
    memory_destroy(&policy->memory);
    arena_free(&policy->arena);
    free(policy);
}

size_t policy_size(const Policy *policy) {
    return sizeof *policy + policy->arena.bytes;
}

uint32_t policy_prepared(Policy *policy) {
    return memory_kept(&policy->memory);
}

Status policy_pack(Task *task, Policy *policy, Text *packed) {
    return memory_pack(task, &policy->memory, packed);
}

void policy_unpack(Policy *policy, Bytes packed) {
    memory_unpack(&policy->memory, packed);
}

static uint32_t count_open(const Policy *policy, const Situation *situation) {
    uint32_t open = 0;
    for (uint32_t pair = 0; pair < policy->problem.holds.pairs; pair++)
        open += situation->open[pair];
    return open;
}

static double round_off(double weight) {
    union {
        double value;
        uint64_t bits;
    } number = {weight};
    number.bits = (number.bits + (1 << (ROUNDED_BITS - 1))) >> ROUNDED_BITS << ROUNDED_BITS;
    return number.value;
}

/* Solvers see only this form, so situations that differ in nothing that matters share an answer:
 * rows that only bury the losers deeper, or one belief reached by two routes of arithmetic. */
static Status make_canonical(Task *task, const Policy *policy, const Situation *situation,
                             Situation *canonical, XXH128_hash_t *key) {
    size_t count = policy->problem.holds.candidates, pairs = policy->problem.holds.pairs;
    size_t size = count * sizeof(double) + pairs * (sizeof(uint32_t) + 1);
    double *belief = arena_take(task->arena, size, 1);
    NEED(task, belief);
    uint32_t *ranking = (uint32_t *)(belief + count);
    uint8_t *open = (uint8_t *)(ranking + pairs);
    bool rounded = count_open(policy, situation) > EXACT_QUESTIONS;
    for (size_t i = 0; i < count; i++) {
        double weight = situation->belief[i];
        belief[i] = weight < policy->negligible ? 0 : rounded ? round_off(weight) : weight;
    }
    bool ranked = policy->problem.order == ORDER_RANKED && situation->ranking;
    for (uint32_t place = 0; place < pairs; place++) {
        ranking[place] = ranked ? situation->ranking[place] : place;
        open[place] = situation->open[place];
    }
    *canonical = (Situation){belief, open, ranking};
    *key = XXH3_128bits(belief, size);
    return STATUS_OK;
}

static Status look_up(Task *task, Policy *policy, const Situation *situation, Recollection *found) {
    const PolicyProblem *problem = &policy->problem;
    ArenaMark mark = arena_mark(task->arena);
    Situation canonical;
    TRY(make_canonical(task, policy, situation, &canonical, &found->key));
    if (!memory_recall(&policy->memory, found->key, &found->advice)) {
        bool opening = count_open(policy, situation) == problem->holds.pairs * problem->sources;
        TRY(solve_situation(task, problem, &canonical, opening ? OPENING_EFFORT : 1,
                            &found->advice));
        memory_note(&policy->memory, *found);
    }
    arena_rewind(task->arena, mark);
    return STATUS_OK;
}

Status policy_advise(Task *task, Policy *policy, const Situation *situation, Advice *advice) {
    Recollection found;
    TRY(look_up(task, policy, situation, &found));
    *advice = found.advice;
    return STATUS_OK;
}

Status policy_prepare(Task *task, Policy *policy, const Situation *start, uint32_t count) {
    ArenaMark mark = arena_mark(task->arena);
    LIST(Outcome) frontier = {0};
    PUSH(task, &frontier, (Outcome){*start, 1});
    for (uint32_t done = 0; done < count && frontier.count; done++) {
        Outcome *likeliest = frontier.items;
        for (Outcome *other = frontier.items; other < frontier.items + frontier.count; other++)
            likeliest = other->chance > likeliest->chance ? other : likeliest;
        Outcome here = *likeliest, next;
        *likeliest = frontier.items[--frontier.count];
        Recollection found;
        TRY(look_up(task, policy, &here.situation, &found));
        memory_keep(&policy->memory, found);
        for (Finding answer = 0; found.advice.action == ACTION_ASK && answer <= FINDING_BACKWARD;
             answer++) {
            TRY(situation_after(task, &policy->problem, &here.situation, found.advice.pair, answer,
                                &next));
            if (next.chance > 0)
                PUSH(task, &frontier, (Outcome){next.situation, next.chance * here.chance});
        }
        task_progress(task, (done + 1.0) / count);
    }
    arena_rewind(task->arena, mark);
    return STATUS_OK;
}

Status policy_worths(Task *task, Policy *policy, const Situation *situation,
                     QuestionWorths *worths) {
    Situation canonical;
    XXH128_hash_t key;
    Advice advice;
    *worths = (QuestionWorths){0};
    RESERVE(task, worths, policy->problem.holds.pairs);
    TRY(make_canonical(task, policy, situation, &canonical, &key));
    if (memory_recall_worths(&policy->memory, key, worths))
        return STATUS_OK;
    TRY(policy_advise(task, policy, situation, &advice));
    TRY(worths_find(task, &policy->problem, &canonical, &advice, worths));
    memory_note_worths(&policy->memory, key, worths);
    return STATUS_OK;
}
