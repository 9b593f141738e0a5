/* Missing cells, filled by structural EM, so that every score is taken over the same rows. */
#pragma once

#include "core/table/view.h"

/* A view with no missing cell, in which each was drawn given the rest of its row from a network
 * learned on all the rows. Rows with no filled cell are left out, and huge weights may be lowered,
 * so completed->total says how many were used. Its rows are not the view's, one for one: they are
 * merged, split and weighted. They depend on the seed, and not on the threads, the order of rows,
 * or whether a row is repeated or weighted. A view without missing cells is returned as it is.
 * Parallel; costs a run of PC and a short search for each round, of which a tenth of missing cells
 * needs one. */
Status view_complete(Task *task, const View *view, uint64_t seed, View *completed);
