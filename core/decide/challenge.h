/* A DAG from outside a set, weighed against the set's leader as one more candidate would be: on the
 * rows that are complete where the two differ, with the reports, and at the same prior. */
#pragma once

#include "core/decide/judge.h"
#include "core/graph/knowledge.h"

/* A challenger this far ahead, in nats, fits decisively better: odds of 1,000 to 1. */
#define CHALLENGE_DECISIVE 6.907755278982137

/* The most rows that a search for one looks at: complete, and with cells to fill in first. */
enum {
    CHALLENGE_ROWS = 1 << 17,
    CHALLENGE_GAPPED_ROWS = 1 << 15,
};

/* Zero is empty. It may not be moved while it is set up. */
typedef struct {
    Arena arena;
    bool ready;
    uint32_t leader;
    CandidateSet duel; /* the leader, then the challenger; its disputed pairs are the difference */
    Settings settings;
    Hearing hearing;
    Judge judge;
} Challenge;

/* Sets up the duel of a candidate of the judge's set with `rival`, another DAG on the same nodes.
 * It holds for as long as the log and the judge's tallies do. */
Status challenge_set_up(Task *task, Challenge *challenge, const Judge *judge, uint32_t leader,
                        const Graph *rival, const ReportLog *log);

void challenge_clear(Challenge *challenge);

/* The log of the odds on the challenger, and the weight of the rows behind them. */
Status challenge_weigh(Task *task, Challenge *challenge, double *log_odds, uint64_t *rows);

/* The rows on which a challenger is sought in a table of `rows`: the last that it has reached of
 * the lengths 0, 1, 2, ..., each a quarter more than the one before. */
size_t challenge_prefix(size_t rows);

/* The first `prefix` rows of these variables; past those limits, one random row from each of so
 * many equal stretches, the same each time. O(prefix) time, and memory for the result alone. */
Status challenge_rows(Task *task, RowSource source, Names names, size_t prefix, View *view);

/* The most parents that a challenger may give a node: two more than any candidate does, and at
 * least four. Without a cap BDeu lets families grow without end on tables of repeated rows. */
uint32_t challenge_max_parents(const CandidateSet *set);

/* The testimony as a search's bonus for each edge, at [child * n + parent]: the log-likelihood of
 * that edge less that of none. A certainty counts for more than the view's rows could, but stays
 * finite, since "there is an edge" requires neither direction. NULL without testimony. */
Status testimony_bonuses(Task *task, const Testimony *testimony, const View *view,
                         double **bonuses);

/* A DAG that scores as `found` does and directs its free edges as the leader does, so that the two
 * differ only where the evidence does. `bonuses` may be NULL. */
Status challenge_align(Task *task, const View *view, const Knowledge *knowledge,
                       const double *bonuses, const Graph *found, const Graph *leader,
                       Graph *aligned);
