/* Draws cases from a network, a block at a time and in it a variable at a time, which keeps one
 * table in the cache and lets the processor draw many cases at once. */
#pragma once

#include "core/network/part.h"

enum {
    BLOCK_ROWS = 1024,
    /* Columns a power of two apart would compete for a few sets of the cache. */
    BLOCK_STRIDE = BLOCK_ROWS + 64,
};

/* It never changes, so threads may share it. */
typedef struct {
    const Network *network;
    Evidence evidence;
    Part part;
    bool vectors;

    /* By variable, for each state but the last and each row: the leading 8 bits of the probability
     * of the states up to it. NULL for a variable that is not drawn. */
    uint8_t **limits;
} Drawer;

/* For the `wanted` and the observed variables, and their ancestors. O(their tables' cells). */
Status drawer_init(Task *task, Drawer *drawer, const Network *network, Evidence evidence,
                   const NodeSet *wanted);

/* Draws block number `block` of a seed: BLOCK_ROWS states of variable v from cells + v *
 * BLOCK_STRIDE on. Known variables keep their states, whatever their parents'. A state of
 * probability 0 is never drawn, and every processor draws the same. */
Status drawer_draw(Task *task, const Drawer *drawer, uint64_t seed, uint64_t block,
                   uint8_t **cells);

/* The row of v's table for each case of a block. */
void block_table_rows(const Network *network, Node v, const uint8_t *cells, uint32_t *rows);

/* For each case, the number of the combination of these variables' states, with the last running
 * fastest. There may be at most 256 combinations. */
void block_combine(const Network *network, const Node *nodes, size_t count, const uint8_t *cells,
                   uint8_t *numbers);
