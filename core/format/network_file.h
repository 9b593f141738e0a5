/* Networks as files: the Bayesian Interchange Format, and Hugin's NET. What is written opens in
 * pyAgrum and bnlearn, and reads back the same to the bit, names and cuts included. NET keeps the
 * tables' experience too. Time is linear in the file. */
#pragma once

#include "core/base/text.h"
#include "core/network/network.h"

/* The network is compiled. A fault is MALFORMED, INVALID or LIMIT, and starts with its line. */
Status bif_read(Task *task, Bytes file, Network *network);
Status net_read(Task *task, Bytes file, Network *network);

Status bif_write(Task *task, const Network *network, Sink sink);
Status net_write(Task *task, const Network *network, Sink sink);
