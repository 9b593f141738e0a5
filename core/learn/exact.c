/* The best DAG on a set of variables ends in some sink, which takes its best parents among the
 * others, and they form the best DAG on themselves (Silander and Myllymäki's recurrence). */
#include "core/learn/exact.h"

#include <sys/param.h>

#include "core/learn/learn.h"

enum {
    BLOCK_BITS = 12
};

typedef struct {
    const ParentSets *sets;
    Score *best; /* by set of variables; SCORE_NONE if it lacks a required parent */
    uint32_t low_bits;
    int layer;
} Program;

typedef struct {
    Score score;
    Node sink;
    uint32_t parents;
} Ending;

static Ending best_ending(const Program *program, uint32_t set) {
    Ending ending = {SCORE_NONE};
    for (uint32_t rest = set; rest; rest &= rest - 1) {
        Node sink = (Node)__builtin_ctz(rest);
        uint32_t others = set ^ 1U << sink;
        Score before = program->best[others];
        if (before == SCORE_NONE)
            continue;
        const ParentSet *parents = program->sets[sink].items;
        const ParentSet *end = parents + program->sets[sink].count;
        for (Score needed = ending.score - before; parents < end && parents->score > needed;
             parents++)
            if (!(parents->members & ~others)) {
                ending = (Ending){before + parents->score, sink, parents->members};
                break;
            }
    }
    return ending;
}

/* A block is all sets with the same high bits. It needs only blocks with one high bit fewer. */
static Status fill_block(Task *task, void *context, size_t block) {
    (void)task;
    const Program *program = context;
    if (__builtin_popcountll(block) != program->layer)
        return STATUS_OK;
    uint32_t first = (uint32_t)block << program->low_bits;
    for (uint32_t set = first; set < first + (1U << program->low_bits); set++)
        program->best[set] = set ? best_ending(program, set).score : 0;
    return STATUS_OK;
}

Status exact_search(Task *task, const Objective *objective, ScoredDag *best) {
    Names names = objective_view(objective)->names;
    ParentSets *sets;
    TRY(parent_sets_list(task, objective, 0, &sets));
    Program program = {sets, .low_bits = MIN(names.count, BLOCK_BITS)};
    uint32_t all = (1U << names.count) - 1, high_bits = names.count - program.low_bits;
    ALLOC_RAW(task, program.best, (size_t)all + 1);
    for (; program.layer <= (int)high_bits; program.layer++)
        TRY(task_parallel(task, (size_t)1 << high_bits, fill_block, &program));
    best->score = program.best[all];
    TRY(graph_init(task, &best->dag, names));
    for (uint32_t set = all; set;) {
        Ending ending = best_ending(&program, set);
        for (uint32_t rest = ending.parents; rest; rest &= rest - 1)
            TRY(graph_set_link(task, &best->dag, (Node)__builtin_ctz(rest), ending.sink,
                               LINK_FORWARD));
        set ^= 1U << ending.sink;
    }
    return STATUS_OK;
}

Status learn_exact(Task *task, const LearnProblem *problem, LearnResult *result) {
    Objective objective = {.knowledge = problem->knowledge};
    ScoredDag best;
    TRY(parent_sets_admit(task, problem->view->names.count));
    TRY(scorer_new(task, problem->view, problem->score, &objective.scorer));
    Status status = exact_search(task, &objective, &best);
    scorer_free(objective.scorer);
    if (status == STATUS_OK)
        result->dag = best.dag;
    return status;
}
