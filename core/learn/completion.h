/* Missing cells, filled by structural EM, so that every score is taken over the same rows. */
#pragma once

#include "core/table/view.h"

/* A view with no missing cell, in which each was drawn given the rest of its row from a network
 * learned on all the rows. Rows with no filled cell are left out, so completed->total says how many
 * were used. Its rows are not the view's, one for one: they are merged, split and weighted. They
 * depend on the seed, and not on the threads, the order of rows, or whether a row is repeated or
 * weighted. A view without missing cells is returned as it is. Parallel; costs a few short runs of
 * the order search. */
Status view_complete(Task *task, const View *view, uint64_t seed, View *completed);

bool view_has_missing(const View *view);
