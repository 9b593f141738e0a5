/* The hunt for a set that separates one pair. Among many neighbours the sets are too many to try,
 * so the likeliest go first. */
#include <math.h>
#include <string.h>
#include <sys/param.h>

#include "core/learn/pc_skeleton.h"

enum {
    SKIPS_FOR_A_TEST = 16, /* passing over a thin set is this much cheaper than a test */
    PRUNE_FROM_SIZE = 3,
    LARGEST_TABLE = 1 << 22,
    THIN_TO_HOPELESS = 8, /* times the sound size: past that, no larger set is worth trying */
};

/* A node that may be a parent of one end of the pair (bit 0), of the other (bit 1), or of both. */
typedef struct {
    Node node;
    unsigned ends;
    double log_p;       /* of its weaker tie to the two */
    uint32_t before[2]; /* how many likelier members each end has */
} Member;

typedef struct {
    const PcProblem *problem;
    const Skeleton *skeleton;
    Trial *trial;
    LIST(Member) pool;
    size_t ranked; /* the members that are in their final places */
    NodeSet given;
    int64_t budget; /* in skips */
    bool cut_short;
} Hunt;

static Node next_node(const NodeSet *set, size_t index) {
    return index < set->count ? set->items[index] : NODE_NONE;
}

/* Whether the node has no neighbour but `other`. */
static bool is_dead_end(const Graph *graph, Node node, Node other) {
    return graph->neighbours[node].count == 1 && graph->neighbours[node].items[0] == other;
}

/* A minimal separating set lies on paths between the pair, so a dead end is never in one, and its
 * own edge has none. Passing those over spares a hub's leaves many tests, any of which might err.
 * Small sets are tried all the same, since they weed out the edges that came by chance. */
static Status pool_gather(Task *task, Hunt *hunt) {
    const Knowledge *knowledge = hunt->problem->knowledge;
    const Skeleton *skeleton = hunt->skeleton;
    Node x = hunt->trial->found.pair.from, y = hunt->trial->found.pair.to;
    const NodeSet *of_x = &skeleton->graph.neighbours[x], *of_y = &skeleton->graph.neighbours[y];
    bool prunes = hunt->given.count >= PRUNE_FROM_SIZE;
    if (prunes && (is_dead_end(&skeleton->graph, x, y) || is_dead_end(&skeleton->graph, y, x)))
        return STATUS_OK;
    RESERVE(task, &hunt->pool, of_x->count + of_y->count);
    for (size_t i = 0, j = 0; i < of_x->count || j < of_y->count;) {
        Node a = next_node(of_x, i), b = next_node(of_y, j), node = MIN(a, b);
        i += a == node;
        j += b == node;
        unsigned ends = (a == node && knowledge_allows(knowledge, node, x) ? 1U : 0U) |
                        (b == node && knowledge_allows(knowledge, node, y) ? 2U : 0U);
        double to_x = skeleton_log_p(skeleton, x, node), to_y = skeleton_log_p(skeleton, y, node);
        if (ends && node != x && node != y &&
            !(prunes && skeleton->graph.neighbours[node].count == 1))
            hunt->pool.items[hunt->pool.count++] = (Member){node, ends, MAX(to_x, to_y)};
    }
    return STATUS_OK;
}

/* A node that separates two others is tied to both, so those with the strongest ties go first. Most
 * hunts end with the first few, so the pool is sorted only as far as it is read. */
static const Member *pool_member(Hunt *hunt, size_t rank) {
    Member *members = hunt->pool.items;
    for (; hunt->ranked <= rank; hunt->ranked++) {
        Member *next = &members[hunt->ranked], *best = next;
        for (Member *other = next + 1; other < members + hunt->pool.count; other++)
            if (other->log_p <= best->log_p &&
                (other->log_p < best->log_p || other->node < best->node))
                best = other;
        Member chosen = *best;
        *best = *next;
        for (unsigned end = 0; end < 2 && next > members; end++)
            chosen.before[end] = next[-1].before[end] + (next[-1].ends >> end & 1);
        *next = chosen;
    }
    return &members[rank];
}

static double table_cells(const Hunt *hunt) {
    const uint32_t *states = hunt->problem->states;
    double cells = states[hunt->trial->found.pair.from] * states[hunt->trial->found.pair.to];
    for (size_t i = 0; i < hunt->given.count; i++)
        cells *= states[hunt->given.items[i]];
    return cells;
}

static bool could_raise_doubt(const Hunt *hunt) {
    return !hunt->trial->doubted &&
           skeleton_joins(hunt->skeleton, &hunt->given, hunt->trial->found.pair);
}

static void note_verdict(Hunt *hunt, const Verdict *verdict, bool thin) {
    Trial *trial = hunt->trial;
    trial->fewest_rows = fewer(trial->fewest_rows, verdict->rows);
    if (verdict->log_p <= hunt->problem->log_alpha)
        return;
    trial->separated = !thin && !verdict->blind;
    if (!trial->separated && !could_raise_doubt(hunt))
        return;
    trial->doubted = !trial->separated;
    trial->found.log_p = verdict->log_p;
    memcpy(trial->found.given.items, hunt->given.items, hunt->given.count * sizeof(Node));
}

static Status ask(Task *task, const Hunt *hunt, Verdict *verdict) {
    const Judge *judge = &hunt->problem->judge;
    Edge pair = hunt->trial->found.pair;
    bool proven = false;
    if (judge->recall)
        TRY(judge->recall(task, judge->context, pair, &hunt->given, &proven));
    *verdict = (Verdict){.log_p = -INFINITY, .rows = UINT64_MAX};
    return proven ? STATUS_OK : judge->judge(task, judge->context, pair, &hunt->given, verdict);
}

static Status try_set(Task *task, Hunt *hunt) {
    hunt->cut_short = hunt->budget <= 0;
    double cells = table_cells(hunt);
    hunt->trial->cut_short |= cells > LARGEST_TABLE;
    bool thin = cells > hunt->problem->sound_cells;
    if (hunt->cut_short || cells > LARGEST_TABLE || (thin && !could_raise_doubt(hunt))) {
        hunt->budget--;
        return STATUS_OK;
    }
    hunt->budget -= SKIPS_FOR_A_TEST;
    hunt->trial->tests++;
    Verdict verdict;
    ArenaMark mark = arena_mark(task->arena);
    TRY(ask(task, hunt, &verdict));
    arena_rewind(task->arena, mark);
    hunt->trial->open |= !verdict.blind && cells <= hunt->problem->sound_cells * THIN_TO_HOPELESS;
    note_verdict(hunt, &verdict, thin);
    return task_poll(task);
}

/* Fills the set's first `wanted` places from the pool's first `below` members, all of one of the
 * `ends`. Every set of the likeliest m members comes before any that needs one more. */
static Status try_sets(Task *task, Hunt *hunt, size_t wanted, size_t below, unsigned ends) {
    if (wanted == 0)
        return try_set(task, hunt);
    for (size_t i = wanted - 1; i < below && !hunt->trial->separated && !hunt->cut_short; i++) {
        const Member *member = pool_member(hunt, i);
        unsigned with_room = (member->before[0] + 1 >= wanted ? 1U : 0U) |
                             (member->before[1] + 1 >= wanted ? 2U : 0U);
        if (!(ends & member->ends & with_room))
            continue;
        hunt->given.items[wanted - 1] = member->node;
        TRY(try_sets(task, hunt, wanted - 1, i, ends & member->ends));
    }
    return STATUS_OK;
}

Status trial_run(Task *task, const PcProblem *problem, const Skeleton *skeleton, Trial *trial) {
    size_t size = trial->found.given.count;
    double sets = ceil(ldexp((double)problem->most_sets, 1 - (int)size));
    Hunt hunt = {.problem = problem,
                 .skeleton = skeleton,
                 .trial = trial,
                 .given.count = size,
                 .budget = (int64_t)sets * SKIPS_FOR_A_TEST};
    ALLOC_RAW(task, hunt.given.items, size);
    trial->open = trial->doubted = false;
    TRY(pool_gather(task, &hunt));
    TRY(try_sets(task, &hunt, size, hunt.pool.count, 3));
    trial->cut_short |= hunt.cut_short;
    return STATUS_OK;
}
