#include "core/policy/sampler.h"

#include <math.h>
#include <sys/param.h>

#include "core/policy/tracker.h"

enum {
    MOST_QUESTIONS = 400 /* that one plan asks */
};

struct Track {
    Tracker *tracker;
    Stage *stage; /* of the present path, in a stack whose room is reserved on first use */
};

struct Choice {
    Track *track;
    uint32_t column, open;
    double cost, price;
};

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

/* Ends the branch's paths under each rule that would not ask at this gain for its price. */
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

Status sampler_walk(Sampler *sampler, uint32_t paths, uint32_t spared, Plan *plan) {
    Branch root = {.length = paths, .end_path = paths, .kept = sampler->kept};
    uint64_t before = sampler->work;
    TRY(ask(sampler, &root, &sampler->choices[sampler->first - sampler->focus->questions]));
    sampler->path_work = (sampler->work - before) / paths + 1;
    *plan = stopping_conclude(&sampler->rules, paths, spared);
    plan->pair = sampler->first->pair;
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

Status sampler_start(Task *task, const Focus *focus, const Parts *parts, Sampler *sampler) {
    *sampler = (Sampler){task, focus, .kept = 1, .rules = stopping_rules(focus),
                         .random = random_new(0, 0)};
    ALLOC(task, sampler->tracks, parts->count);
    ALLOC(task, sampler->choices, focus->question_count);
    for (uint32_t p = 0; p < parts->count; p++)
        TRY(add_track(sampler, &parts->items[p]));
    const Choice *best = choose(sampler, &(double){0});
    sampler->first = best ? &focus->questions[best - sampler->choices] : NULL;
    return STATUS_OK;
}
