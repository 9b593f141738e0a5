/* A table as a source of rows, and random candidates, for the tests of sessions. */
#pragma once

#include "core/decide/candidates.h"
#include "core/decide/reports.h"
#include "core/decide/tally.h"

typedef struct {
    const View *view;
    size_t cells_read; /* so far */
} ViewReader;

RowSource view_reader_source(ViewReader *reader);

/* A copy of `count` rows from `first` on, of the named variables (NULL: all). */
Status view_slice(Task *worker, const View *view, const Names *names, size_t first, size_t count,
                  View *slice);

/* A set at equal priors from DAGs as fixture_graph takes them. */
#define FIXTURE_SET(nodes, ...) fixture_set(nodes, (const char *[]){__VA_ARGS__, NULL})
CandidateSet fixture_set(uint32_t node_count, const char *const *dags);

/* The whole classes of a few random DAGs. */
CandidateSet random_classes(uint32_t node_count, uint32_t classes, Random *random);

/* Amend a ledger at once. The first gives the report's place. */
size_t ledger_add(Ledger *ledger, Report report);
void ledger_withdraw(Ledger *ledger, size_t place);
