/* POST /v1/graphs/score, the one graph tool that reads a dataset. */
#pragma once

#include "server/api/call.h"

Status graph_score_reply(Call *call);
