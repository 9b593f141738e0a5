/* Small networks for tests, and their probabilities by going through every case. */
#pragma once

#include "core/network/query.h"
#include "tests/support/fixtures.h"

/* Compiled, with 1 to 4 states a variable. About `zero_share` of the probabilities are 0. */
Network random_network(uint32_t variables, uint32_t edges, double zero_share, Random *random);

/* Compiled, with uniform tables and states "0", "1", ... */
Network uniform_network(const Graph *dag, uint32_t states);

Network network_from_bif(const char *text);

/* Knows about `share` of the variables, and sets about `forced_share` of those by intervention. */
Evidence random_evidence(const Network *network, double share, double forced_share, Random *random);

/* One character a variable: a digit for an observed state, a letter from 'a' for a forced one, and
 * '?' for none. */
Evidence evidence_of(const char *text);

/* With every variable as a target. */
Query query_of_all(const Network *network, Evidence evidence);

/* Moves to the next states of the unknown variables, from all 0; false after the last. */
bool next_states(const Network *network, Evidence evidence, uint8_t *states);
uint8_t *first_states(const Network *network, Evidence evidence);

/* The product of the tables of the variables that are not forced. */
double joint_probability(const Network *network, Evidence evidence, const uint8_t *states);

/* Gives the probability of the evidence, and adds `weight` times that of each target's states
 * together with it to `sums`, by cell. */
double enumerate(const Network *network, const Query *query, double weight, double *sums);

Status ask_network(Task *asker, const Network *network, const Query *query, QueryOptions options,
                   Answer *answer);
