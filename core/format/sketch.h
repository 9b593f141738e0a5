/* A network as a file gives it: variables in any order, and each table's parents in the file's own.
 * Errors do not know their place in the file, so the reader puts that in front. */
#pragma once

#include "core/base/interner.h"
#include "core/network/network.h"

typedef LIST(const char *) StringList;
typedef LIST(double) NumberList;

typedef struct {
    const char *name;
    StringList states;
    const double *cuts;
    bool padded; /* its second state is a stand-in, which the network drops */

    bool has_table;
    LIST(uint32_t) parents; /* by number in the sketch */
    size_t rows;
    double *probabilities;
    bool *filled; /* by row */
    const double *experience;
} SketchVariable;

/* Zero is empty. */
typedef struct {
    Interner names;
    LIST(SketchVariable *) variables;
    size_t cells;
} Sketch;

/* The second state that files give a variable of one state. It is known by its address, since a
 * real state may have the same text. */
extern const char SKETCH_STAND_IN[];

/* Borrows the strings. A name or state that comes twice is INVALID. */
Status sketch_add_variable(Task *task, Sketch *sketch, const char *name, StringList states,
                           SketchVariable **variable);

/* INVALID unless there is one cut between each two states, they rise, and a state whose label is a
 * number holds that number. */
Status sketch_set_cuts(Task *task, SketchVariable *variable, NumberList cuts);

/* Gives a variable its parents, and a table without rows. All of them must have been added. */
Status sketch_add_table(Task *task, Sketch *sketch, const char *name, StringList parents,
                        SketchVariable **variable);

/* The number of the row for one state of each parent. The last parent runs fastest. */
Status sketch_find_row(Task *task, const Sketch *sketch, const SketchVariable *variable,
                       StringList states, size_t *row);

/* A row that misses 1 by no more than the rounding of its digits is scaled to 1. Any other is
 * INVALID, as is one of the wrong length and one that was set before. */
Status sketch_set_row(Task *task, const Sketch *sketch, SketchVariable *variable, size_t row,
                      NumberList probabilities);

/* One number above 0 for each row. */
Status sketch_set_experience(Task *task, SketchVariable *variable, NumberList experience);

/* INVALID, naming a row, unless all are set. */
Status sketch_require_rows(Task *task, const Sketch *sketch, const SketchVariable *variable);

/* The compiled network, which borrows nothing. A cycle or a missing table is INVALID. */
Status sketch_finish(Task *task, const Sketch *sketch, Network *network);
