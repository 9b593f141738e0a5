/* From what a user typed to a variable's state. */
#pragma once

#include "core/table/treatment.h"
#include "core/table/view.h"

/* The state that `text` means: its label; the same number spelt another way; the label in another
 * letter case, if only one fits; or, where there are cuts, the bin of a raw number. Else INVALID,
 * with the variable's `name` and its states. Only the states and cuts are read. O(states). */
Status variable_find_state(Task *task, const Variable *variable, const char *name, Bytes text,
                           uint32_t *state);

/* The same, where another letter case fits only as the rule allows. */
Status variable_match_state(Task *task, const Variable *variable, const char *name, Bytes text,
                            CaseRule rule, uint32_t *state);

/* A bin holds its lower cut and not its upper one. O(cuts), with no branch on the value. */
uint32_t cuts_find_bin(const double *cuts, size_t count, double value);
