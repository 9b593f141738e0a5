#include "core/policy/rollout.h"

#include <math.h>
#include <sys/param.h>

#include "core/policy/sampler.h"

enum {
    FIRST_PATHS = 24,
    TRUSTED_PATHS = 192, /* fewer can miss rare answers, and so understate their error */
    MOST_PATHS = 8192,
};

#define WANTED_MARGIN 0.012 /* as a share of the cost */

/* Rules far from the cheapest are given up, and more of them once the sample can be trusted. */
static Status sample(Sampler *sampler, uint32_t paths, Plan *plan) {
    return sampler_walk(sampler, paths, sampler->rules.paths + paths < TRUSTED_PATHS ? 3 : 1, plan);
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
            sampler.first = &focus->questions[q];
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
