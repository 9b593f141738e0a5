/* Terms are computed and cached, and not families, because many families share
 * each: reversing a covered edge, for one, needs no term that is not already known. */
#pragma once

#include "core/score/method.h"

/* A rule's form for one shape of table, ready for use. */
typedef struct {
    CellTable cells;
    Score penalty;
} Form;

enum {
    KEY_TERM,
    KEY_EXTENDED
};

/* Which term is meant. */
typedef struct {
    const Node *nodes; /* rising */
    uint32_t count;
    Node observed;         /* rows that set it by intervention are left out; or NODE_NONE */
    uint32_t child_states; /* as in TermShape, but 0 under an `equivalent` rule */
} TermSet;

/* `tag` tells apart the things that one memo keeps for a set. */
Status term_set_key(Task *task, const TermSet *set, uint32_t tag, Bytes *key);

/* It points into `set`. */
RowFilter term_set_filter(const TermSet *set);

/* The set less its member at `position`. */
Status term_set_without(Task *task, const TermSet *set, size_t position, TermSet *smaller);

/* The state of `score_by_terms` is a cache of forms. */
Status term_forms_prepare(Task *task, Scorer *scorer);
void term_forms_release(void *state);

/* The form of the set's term on `rows` rows, with one more variable of `extra_states` (0: none). */
Status term_form(Task *task, Scorer *scorer, const TermSet *set, uint64_t rows,
                 uint32_t extra_states, Form *form);

/* T of the set, from the counts of its cells. */
Status term_of_counts(Task *task, Scorer *scorer, const TermSet *set, const uint64_t *counts,
                      size_t count, Score *term);

/* terms[x] is T of the set with x, for each of the n variables, and terms[n] is T of the set.
 * Cached. It is cheapest if the set less `newest` (or NODE_NONE) was asked for before. */
Status terms_extended(Task *task, Scorer *scorer, const TermSet *set, Node newest,
                      const Score **terms);
