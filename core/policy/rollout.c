#include "core/policy/rollout.h"

#include <math.h>
#include <sys/param.h>

#include "core/base/random.h"
#include "core/policy/stopping.h"
#include "core/policy/tracker.h"

enum {
    MOST_QUESTIONS = 400, /* that one plan asks */
    FIRST_PATHS = 24,
    TRUSTED_PATHS = 192, /* fewer can miss rare answers, and so understate their error */
    MOST_PATHS = 8192,
};

#define WANTED_MARGIN 0.012 /* as a share of the cost */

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
    Choice *first;   /* that every plan asks */
    double kept;     /* at the root */

    StoppingRules rules;
    Random random;
    uint64_t work, path_work; /* in all, and for one path of the last sample */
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

/* Ends the branch's paths under each rule that would not ask a question of this gain for its price.
 */
static void stop_rules(Sampler *sampler, Branch *branch, double ratio) {
    uint32_t asking = stopping_first_to_ask(&sampler->rules, branch->rule, ratio);
    if (asking == branch->rule)
        return;
    double loss = branch->kept * present_loss(sampler) + (1 - branch->kept) * sampler->focus->worst;
    Ending ending = {branch->first_path, branch->end_path, branch->asked, branch->paid + loss,
                     branch->luck};
    for (; branch->rule < asking; branch->rule++)
        stopping_record(&sampler->rules, branch->rule, &ending);
}

static uint32_t paths_before(const Sampler *sampler, const Branch *branch, double position) {
    uint32_t whole = (uint32_t)position;
    Random random = random_new(sampler->rules.paths, whole);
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
    stop_rules(sampler, &branch, can_ask ? ratio : -1);
    if (!can_ask || branch.rule == sampler->rules.count)
        return STATUS_OK;
    TRY(task_poll(sampler->task));
    return ask(sampler, &branch, choice);
}

/* Walks `paths` more paths, and then gives up the rules that are far from the cheapest. */
static Status sample(Sampler *sampler, uint32_t paths, Plan *plan) {
    Branch root = {.length = paths, .end_path = paths, .kept = sampler->kept};
    uint64_t before = sampler->work;
    TRY(ask(sampler, &root, sampler->first));
    sampler->path_work = (sampler->work - before) / paths + 1;
    *plan = stopping_conclude(&sampler->rules, paths,
                              sampler->rules.paths + paths < TRUSTED_PATHS ? 3 : 1);
    plan->pair = sampler->focus->questions[sampler->first - sampler->choices].pair;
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
    *sampler = (Sampler){task, focus, .kept = 1, .rules = stopping_rules(focus),
                         .random = random_new(0, 0)};
    ALLOC(task, sampler->tracks, parts->count);
    ALLOC(task, sampler->choices, focus->question_count);
    for (uint32_t p = 0; p < parts->count; p++)
        TRY(add_track(sampler, &parts->items[p]));
    sampler->first = choose(sampler, &(double){0});
    return STATUS_OK;
}

/* How many paths the next round should have, or 0 to end. A close call with the rival deserves a
 * finer margin. Work grows no faster than the paths. */
static uint32_t next_paths(const Sampler *sampler, const Plan *plan, double rival,
                           uint64_t budget) {
    double lead = fabs(rival - (plan->cost - plan->margin)), usual = WANTED_MARGIN * plan->cost;
    double paths = sampler->rules.paths, excess = plan->margin / fmin(usual, fmax(lead, usual / 4));
    if (sampler->work >= budget || (paths >= TRUSTED_PATHS && !(excess > 1)))
        return 0;
    double wanted = paths < TRUSTED_PATHS ? TRUSTED_PATHS : paths * fmax(excess * excess, 1.25);
    double affordable = (double)(budget - sampler->work) / (double)sampler->path_work;
    double more = fmin(fmax(fmin(wanted, MOST_PATHS) - paths, 0), affordable);
    return more > paths / 8 ? (uint32_t)more : 0;
}

Status rollout_plan(Task *task, const Focus *focus, const Parts *parts, double rival,
                    uint64_t budget, Plan *plan) {
    Sampler sampler;
    TRY(sampler_start(task, focus, parts, &sampler));
    *plan = (Plan){.cost = focus->stop};
    uint32_t paths = sampler.first ? FIRST_PATHS : 0;
    for (; paths; paths = next_paths(&sampler, plan, rival, budget))
        TRY(sample(&sampler, paths, plan));
    return STATUS_OK;
}

typedef struct {
    const Sampler *pilot;
    const Parts *parts;
    uint32_t paths;
    Plan *plans;
} Survey;

static Status sample_from(Task *worker, void *context, size_t index) {
    const Survey *survey = context;
    const Focus *focus = survey->pilot->focus;
    Plan *plan = &survey->plans[index];
    Sampler sampler;
    TRY(sampler_start(worker, focus, survey->parts, &sampler));
    sampler.rules = stopping_afresh(&survey->pilot->rules);
    for (uint32_t q = 0; q < focus->question_count; q++)
        if (focus->questions[q].pair == plan->pair) {
            sampler.first = &sampler.choices[q];
            return sample(&sampler, survey->paths, plan);
        }
    return STATUS_OK;
}

/* A pilot finds the rules that are worth trying, and what a path costs under them. */
Status rollout_plans_from(Task *task, const Focus *focus, const Parts *parts, uint64_t budget,
                          Plan *plans, size_t count) {
    Sampler pilot;
    Plan plan;
    TRY(sampler_start(task, focus, parts, &pilot));
    if (!pilot.first)
        return STATUS_OK;
    TRY(sample(&pilot, FIRST_PATHS, &plan));
    TRY(sample(&pilot, TRUSTED_PATHS - FIRST_PATHS, &plan));
    uint64_t paths = MIN(budget / pilot.path_work, MOST_PATHS);
    Survey survey = {&pilot, parts, (uint32_t)MAX(paths, (uint64_t)2 * FIRST_PATHS), plans};
    return task_parallel(task, count, sample_from, &survey);
}
