/* What a source can say about a pair of variables, and how likely it is to say it. */
#pragma once

#include "core/graph/graph.h"

/* The first three are the answers that a policy expects, and equal the Link that they report. */
typedef enum {
    FINDING_ABSENT = LINK_ABSENT,
    FINDING_FORWARD = LINK_FORWARD,
    FINDING_BACKWARD = LINK_BACKWARD,
    FINDING_PRESENT, /* an edge, with no direction given */
    FINDING_UNKNOWN, /* the source cannot say */
} Finding;

enum {
    FINDING_COUNT = FINDING_UNKNOWN + 1,
    ANSWER_COUNT = FINDING_BACKWARD + 1,
};

/* "absent", "forward", "backward", "present" and "unknown", by Finding. */
extern const char *const finding_names[FINDING_COUNT];

/* `weight` if the two links are the same, else 0. Adding it to the sum of every link keeps the sums
 * in registers, where one picked by an index would wait on memory. */
static inline double weight_if(int held, int link, double weight) {
    static const double same[ANSWER_COUNT][ANSWER_COUNT] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
    return same[held][link] * weight;
}

/* The same finding with the ends of its pair swapped. */
Finding finding_reversed(Finding finding);

/* P(finding | the truth holds `held`), where `held` is not undirected. A source is right about
 * the edge's existence with probability `reliability`, and then as often about its direction. */
double finding_likelihood(Finding finding, Link held, double reliability);
