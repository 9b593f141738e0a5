/* The stages of `auto`, for any objective. */
#pragma once

#include "core/learn/order_search.h"

/* As order_search, but far quicker on long or wide tables. It reads the seed, effort, lookahead,
 * start and keep of the settings. Without a start it finds a rough one first. */
Status auto_optima(Task *task, const Objective *objective, OrderSearch settings, Optima *optima);
