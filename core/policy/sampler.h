/* Walks a sample of the tree of answers under the plans of rollout.h, for all their stopping rules
 * at once. The sample is stratified, and the same on every call. */
#pragma once

#include "core/base/random.h"
#include "core/policy/parts.h"
#include "core/policy/stopping.h"

typedef struct Track Track;
typedef struct Choice Choice;

/* It must not move once it has started. */
typedef struct {
    Task *task;
    const Focus *focus;
    const Question *first;    /* that every plan asks: the best, or NULL if none tells anything */
    StoppingRules rules;      /* these two may be replaced before the first sample */
    uint64_t work, path_work; /* in all, and for one path of the last sample */

    Track *tracks; /* one for each part */
    uint32_t track_count;
    Choice *choices; /* one for each of the focus's questions */
    double kept;     /* the share of the belief that is not dropped at the root */
    Random random;
} Sampler;

/* O(M K). */
Status sampler_start(Task *task, const Focus *focus, const Parts *parts, Sampler *sampler);

/* Walks `paths` more paths from the first question, and ends as stopping_conclude does. */
Status sampler_walk(Sampler *sampler, uint32_t paths, uint32_t spared, Plan *plan);
