#include "core/network/filler.h"

#include <string.h>
#include <sys/param.h>

enum {
    GIBBS_PASSES = 3,    /* after the one that gives every variable a first state */
    GIBBS_CHAINS = 1024, /* at most, for one weight */
    SMALL_TREE_CELLS = 2 * VIEW_MAX_STATES, /* for each variable, so any one alone is small */
};

/* The unknown variables from `first` up to `end`, with those of `tables` that hold one of them and
 * none below `lowest`. */
static Status block_part(Task *task, const Network *network, const NodeList *tables, Node lowest,
                         Node first, Node end, Part *part) {
    *part = (Part){0};
    RESERVE(task, &part->unknown, end - first);
    for (Node v = first; v < end; v++)
        part->unknown.items[part->unknown.count++] = v;
    for (size_t t = 0; t < tables->count; t++) {
        bool touches = false, early = false;
        for (size_t i = 0; i < family_size(network, tables->items[t]); i++) {
            Node member = family_member(network, tables->items[t], i);
            touches |= member >= first && member < end;
            early |= member < lowest;
        }
        if (touches && !early)
            PUSH(task, &part->tables, tables->items[t]);
    }
    return STATUS_OK;
}

static Status add_step(Task *task, Filler *filler, Tree *tree) {
    Beliefs beliefs;
    TRY(tree_prepare(task, &filler->excerpt->network, tree));
    TRY(beliefs_init(task, &beliefs, tree, &filler->excerpt->network));
    PUSH(task, &filler->steps, beliefs);
    return STATUS_OK;
}

/* Halves the part, whose unknown variables are consecutive, until each block has at most `cells`
 * for each of them. The later variables come first. */
static Status add_blocks(Task *task, Filler *filler, const Part *part, double cells) {
    const Network *network = &filler->excerpt->network;
    Tree *tree;
    ALLOC_RAW(task, tree, 1);
    TRY(tree_outline_in_order(task, network, part, part->unknown.items, tree));
    if (tree->cells <= cells * tree->count)
        return add_step(task, filler, tree);
    Node first = part->unknown.items[0], middle = first + tree->count / 2;
    Part half;
    TRY(block_part(task, network, &part->tables, 0, middle, first + tree->count, &half));
    TRY(add_blocks(task, filler, &half, SMALL_TREE_CELLS));
    TRY(block_part(task, network, &part->tables, 0, first, middle, &half));
    return add_blocks(task, filler, &half, SMALL_TREE_CELLS);
}

/* A block's first draw leaves out the tables of variables that have no state yet. */
static Status add_opening(Task *task, Filler *filler, const Tree *block) {
    const Excerpt *excerpt = filler->excerpt;
    Node first = block->cliques[0].variable;
    Part part;
    TRY(block_part(task, &excerpt->network, &excerpt->part.tables, first, first,
                   first + block->count, &part));
    return add_blocks(task, filler, &part, SMALL_TREE_CELLS);
}

Status filler_init(Task *task, Filler *filler, const Excerpt *excerpt, double draws) {
    *filler = (Filler){excerpt};
    ALLOC_RAW(task, filler->states, excerpt->network.names.count);
    TRY(add_blocks(task, filler, &excerpt->part, SMALL_TREE_CELLS * MIN(draws, GIBBS_CHAINS)));
    if (filler->steps.count == 1)
        return STATUS_OK;
    Filler blocks = *filler;
    *filler = (Filler){excerpt, .states = blocks.states};
    for (size_t i = 0; i < blocks.steps.count; i++)
        TRY(add_opening(task, filler, blocks.steps.items[i].tree));
    for (size_t i = 0; i < GIBBS_PASSES * blocks.steps.count; i++)
        PUSH(task, &filler->steps, blocks.steps.items[i % blocks.steps.count]);
    return STATUS_OK;
}

Status filler_observe(Task *task, Filler *filler, const View *view, size_t row) {
    excerpt_read(filler->excerpt, view, row, filler->states);
    if (filler->steps.count > 1)
        return STATUS_OK;
    return beliefs_collect(task, filler->steps.items, filler->states, COMBINE_SUM);
}

Status filler_draw(Task *task, Filler *filler, Random *random) {
    for (size_t i = 0; i < filler->steps.count; i++) {
        Beliefs *step = &filler->steps.items[i];
        if (filler->steps.count > 1) {
            memset(filler->states + step->tree->cliques[0].variable, VIEW_MISSING,
                   step->tree->count);
            TRY(beliefs_collect(task, step, filler->states, COMBINE_SUM));
        }
        beliefs_complete(step, random, filler->states);
    }
    return STATUS_OK;
}

typedef struct {
    Filler *filler;
    Random *random;
    FillerSink *sink;
    void *context;
} Deal;

/* Among the states of the first `cliques` cliques. One random offset rounds all of a clique's. */
static Status deal_exactly(Task *task, const Deal *deal, uint32_t cliques, uint64_t weight) {
    if (!cliques)
        return deal->sink(task, deal->context, deal->filler, weight);
    const Beliefs *beliefs = deal->filler->steps.items;
    const Clique *clique = &beliefs->tree->cliques[cliques - 1];
    const double *column = beliefs_column(beliefs, clique, deal->filler->states);
    double total = 0, sum = 0, offset = random_unit(deal->random);
    for (uint32_t state = 0; state < clique->states; state++)
        total += column[state * clique->row_size];
    for (uint64_t state = 0, dealt = 0; dealt < weight; state++) {
        sum += column[state * clique->row_size];
        uint64_t end = (uint64_t)(sum / total * (double)weight + offset);
        end = end > weight || state + 1 == clique->states ? weight : end;
        deal->filler->states[clique->variable] = (uint8_t)state;
        if (end > dealt)
            TRY(deal_exactly(task, deal, cliques - 1, end - dealt));
        dealt = end;
    }
    return STATUS_OK;
}

Status filler_deal(Task *task, Filler *filler, uint64_t weight, Random *random, FillerSink *sink,
                   void *context) {
    if (filler->steps.count == 1)
        return deal_exactly(task, &(Deal){filler, random, sink, context},
                            filler->steps.items->tree->count, weight);
    uint64_t chains = MIN(weight, GIBBS_CHAINS);
    for (uint64_t chain = 0; chain < chains; chain++) {
        TRY(filler_draw(task, filler, random));
        TRY(sink(task, context, filler, weight / chains + (chain < weight % chains)));
    }
    return STATUS_OK;
}
