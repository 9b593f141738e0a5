#include "core/policy/rollout.h"

#include <math.h>
#include <sys/param.h>

#include "core/base/random.h"
#include "core/policy/tracker.h"

enum {
    RULES = 12,
    MOST_QUESTIONS = 400, /* that one plan asks */
    FIRST_PATHS = 24,
    TRUSTED_PATHS = 192, /* fewer can miss rare answers, and so understate their error */
    MOST_PATHS = 8192,
};

#define HIGHEST_THRESHOLD 24.0
#define THRESHOLD_STEP 0.6
#define ROUNDING 1e-5       /* of a cost worked out in single precision */
#define WANTED_MARGIN 0.012 /* as a share of the cost */

/* One stopping rule, and its sums over the paths so far. */
typedef struct {
    double threshold;
    double cost, luck, questions;

    /* In a stratified sample the differences of neighbouring paths measure the error. */
    double last_cost, last_luck;
    double cost_jumps, luck_jumps, joint_jumps; /* sums of their squares, and of their product */
} Rule;

typedef struct {
    Tracker *tracker;
    Stage
        *stage; /* where the present path stands, in a stack whose room is reserved on first use */
} Track;

typedef struct {
    Track *track;
    uint32_t column, open;
    double cost, price;
} Choice;

typedef struct {
    Task *task;
    const Focus *focus;
    Track *tracks;
    uint32_t track_count;
    Choice *choices; /* one for each of the focus's questions */
    double stake;    /* the usual loss of a wrong decision */
    double kept;     /* at the root */

    Rule rules[RULES]; /* from the one that stops soonest */
    uint32_t rule_count, paths;
    Random random;
    uint64_t work;
} Sampler;

/* A node of the tree. Probability is laid out on a line with one path in each unit of length, and
 * a node has the paths that fall within its stretch. */
typedef struct {
    double start, length;
    uint32_t first_path, end_path;
    uint32_t rule; /* those before it have stopped */
    uint32_t asked;
    double paid;
    double kept; /* the share of the belief that has not been dropped */
    double luck; /* how much more the answers so far sharpened the belief than was to be expected */
} Branch;

static double choice_gain(const Choice *choice) {
    return choice->track->stage->gains[choice->column];
}

static Choice *choose_best(const Sampler *sampler, double *ratio) {
    Choice *best = NULL, *end = sampler->choices + sampler->focus->question_count;
    double gain = 0, price = 1;
    for (Choice *choice = sampler->choices; choice < end; choice++)
        if (choice->open && choice_gain(choice) * price > gain * choice->price) {
            best = choice;
            gain = choice_gain(choice);
            price = choice->price;
        }
    *ratio = gain / price;
    return best;
}

/* A dull question may stand before a good one, so the ratio is that of the best run ahead. */
static Choice *choose_ranked(const Sampler *sampler, double *ratio) {
    Choice *first = NULL, *end = sampler->choices + sampler->focus->question_count;
    double gain = 0, price = 0;
    *ratio = 0;
    for (Choice *choice = sampler->choices; choice < end; choice++) {
        if (!choice->open)
            continue;
        first = first ? first : choice;
        gain += choice_gain(choice);
        price += choice->price;
        if (gain > *ratio * price)
            *ratio = gain / price;
        price += (choice->open - 1) * choice->price;
    }
    return first;
}

static Choice *choose(const Sampler *sampler, double *ratio) {
    bool ranked = sampler->focus->problem->order == ORDER_RANKED;
    return ranked ? choose_ranked(sampler, ratio) : choose_best(sampler, ratio);
}

/* Distances add over the parts; a decision is right only if it is right in each. */
static double present_loss(const Sampler *sampler) {
    bool zero_one = sampler->focus->problem->loss.kind == LOSS_ZERO_ONE;
    double loss = 0;
    for (Track *track = sampler->tracks; track < sampler->tracks + sampler->track_count; track++)
        loss += tracker_loss(track->tracker, track->stage) * (zero_one ? 1 - loss : 1);
    return loss;
}

static void rule_record(Rule *rule, const Branch *branch, double cost) {
    double paths = branch->end_path - branch->first_path;
    double cost_jump = cost - rule->last_cost, luck_jump = branch->luck - rule->last_luck;
    rule->cost += paths * cost;
    rule->luck += paths * branch->luck;
    rule->questions += paths * branch->asked;
    rule->last_cost = cost;
    rule->last_luck = branch->luck;
    if (!branch->first_path)
        return;
    rule->cost_jumps += cost_jump * cost_jump;
    rule->luck_jumps += luck_jump * luck_jump;
    rule->joint_jumps += cost_jump * luck_jump;
}

/* Luck is known to average 0, so what the sample owes to it is taken out: a control variate. A
 * sample whose luck hardly varies could fit any slope, so it is kept to what makes sense. */
static Plan rule_estimate(const Rule *rule, double paths, double stake) {
    double fitted = rule->luck_jumps > 1e-9 ? rule->joint_jumps / rule->luck_jumps : 0;
    double slope = fmin(fmax(fitted, -2 * stake), 0);
    double jumps =
        fmax(rule->cost_jumps - slope * (2 * rule->joint_jumps - slope * rule->luck_jumps), 0);
    return (Plan){.asks = true,
                  .cost = (rule->cost - slope * rule->luck) / paths,
                  .margin = 2 * sqrt(jumps / 2) / paths,
                  .questions = rule->questions / paths};
}

static void stop_rules(Sampler *sampler, Branch *branch, double ratio) {
    double cost = -1;
    for (; branch->rule < sampler->rule_count; branch->rule++) {
        Rule *rule = &sampler->rules[branch->rule];
        if (ratio >= rule->threshold)
            return;
        if (cost < 0)
            cost = branch->paid + branch->kept * present_loss(sampler) +
                   (1 - branch->kept) * sampler->focus->worst;
        rule_record(rule, branch, cost);
    }
}

static uint32_t paths_before(const Sampler *sampler, const Branch *branch, double position) {
    uint32_t whole = (uint32_t)position;
    Random random = random_new(sampler->paths, whole);
    uint32_t count = whole + (random_unit(&random) < position - whole);
    return count < branch->first_path ? branch->first_path
           : count > branch->end_path ? branch->end_path
                                      : count;
}

/* Sets the path at which each answer's stretch ends. A lone path draws its answer afresh, since its
 * stretch would soon be too short for a double. */
static void divide_paths(Sampler *sampler, const Branch *branch, const double *shares,
                         uint32_t *ends) {
    bool alone = branch->end_path - branch->first_path == 1;
    double drawn = alone ? random_unit(&sampler->random) : 0, reached = 0;
    for (int answer = 0; answer < ANSWER_COUNT; answer++) {
        reached += shares[answer];
        if (answer == FINDING_BACKWARD ||
            (answer == FINDING_FORWARD && shares[FINDING_BACKWARD] == 0))
            ends[answer] = branch->end_path;
        else if (alone)
            ends[answer] = branch->first_path + (drawn < reached);
        else
            ends[answer] = paths_before(sampler, branch, branch->start + reached * branch->length);
    }
}

static Status follow(Sampler *sampler, Branch branch);

static Status ask(Sampler *sampler, const Branch *branch, Choice *choice) {
    Track *track = choice->track;
    Stage *stage = track->stage;
    Forecast forecast = tracker_predict(track->tracker, stage, choice->column);
    const double *chances = forecast.chance;
    double shares[ANSWER_COUNT], sharpness[ANSWER_COUNT], expected = 0;
    uint32_t ends[ANSWER_COUNT];
    for (int answer = 0; answer < ANSWER_COUNT; answer++) {
        shares[answer] = chances[answer] / (chances[0] + chances[1] + chances[2]);
        sharpness[answer] = sqrt(forecast.purity[answer]);
        expected += shares[answer] * sharpness[answer];
    }
    divide_paths(sampler, branch, shares, ends);
    if (!stage[1].shares)
        TRY(tracker_reserve(sampler->task, track->tracker, &stage[1]));

    Branch next = {branch->start, 0, 0, branch->first_path, branch->rule, branch->asked + 1};
    next.paid = branch->paid + choice->cost;
    choice->open--;
    track->stage++;
    for (Finding answer = 0; answer <= FINDING_BACKWARD; answer++) {
        next.start += next.length;
        next.length = branch->length * shares[answer];
        next.first_path = next.end_path;
        next.end_path = ends[answer];
        if (next.first_path == next.end_path || shares[answer] == 0)
            continue;
        next.luck = branch->luck + sharpness[answer] - expected;
        next.kept = branch->kept * (1 - tracker_advance(track->tracker, stage, choice->column,
                                                        answer, chances[answer], track->stage));
        TRY(follow(sampler, next));
    }
    track->stage--;
    choice->open++;
    return STATUS_OK;
}

static Status follow(Sampler *sampler, Branch branch) {
    double ratio;
    Choice *choice = choose(sampler, &ratio);
    sampler->work += sampler->focus->question_count + 30;
    bool can_ask = choice && branch.asked < MOST_QUESTIONS;
    stop_rules(sampler, &branch, !can_ask ? -1 : branch.asked ? ratio * sampler->stake : INFINITY);
    if (!can_ask || branch.rule == sampler->rule_count)
        return STATUS_OK;
    TRY(task_poll(sampler->task));
    return ask(sampler, &branch, choice);
}

/* Walks `paths` paths, and then gives up the rules that go on far longer than the cheapest. */
static Status sample(Sampler *sampler, uint32_t paths, Plan *plan) {
    Rule *rules = sampler->rules;
    for (uint32_t r = 0; r < sampler->rule_count; r++)
        rules[r] = (Rule){rules[r].threshold};
    sampler->paths = paths;
    TRY(follow(sampler, (Branch){.length = paths, .end_path = paths, .kept = sampler->kept}));
    uint32_t best = 0;
    for (uint32_t r = 0; r < sampler->rule_count; r++) {
        Plan estimate = rule_estimate(&rules[r], paths, sampler->stake);
        if (r == 0 || estimate.cost <= plan->cost) {
            best = r;
            *plan = estimate;
        }
    }
    uint32_t keep = best + (paths < TRUSTED_PATHS ? 4 : 2);
    sampler->rule_count = MIN(keep, sampler->rule_count);
    plan->margin += ROUNDING * plan->cost;
    plan->cost += plan->margin;
    return STATUS_OK;
}

static Status add_track(Sampler *sampler, const Part *part) {
    const Focus *focus = sampler->focus;
    Track *track = &sampler->tracks[sampler->track_count++];
    double dropped;
    ALLOC(sampler->task, track->stage, MIN(focus->open, MOST_QUESTIONS) + 1);
    TRY(tracker_new(sampler->task, focus, part, &sampler->work, &track->tracker, track->stage,
                    &dropped));
    sampler->kept *= 1 - dropped;
    uint32_t count;
    const uint32_t *places = tracker_questions(track->tracker, &count);
    for (uint32_t column = 0; column < count; column++) {
        const Question *question = &focus->questions[places[column]];
        sampler->choices[places[column]] = (Choice){track, column, question->open, question->cost,
                                                    focus_price(focus, question->cost)};
    }
    return STATUS_OK;
}

static Status sampler_start(Task *task, const Focus *focus, const Parts *parts, Sampler *sampler) {
    *sampler = (Sampler){task, focus, .kept = 1, .rule_count = RULES, .random = random_new(0, 0)};
    ALLOC(task, sampler->tracks, parts->count);
    ALLOC(task, sampler->choices, focus->question_count);
    for (uint32_t p = 0; p < parts->count; p++)
        TRY(add_track(sampler, &parts->items[p]));
    double heaviest = 0, threshold = HIGHEST_THRESHOLD;
    for (uint32_t i = 0; i < focus->belief.count; i++)
        heaviest = MAX(focus->belief.weights[i], heaviest);
    sampler->stake = (focus->stop - focus->unavoidable) / fmax(1 - heaviest, 1e-15);
    for (uint32_t r = 0; r < RULES; r++, threshold *= THRESHOLD_STEP)
        sampler->rules[r].threshold = threshold;
    return STATUS_OK;
}

/* How many paths the next round should have, or 0 to end. A close call with the rival deserves a
 * finer margin. Work grows no faster than the paths. */
static uint32_t next_paths(const Sampler *sampler, const Plan *plan, double rival,
                           uint64_t round_work, uint64_t budget) {
    double lead = fabs(rival - (plan->cost - plan->margin)), usual = WANTED_MARGIN * plan->cost;
    double paths = sampler->paths, excess = plan->margin / fmin(usual, fmax(lead, usual / 4));
    if (sampler->work >= budget || (paths >= TRUSTED_PATHS && !(excess > 1)))
        return 0;
    double wanted = paths < TRUSTED_PATHS ? TRUSTED_PATHS : paths * fmax(excess * excess, 2);
    double affordable = paths * (double)(budget - sampler->work) / (double)round_work;
    /* A round is thrown away by the next, so one that takes a third of the budget takes it all. */
    double next = fmin(3 * wanted > affordable ? affordable : wanted, MOST_PATHS);
    return next > 1.3 * paths ? (uint32_t)next : 0;
}

Status rollout_plan(Task *task, const Focus *focus, const Parts *parts, double rival,
                    uint64_t budget, Plan *plan) {
    Sampler sampler;
    double ratio;
    TRY(sampler_start(task, focus, parts, &sampler));
    const Choice *first = choose(&sampler, &ratio);
    *plan = (Plan){.cost = focus->stop};
    if (!first)
        return STATUS_OK;
    for (uint32_t paths = FIRST_PATHS; paths;) {
        uint64_t before = sampler.work;
        TRY(sample(&sampler, paths, plan));
        paths = next_paths(&sampler, plan, rival, sampler.work - before, budget);
    }
    plan->pair = focus->questions[first - sampler.choices].pair;
    return STATUS_OK;
}
