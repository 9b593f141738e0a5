/* Rows drawn from a network, as CSV. */
#pragma once

#include "core/base/text.h"
#include "core/network/network.h"

/* Writes a header and `rows` rows. The known states of `forced` are set by intervention. A row
 * depends on the seed and its own number alone, so a longer sample begins with the shorter one.
 * Memory does not grow with the rows. */
Status network_write_sample(Task *task, const Network *network, Evidence forced, uint64_t rows,
                            uint64_t seed, Sink sink);
