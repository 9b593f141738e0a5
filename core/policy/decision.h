/* The loss of choosing one candidate when another is true, and the choice of least expected loss.
 */
#pragma once

#include "core/base/task.h"

/* Two expected costs this close are equal. */
#define COST_TIE 1e-12

enum {
    LOSS_MAX_MATRIX = 256 /* the most candidates that a matrix of losses may have */
};

/* All that deciding and asking need to know of a set of candidates. */
typedef struct {
    uint32_t candidates;  /* M, at least 1 */
    uint32_t pairs;       /* K: the disputed ones, in byte order of their names */
    const uint8_t *links; /* [pair * M + candidate]: LINK_ABSENT, LINK_FORWARD or LINK_BACKWARD */
} Holds;

static inline const uint8_t *holds_of_pair(const Holds *holds, uint32_t pair) {
    return holds->links + (size_t)pair * holds->candidates;
}

typedef enum {
    LOSS_ZERO_ONE,
    LOSS_SHD, /* the number of pairs on which the two candidates differ */
    LOSS_MATRIX,
} LossKind;

/* "zero_one", "shd" and "matrix", by LossKind. */
extern const char *const loss_names[LOSS_MATRIX + 1];

typedef struct {
    LossKind kind;
    const double *matrix; /* for LOSS_MATRIX: [true * M + chosen], finite and not negative */
} Loss;

/* Weights on some of the candidates, and none on the others. */
typedef struct {
    const uint32_t *members; /* distinct; NULL: the first `count` */
    const double *weights;   /* one for each member */
    uint32_t count;
} Weighted;

/* Sets losses[j], for every candidate j, to the sum over the members i of i's weight times the loss
 * of choosing j when i is true. O(M) for 0/1, O(M K) for SHD and O(M count) for a matrix. */
void loss_expected(const Loss *loss, const Holds *holds, Weighted belief, double *losses);

/* The least of those, which it leaves in `losses`. */
double loss_least(const Loss *loss, const Holds *holds, Weighted belief, double *losses);

typedef struct {
    uint32_t candidate;
    double expected_loss;
    const uint32_t *tied; /* rising: all within COST_TIE of the least loss, `candidate` included */
    uint32_t tied_count;
} Decision;

/* The choice under a belief that sums to 1. The seed puts the candidates in a uniformly random
 * order, and the first of the tied wins, so a choice stands for as long as it is among them and no
 * other joins. Costs one loss_expected. */
Status decision_make(Task *task, const Loss *loss, const Holds *holds, const double *belief,
                     uint64_t seed, Decision *decision);
