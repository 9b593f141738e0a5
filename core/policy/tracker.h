/* Follows the belief in one part down a tree of imagined answers, fast: in single precision, and
 * dropping variants as they become negligible. What is dropped is reported, to be charged as lost.
 */
#pragma once

#include "core/policy/parts.h"

typedef struct {
    uint32_t variant;
    float weight;
} Share;

/* The belief at one node of the tree. */
typedef struct {
    Share *shares; /* they sum to 1 */
    uint32_t count;
    uint32_t top; /* the place of the heaviest */
    float rest;   /* the weight of the others */
    float *gains; /* focus_gain of each of the tracker's open columns */
    double loss;  /* negative until tracker_loss has been asked */
} Stage;

typedef struct Tracker Tracker;

/* `work` counts the tracker's effort, in steps of about a nanosecond. `dropped` is the weight that
 * `root` leaves out. The open columns are the part's pairs that have a question in the focus. */
Status tracker_new(Task *task, const Focus *focus, const Part *part, uint64_t *work,
                   Tracker **tracker, Stage *root, double *dropped);

/* The place among the focus's questions of each open column, and how many there are. */
const uint32_t *tracker_questions(const Tracker *tracker, uint32_t *count);

/* Gives a stage room for any belief of this tracker. */
Status tracker_reserve(Task *task, const Tracker *tracker, Stage *stage);

/* What each answer on a question would bring. */
typedef struct {
    double chance[ANSWER_COUNT];
    double purity[ANSWER_COUNT]; /* the sum of the squared weights afterwards; 0 if impossible */
} Forecast;

/* O(shares). */
Forecast tracker_predict(Tracker *tracker, const Stage *stage, uint32_t column);

/* The stage after an answer of that probability. Returns the weight dropped. O(shares), and
 * O(columns) for a bounded number of them. */
double tracker_advance(Tracker *tracker, const Stage *stage, uint32_t column, Finding answer,
                       double chance, Stage *next);

/* The expected loss of a good decision: the best, except that under SHD only the heavier variants
 * are tried. */
double tracker_loss(Tracker *tracker, Stage *stage);
