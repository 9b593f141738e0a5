/* A fixed number of chains search side by side in rounds. Each shakes its DAG again and again, and
 * keeps what is no worse. After a round their gains are gathered in one DAG, from which all go on.
 */
#include "core/learn/order_search.h"

#include <math.h>
#include <string.h>

#include "core/learn/lookahead.h"
#include "core/learn/ordering.h"

enum {
    CHAINS = 8,
    ROUNDS = 8,           /* at an effort of 1 */
    SHAKES_PER_NODE = 12, /* over all chains and rounds, likewise */
    LEAST_SHAKES = 4,     /* of a chain in a round */
    NODES_PER_SHAKE = 100,
    PROBES_PER_NODE = 4,
    LEAST_PROBES = 1000,
    REMEMBERED_BYTES = 256 << 20,
    /* The work of a chain in a round. Ordinary tables need a fraction of it. It bounds those on
     * which families grow without end, as when every row has been copied many times. */
    ALLOWANCE_PER_NODE = 100000,
    LEAST_ALLOWANCE = 64 * ALLOWANCE_PER_NODE,
    LEAST_COST = 512, /* that is reckoned for a start */
};

typedef struct {
    Family **family; /* by node */
    Score score;
    uint64_t class_hash; /* set only on a podium */
} Solution;

/* The best distinct solutions, best first. One place past the last is spare. */
typedef struct {
    Solution *places;
    uint32_t count, capacity;
} Podium;

typedef struct {
    Solution current;
    Podium podium;
    bool swamped; /* its last descent alone spent the allowance */
} Chain;

typedef struct {
    const Objective *objective;
    OrderSearch settings;
    uint32_t n;
    Families *families;
    Solution best;
    Podium podium;
    Chain chains[CHAINS];
    uint32_t chain_count, round, shakes;
    uint64_t allowance;
} Run;

static void solution_set(Solution *solution, Family *const *family, Score score, uint32_t n) {
    memcpy(solution->family, family, n * sizeof *family);
    solution->score = score;
}

static Status podium_init(Task *task, Podium *podium, uint32_t capacity, uint32_t n) {
    *podium = (Podium){.capacity = capacity};
    ALLOC(task, podium->places, capacity + 1);
    for (uint32_t i = 0; i <= capacity; i++)
        ALLOC(task, podium->places[i].family, n);
    return STATUS_OK;
}

static void podium_offer(Podium *podium, Solution offer, uint32_t n) {
    Score score = offer.score;
    uint32_t place = 0;
    while (place < podium->count && podium->places[place].score > score)
        place++;
    if (place == podium->capacity)
        return;
    Solution entry = podium->places[podium->count];
    entry.class_hash = offer.class_hash;
    for (; place < podium->count && podium->places[place].score == score; place++)
        if (podium->places[place].class_hash == entry.class_hash)
            return;
    solution_set(&entry, offer.family, score, n);
    memmove(&podium->places[place + 1], &podium->places[place],
            (podium->count - place) * sizeof entry);
    podium->places[place] = entry;
    podium->count += podium->count < podium->capacity;
}

static Status run_ordering(Task *task, const Run *run, size_t stream, Ordering *ordering) {
    Random random = random_new(run->settings.seed, (uint64_t)run->round << 32 | stream);
    return ordering_init(task, ordering, run->families, &run->objective->knowledge->required,
                         random);
}

static void chain_offer(Chain *chain, const Ordering *ordering) {
    podium_offer(&chain->podium, (Solution){ordering->family, ordering->score, ordering->hash},
                 ordering->n);
}

static Status chain_shake(Task *task, Chain *chain, Ordering *ordering, Ordering *before) {
    ordering_copy(before, ordering);
    ordering_shake(ordering, (Node)random_below(&ordering->random, ordering->n));
    TRY(ordering_settle(task, ordering));
    chain_offer(chain, ordering);
    if (ordering->score >= chain->current.score)
        solution_set(&chain->current, ordering->family, ordering->score, ordering->n);
    else
        ordering_copy(ordering, before);
    return STATUS_OK;
}

/* Settles every node, in one order after another, until that gains nothing. */
static Status chain_descend(Task *task, Chain *chain, Ordering *ordering) {
    Score before;
    do {
        before = chain->current.score;
        ordering_adopt(ordering, chain->current.family);
        ordering_unsettle(ordering);
        TRY(ordering_settle(task, ordering));
        solution_set(&chain->current, ordering->family, ordering->score, ordering->n);
    } while (chain->current.score > before && ordering->work < ordering->allowance);
    chain_offer(chain, ordering);
    return STATUS_OK;
}

static Status chain_run(Task *task, void *context, size_t index) {
    Run *run = context;
    Chain *chain = &run->chains[index];
    Ordering ordering, spare;
    TRY(run_ordering(task, run, index, &ordering));
    TRY(run_ordering(task, run, index, &spare));
    chain->podium.count = 0;
    ordering.allowance = run->allowance;
    solution_set(&chain->current, run->best.family, run->best.score, run->n);
    TRY(chain_descend(task, chain, &ordering));
    chain->swamped = ordering.work >= ordering.allowance;
    for (uint32_t i = 0; i < run->shakes && ordering.work < ordering.allowance; i++) {
        /* A new order takes a pass over all nodes, while a shake disturbs only a few. */
        if (i % (run->n / NODES_PER_SHAKE + 1) == 0)
            ordering_adopt(&ordering, chain->current.family);
        TRY(chain_shake(task, chain, &ordering, &spare));
    }
    return STATUS_OK;
}

static Status run_gather(Task *task, Run *run) {
    ArenaMark mark = arena_mark(task->arena);
    Ordering ordering;
    TRY(run_ordering(task, run, CHAINS, &ordering));
    for (Chain *chain = run->chains; chain < run->chains + run->chain_count; chain++) {
        Solution *best = &run->best, *other = &chain->current;
        if (other->score >= best->score) {
            Solution former = *best;
            *best = *other;
            *other = former;
        }
        TRY(ordering_graft(task, &ordering, best->family, &best->score, other->family));
        for (uint32_t i = 0; i < chain->podium.count; i++)
            podium_offer(&run->podium, chain->podium.places[i], run->n);
    }
    ordering_adopt(&ordering, run->best.family);
    podium_offer(&run->podium, (Solution){ordering.family, ordering.score, ordering.hash}, run->n);
    arena_rewind(task->arena, mark);
    return STATUS_OK;
}

static Status solution_move(Task *task, Solution *solution, Families *families, uint32_t n) {
    for (Family **family = solution->family; family < solution->family + n; family++)
        TRY(family_find(task, families, (*family)->child, &(*family)->parents, &(*family)->score,
                        family));
    return STATUS_OK;
}

/* Keeps a long search within bounds. It changes no result. */
static Status run_forget(Task *task, Run *run) {
    if (families_bytes(run->families) < task_cache_bytes(task, REMEMBERED_BYTES))
        return STATUS_OK;
    Families *former = run->families;
    TRY(families_new(task, run->objective, former->choice, &run->families));
    Status status = solution_move(task, &run->best, run->families, run->n);
    for (uint32_t i = 0; i < run->podium.count && status == STATUS_OK; i++)
        status = solution_move(task, &run->podium.places[i], run->families, run->n);
    families_free(former);
    return status;
}

/* However sparse the start, it is reckoned as if each node had a parent. */
static double run_allowance(const Run *run) {
    double usual = fmax(LEAST_ALLOWANCE, (double)ALLOWANCE_PER_NODE * run->n), cost = 0, states = 0;
    if (run->settings.growth == 0)
        return usual;
    for (Node node = 0; node < run->n; node++) {
        cost += (double)run->best.family[node]->cost;
        states += objective_view(run->objective)->variables[node].state_count;
    }
    cost = fmax(cost, fmax(LEAST_COST, 2 * states * states / run->n));
    return fmin(usual, run->settings.growth * cost);
}

static Status run_start(Task *task, Run *run, const Graph *start) {
    Ordering ordering;
    TRY(run_ordering(task, run, CHAINS + 1, &ordering));
    TRY(families_of_dag(task, run->families, start, run->best.family));
    if (!ordering_adopt(&ordering, run->best.family))
        return run_start(task, run, &run->objective->knowledge->required);
    run->best.score = ordering.score;
    run->allowance = run->settings.stays ? 0 : (uint64_t)run_allowance(run);
    return STATUS_OK;
}

static Status run_init(Task *task, Run *run) {
    uint32_t n = run->n, keep = run->settings.keep ? run->settings.keep : 1;
    double probes = run->settings.lookahead * fmax(LEAST_PROBES, (double)PROBES_PER_NODE * n);
    EdgeList *pairs;
    TRY(lookahead_pairs(task, run->objective, probes, &pairs));
    ParentChoice choice = {pairs, run->settings.districts, .peeks = run->settings.stays};
    TRY(families_new(task, run->objective, choice, &run->families));
    run->chain_count = run->settings.alone ? 1 : CHAINS;
    ALLOC(task, run->best.family, n);
    TRY(podium_init(task, &run->podium, keep, n));
    for (Chain *chain = run->chains; chain < run->chains + run->chain_count; chain++) {
        ALLOC(task, chain->current.family, n);
        TRY(podium_init(task, &chain->podium, keep, n));
    }
    const Graph *start = run->settings.start;
    return run_start(task, run, start ? start : &run->objective->knowledge->required);
}

static bool run_is_swamped(const Run *run) {
    for (const Chain *chain = run->chains; chain < run->chains + run->chain_count; chain++)
        if (!chain->swamped)
            return false;
    return true;
}

/* The last round has no shakes: it only settles what the one before it gathered. Where no chain
 * can even settle, more rounds only grow the families, so one is made for each unit of effort. */
static Status run_rounds(Task *task, Run *run) {
    TRY(run_init(task, run));
    double usual = fmax(LEAST_SHAKES, (double)run->n * SHAKES_PER_NODE / (CHAINS * ROUNDS)) *
                   CHAINS / run->chain_count;
    double wanted = run->settings.effort * ROUNDS, rounds = fmax(1, ceil(wanted));
    for (uint32_t swamped = 0; run->round <= rounds && swamped < fmax(1, run->settings.effort);
         run->round++) {
        run->shakes = run->round < rounds && run->n ? (uint32_t)ceil(usual * wanted / rounds) : 0;
        TRY(run_forget(task, run));
        TRY(run->settings.alone ? chain_run(task, run, 0)
                                : task_parallel(task, CHAINS, chain_run, run));
        TRY(run_gather(task, run));
        swamped += run_is_swamped(run);
        task_progress(task, (run->round + 1) / (rounds + 1));
    }
    return STATUS_OK;
}

static Status run_report(Task *task, const Run *run, Optima *optima) {
    *optima = (Optima){0};
    for (uint32_t place = 0; place < run->podium.count; place++) {
        const Solution *solution = &run->podium.places[place];
        ScoredDag optimum = {.score = solution->score};
        TRY(families_to_dag(task, run->families, solution->family, &optimum.dag));
        PUSH(task, optima, optimum);
    }
    return STATUS_OK;
}

Status order_search(Task *task, const Objective *objective, OrderSearch settings, Optima *optima) {
    Run run = {objective, settings, objective_view(objective)->names.count};
    /* Within the search a slot names one of its own workers, even if it runs on another's. */
    Task own = *task;
    own.slot = 0;
    Status status = run_rounds(&own, &run);
    if (status == STATUS_OK)
        status = run_report(&own, &run, optima);
    families_free(run.families);
    return status;
}
