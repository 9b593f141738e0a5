/* The reply to POST /v1/learn. */
#pragma once

#include "core/learn/bootstrap.h"
#include "server/api/call.h"

/* One run of learning, from the request to the result. */
typedef struct {
    const Algorithm *algorithm;
    View view;
    Knowledge knowledge;
    LearnProblem problem;
    LearnResult result;
    Bootstrap bootstrap; /* of no resamples, unless they were asked for */
    double seconds;
} Learning;

Status learning_reply(Call *call, const Learning *learning);
