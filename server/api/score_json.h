/* A request's choice of score. */
#pragma once

#include "core/score/score.h"
#include "server/api/json.h"

/* Reads `score` and `ess` over the defaults in `spec`. An `ess` that the score would ignore is
 * INVALID. */
Status score_spec_read(Task *task, const json_t *object, ScoreSpec *spec);
