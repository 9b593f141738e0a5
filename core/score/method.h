/* How a score is computed, and the inside of a Scorer as such code sees it. A score that is a
 * difference of terms needs none of this: it names `score_by_terms`, and gives its form. */
#pragma once

#include "core/count/stretch.h"
#include "core/score/memo.h"
#include "core/score/scorer.h"

struct Scorer {
    Memo results;    /* for the method to use as it likes */
    Memo extensions; /* the counts behind extension_count, from which larger sets subtract */
    ScoreSpec spec;
    const View *view;
    const Counter *counter;
    Extender extender;
    Stretches stretches;
    void *state;   /* the method's */
    bool borrowed; /* the state goes with a whole scorer, of which this is a narrow one */
};

/* As its namesake in scorer.h, but it may leave scratch in the task's arena. */
typedef Status FamilyScoring(Task *task, Scorer *scorer, Node child, const NodeSet *parents,
                             Score *scores);

struct ScoreMethod {
    FamilyScoring *family, *additions, *removals;

    /* These may be NULL. The first sets the state from the counter and the spec. The second fits
     * a whole scorer's state to these of its variables. The last frees what no task's arena holds.
     */
    Status (*prepare)(Task *task, Scorer *scorer);
    Status (*narrow)(Task *task, const NodeSet *nodes, void **state);
    void (*release)(void *state);
};
