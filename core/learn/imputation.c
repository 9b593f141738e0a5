#include "core/learn/imputation.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>

#include "core/base/random.h"

enum {
    /* A block grows no further than this, and any one variable fits. */
    BLOCK_STATES = 256,
    BLOCK_NODES = 8,
    GIBBS_PASSES = 4,
    GIBBS_CHAINS = 1024, /* at most, for one heavy row */
    RUN_PATTERNS = 256,
};

/* Each state of the parents starts from one row, spread like the child's own states. */
static Status fit_table(Task *task, const Counter *counter, const NodeSet *parents, Node child,
                        double **table) {
    const View *view = counter_view(counter);
    NodeSet family = {0};
    TRY(node_set_copy(task, parents, &family));
    PUSH(task, &family, child);
    uint64_t *counts;
    TRY(count_table(task, counter, family.items, family.count,
                    &(RowFilter){.observed = {&child, 1}}, &counts));
    size_t size = (size_t)table_size(view, family.items, family.count);
    size_t states = view->variables[child].state_count;
    double overall[VIEW_MAX_STATES] = {0}, total = 1;
    for (size_t i = 0; i < size; i++) {
        overall[i % states] += (double)counts[i];
        total += (double)counts[i];
    }
    ALLOC_RAW(task, *table, size);
    for (size_t first = 0; first < size; first += states) {
        double rows = 1;
        for (size_t state = 0; state < states; state++)
            rows += (double)counts[first + state];
        for (size_t state = 0; state < states; state++) {
            double prior = (overall[state] + 1 / (double)states) / total;
            (*table)[first + state] = log(((double)counts[first + state] + prior) / rows);
        }
    }
    return STATUS_OK;
}

Status imputer_fit(Task *task, const Patterns *patterns, const Counter *counter, const Graph *dag,
                   Imputer *imputer) {
    imputer->dag = *dag;
    ALLOC(task, imputer->tables, dag->names.count);
    for (Node node = 0; node < dag->names.count; node++)
        if (patterns->shape.variables[node].state_count > 1)
            TRY(fit_table(task, counter, &dag->parents[node], node, &imputer->tables[node]));
        else
            ALLOC(task, imputer->tables[node], 1);
    return STATUS_OK;
}

/* Missing cells that are drawn together. */
typedef struct {
    const Node *nodes;
    uint32_t count, states;
    bool alone;     /* no other missing cell shares a family with these */
    double *shares; /* of the joint states, cumulative; the first node's runs fastest */
} Block;

typedef struct {
    const Imputer *imputer;
    const Patterns *patterns;
    uint64_t seed;
    PatternRun *runs;
    Arena *arenas; /* by slot */
    atomic_size_t rows;
} Draw;

/* One row in the making. */
typedef struct {
    Draw *draw;
    const Graph *dag;
    const Variable *variables;
    Task keeper;
    LIST(Pattern) done;
    Random random;
    uint8_t *row;

    Node *missing; /* block after block */
    Block *blocks;
    uint32_t missing_count, block_count;
    Block **block_of; /* by node */
    Node *families;   /* scratch: the children whose families touch a block */
    size_t *places;   /* scratch: in one table, of each joint state */
    bool *listed;     /* scratch, by node */
} Filler;

static void block_invite(Filler *filler, Block *block, Node node) {
    if (filler->row[node] != VIEW_MISSING || filler->block_of[node] == block)
        return;
    uint32_t states = block->states * filler->variables[node].state_count;
    if (filler->block_of[node] || block->count == BLOCK_NODES || states > BLOCK_STATES) {
        block->alone = false;
        return;
    }
    filler->block_of[node] = block;
    filler->missing[filler->missing_count++] = node;
    block->count++;
    block->states = states;
}

static void block_invite_family(Filler *filler, Block *block, Node child) {
    block_invite(filler, block, child);
    for (size_t i = 0; i < filler->dag->parents[child].count; i++)
        block_invite(filler, block, filler->dag->parents[child].items[i]);
}

static Status find_blocks(Task *task, Filler *filler) {
    while (filler->missing_count)
        filler->block_of[filler->missing[--filler->missing_count]] = NULL;
    filler->block_count = 0;
    for (Node first = 0; first < filler->dag->names.count; first++) {
        if (filler->row[first] != VIEW_MISSING || filler->block_of[first])
            continue;
        Block *block = &filler->blocks[filler->block_count++];
        *block = (Block){filler->missing + filler->missing_count, .states = 1, .alone = true};
        block_invite(filler, block, first);
        for (uint32_t i = 0; i < block->count; i++) {
            const NodeSet *children = &filler->dag->children[block->nodes[i]];
            block_invite_family(filler, block, block->nodes[i]);
            for (size_t j = 0; j < children->count; j++)
                block_invite_family(filler, block, children->items[j]);
        }
        ALLOC_RAW(task, block->shares, block->states);
    }
    return STATUS_OK;
}

static void block_set(Filler *filler, const Block *block, uint32_t joint) {
    for (uint32_t i = 0; i < block->count; i++) {
        uint32_t states = filler->variables[block->nodes[i]].state_count;
        filler->row[block->nodes[i]] = (uint8_t)(joint % states);
        joint /= states;
    }
}

/* Adds one family's logarithms to the block's, unless it has a cell that is still to be drawn. */
static void block_add_family(const Filler *filler, const Block *block, Node child) {
    const NodeSet *parents = &filler->dag->parents[child];
    size_t *places = filler->places, strides[BLOCK_NODES] = {0}, stride = 1;
    places[0] = 0;
    for (size_t i = parents->count + 1; i-- > 0;) {
        Node node = i < parents->count ? parents->items[i] : child;
        if (filler->block_of[node] == block) {
            for (uint32_t member = 0; member < block->count; member++)
                strides[member] += block->nodes[member] == node ? stride : 0;
        } else if (filler->row[node] == VIEW_MISSING) {
            return;
        } else {
            places[0] += stride * filler->row[node];
        }
        stride *= filler->variables[node].state_count;
    }
    for (uint32_t member = 0, known = 1; member < block->count; member++) {
        uint32_t end = known * filler->variables[block->nodes[member]].state_count;
        for (uint32_t joint = known; joint < end; joint++)
            places[joint] = places[joint - known] + strides[member];
        known = end;
    }
    for (uint32_t joint = 0; joint < block->states; joint++)
        block->shares[joint] += filler->draw->imputer->tables[child][places[joint]];
}

static void block_weigh(Filler *filler, const Block *block) {
    uint32_t families = 0;
    double *shares = memset(block->shares, 0, block->states * sizeof *shares);
    for (uint32_t i = 0; i < block->count; i++) {
        const NodeSet *children = &filler->dag->children[block->nodes[i]];
        for (size_t j = 0; j <= children->count; j++) {
            Node child = j < children->count ? children->items[j] : block->nodes[i];
            if (filler->listed[child] ||
                pattern_intervened(filler->draw->patterns, filler->row, child))
                continue;
            filler->listed[filler->families[families++] = child] = true;
            block_add_family(filler, block, child);
        }
    }
    while (families)
        filler->listed[filler->families[--families]] = false;
    double top = shares[0], sum = 0;
    for (uint32_t joint = 1; joint < block->states; joint++)
        top = MAX(shares[joint], top);
    for (uint32_t joint = 0; joint < block->states; joint++)
        shares[joint] = sum += exp(shares[joint] - top);
}

static void block_draw(Filler *filler, const Block *block) {
    double point = random_unit(&filler->random) * block->shares[block->states - 1];
    uint32_t joint = 0;
    while (joint + 1 < block->states && block->shares[joint] <= point)
        joint++;
    block_set(filler, block, joint);
}

static Status emit(Filler *filler, uint64_t weight) {
    size_t width = filler->draw->patterns->width;
    uint8_t *row;
    ALLOC_RAW(&filler->keeper, row, width);
    PUSH(&filler->keeper, &filler->done, (Pattern){memcpy(row, filler->row, width), weight});
    if (filler->done.count % RUN_PATTERNS)
        return STATUS_OK;
    size_t rows = atomic_fetch_add(&filler->draw->rows, RUN_PATTERNS) + RUN_PATTERNS;
    TRY(task_poll(&filler->keeper));
    return task_afford(&filler->keeper, (double)rows * 2 * (double)(width + 2 * sizeof(Pattern)),
                       "The rows with their missing cells filled");
}

/* Deals the weight out among the states of the lone blocks from `first` on. One random offset
 * rounds all shares, so a heavy row gains no noise from being filled. */
static Status share_out(Filler *filler, uint32_t first, uint64_t weight) {
    for (; first < filler->block_count && (weight == 1 || !filler->blocks[first].alone); first++)
        if (filler->blocks[first].alone)
            block_draw(filler, &filler->blocks[first]);
    if (first == filler->block_count)
        return emit(filler, weight);
    const Block *block = &filler->blocks[first];
    double offset = random_unit(&filler->random);
    double scale = (double)weight / block->shares[block->states - 1];
    for (uint64_t joint = 0, dealt = 0; dealt < weight; joint++) {
        uint64_t end = (uint64_t)(block->shares[joint] * scale + offset);
        end = end > weight || joint + 1 == block->states ? weight : end;
        block_set(filler, block, (uint32_t)joint);
        if (end > dealt)
            TRY(share_out(filler, first + 1, end - dealt));
        dealt = end;
    }
    return STATUS_OK;
}

static void sample_linked_blocks(Filler *filler) {
    for (unsigned pass = 0; pass < GIBBS_PASSES; pass++)
        for (const Block *block = filler->blocks; block < filler->blocks + filler->block_count;
             block++)
            if (!block->alone) {
                block_weigh(filler, block);
                block_draw(filler, block);
            }
}

static Status fill_pattern(Task *task, Filler *filler, Pattern pattern) {
    size_t width = filler->draw->patterns->width;

    memcpy(filler->row, pattern.row, width);
    TRY(find_blocks(task, filler));
    uint64_t chains = 1;
    for (const Block *block = filler->blocks; block < filler->blocks + filler->block_count; block++)
        if (block->alone)
            block_weigh(filler, block);
        else
            chains = MIN(pattern.weight, GIBBS_CHAINS);
    for (uint64_t chain = 0; chain < chains; chain++) {
        memcpy(filler->row, pattern.row, width);
        sample_linked_blocks(filler);
        TRY(share_out(filler, 0, pattern.weight / chains + (chain < pattern.weight % chains)));
    }
    return STATUS_OK;
}

static Status fill_run(Task *task, void *context, size_t index) {
    Draw *draw = context;
    const Patterns *patterns = draw->patterns;
    uint32_t n = patterns->shape.names.count;
    Filler filler = {draw, &draw->imputer->dag, patterns->shape.variables,
                     task_using(task, &draw->arenas[task->slot]),
                     .random = random_new(draw->seed, index)};
    ALLOC_RAW(task, filler.row, patterns->width);
    ALLOC_RAW(task, filler.missing, n);
    ALLOC_RAW(task, filler.blocks, n);
    ALLOC_RAW(task, filler.families, n);
    ALLOC_RAW(task, filler.places, BLOCK_STATES);
    ALLOC(task, filler.block_of, n);
    ALLOC(task, filler.listed, n);
    RESERVE(&filler.keeper, &filler.done, RUN_PATTERNS);
    ArenaMark mark = arena_mark(task->arena);
    for (size_t i = index * RUN_PATTERNS; i < (index + 1) * RUN_PATTERNS && i < patterns->all.count;
         i++) {
        TRY(fill_pattern(task, &filler, patterns->all.items[i]));
        arena_rewind(task->arena, mark);
    }
    draw->runs[index] = (PatternRun){filler.done.items, filler.done.count};
    return STATUS_OK;
}

Status imputer_draw(Task *task, const Imputer *imputer, const Patterns *patterns, uint64_t seed,
                    View *completed) {
    size_t runs = (patterns->all.count + RUN_PATTERNS - 1) / RUN_PATTERNS;
    Draw draw = {imputer, patterns, seed};
    ALLOC(task, draw.runs, runs);
    ALLOC(task, draw.arenas, task_threads(task));
    Status status = task_parallel(task, runs, fill_run, &draw);
    if (status == STATUS_OK)
        status = patterns_to_view(task, patterns, draw.runs, runs, completed);
    for (unsigned slot = 0; slot < task_threads(task); slot++)
        arena_free(&draw.arenas[slot]);
    return status;
}
