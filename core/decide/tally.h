/* Count tables that follow a growing table of rows. Each catches up from its own cursor when it
 * is wanted, so a new row costs the same however many came before, and an idle tally costs nothing.
 * One thread at a time may use a collection and its tallies. */
#pragma once

#include "core/base/interner.h"
#include "core/graph/graph.h"
#include "core/score/score.h"
#include "core/table/view.h"

/* Rows that are only ever added at the end, and whose variables and states stay the same. `read`
 * gives `count` rows from `first` on, of the named variables (NULL: all), in the task's arena. */
typedef struct {
    Status (*read)(Task *task, void *context, const Names *names, size_t first, size_t count,
                   View *view);
    void *context;
} RowSource;

/* What a tally counts. */
typedef struct {
    NodeSet nodes;    /* the table's variables, of which the last runs fastest */
    NodeSet complete; /* further variables that a row must hold */
    Node observed;    /* rows that set this variable by intervention are left out; or NODE_NONE */
} TallyKey;

/* The sum of cell_score(prior, n) over a tally's cells, kept up to date row by row. */
typedef struct {
    bool valid;
    double prior;
    Score sum;
} RunningSum;

typedef struct {
    TallyKey key;
    double size; /* of the full table */
    bool sparse; /* then `cells` numbers the combinations of states that occur */
    Interner cells;
    LIST(uint64_t) counts; /* by cell */
    uint64_t total;        /* their sum */
    size_t cursor;         /* the rows before this one are counted */
    uint64_t update;       /* the last of the collection's updates that wanted it */
    RunningSum sums[2];    /* of the two priors that were summed last */
} Tally;

/* Read the fields freely. */
typedef struct {
    Arena arena;
    RowSource source;
    View shape;      /* the variables and their states, without rows */
    size_t rows;     /* as of the last tallies_advance */
    uint64_t total;  /* the weight of those rows */
    bool *gapped;    /* by variable: whether one of those rows lacks it */
    bool *set;       /* by variable: whether one of them set it by intervention */
    uint32_t marked; /* how many of those flags are up; it only rises */
    uint64_t updates;
    Interner keys;
    LIST(Tally *) all;
} Tallies;

/* A collection that has seen no rows. Free it also if this fails. */
Status tallies_init(Task *task, Tallies *tallies, RowSource source);
void tallies_free(Tallies *tallies);

/* Moves on to the first `rows` rows, never back. No tally is touched. O(new cells). */
Status tallies_advance(Task *task, Tallies *tallies, size_t rows);

/* The tally of a key, made empty if it is new. It lasts as long as the collection. */
Status tallies_find(Task *task, Tallies *tallies, const TallyKey *key, Tally **tally);

/* Brings tallies (repeats do no harm) up to the collection's rows: a few rows one by one, and many
 * through bit vectors. After a failure each tally is still right for its cursor. */
Status tallies_update(Task *task, Tallies *tallies, Tally *const *wanted, size_t count);

/* The term T of the tally's variables under a rule that ties equivalent DAGs; 0 without rows.
 * O(1) if the same was asked a few rows ago, else O(cells). */
Status tally_term(Task *task, Tally *tally, ScoreSpec spec, Score *term);

/* A copy of the full table, in which the state of `fastest`, one of its variables, runs fastest and
 * the others keep their order. One that is too large is refused before any allocation. */
Status tally_table(Task *task, const Tallies *tallies, const Tally *tally, Node fastest,
                   uint64_t **table);

/* The key of a set of variables as it occurs in the family of `child`. */
static inline TallyKey tally_key_in_family(const Tallies *tallies, NodeSet nodes, Node child) {
    return (TallyKey){.nodes = nodes, .observed = tallies->set[child] ? child : NODE_NONE};
}

typedef struct {
    Node child;
    NodeSet parents;
    uint64_t *counts; /* out: the last parent runs faster than the first, and the child fastest */
} FamilyCounts;

/* Up-to-date tables of any families, in the task's arena, each over the rows that hold the whole
 * family and did not set its child. */
Status tallies_families(Task *task, Tallies *tallies, FamilyCounts *families, size_t count);
