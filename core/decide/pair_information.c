#include "core/decide/pair_information.h"

#include "core/score/information.h"

/* Each pair has the lower variable first, and counts on the rows that hold both. */
static Status pairs_information(Task *task, Tallies *tallies, const Edge *pairs, size_t count,
                                double **information, uint64_t *fewest_rows) {
    Tally **wanted;
    ALLOC_RAW(task, *information, count);
    ALLOC_RAW(task, wanted, count);
    for (size_t i = 0; i < count; i++) {
        Node nodes[] = {pairs[i].from, pairs[i].to};
        TallyKey key = {.nodes = {nodes, 2, 2}, .observed = NODE_NONE};
        TRY(tallies_find(task, tallies, &key, &wanted[i]));
    }
    TRY(tallies_update(task, tallies, wanted, count));
    const Variable *variables = tallies->shape.variables;
    *fewest_rows = tallies->total;
    for (size_t i = 0; i < count; i++) {
        ArenaMark mark = arena_mark(task->arena);
        uint64_t *table = wanted[i]->counts.items;
        if (wanted[i]->sparse)
            TRY(tally_table(task, tallies, wanted[i], pairs[i].to, &table));
        (*information)[i] = table_information(table, variables[pairs[i].from].state_count,
                                              variables[pairs[i].to].state_count);
        if (wanted[i]->total < *fewest_rows)
            *fewest_rows = wanted[i]->total;
        arena_rewind(task->arena, mark);
    }
    return STATUS_OK;
}

Status information_rank_disputed(Task *task, const CandidateSet *set, const Node *columns,
                                 Tallies *tallies, uint32_t **ranking) {
    Edge *pairs;
    uint64_t fewest_rows;
    double *information;
    ALLOC_RAW(task, pairs, set->pair_count);
    ALLOC_RAW(task, *ranking, set->pair_count);
    for (uint32_t i = 0; i < set->pair_count; i++)
        pairs[i] = (Edge){columns[set->pairs[i].u], columns[set->pairs[i].v]};
    TRY(pairs_information(task, tallies, pairs, set->pair_count, &information, &fewest_rows));
    walk_rank(information, set->pair_count, *ranking);
    return STATUS_OK;
}

/* `u` and `v` are nodes of the set, or NODE_NONE for a variable that it lacks. */
static WalkPair walk_pair_of(const CandidateSet *set, Node u, Node v, double information) {
    WalkPair pair = {.information = information};
    if (u == NODE_NONE || v == NODE_NONE)
        return pair;
    uint32_t disputed = candidates_find_pair(set, u, v);
    if (disputed != UINT32_MAX)
        pair.links = set->pairs[disputed].holds;
    else
        pair.shared = candidate_link(set, 0, u, v) != LINK_ABSENT;
    return pair;
}

Status information_walk_pairs(Task *task, const CandidateSet *set, Tallies *tallies,
                              EdgeList *pairs, WalkPair **walk_pairs, uint64_t *fewest_rows) {
    Names variables = tallies->shape.names;
    if (variables.count > WALK_MAX_VARIABLES)
        return FAIL(task, LIMIT,
                    "The dataset has %u variables, and mutual_information ranks the pairs of at "
                    "most %d. Use bdeu or bic.",
                    variables.count, WALK_MAX_VARIABLES);
    Node *nodes;
    double *information;
    *pairs = (EdgeList){0};
    RESERVE(task, pairs, (size_t)variables.count * variables.count / 2);
    ALLOC_RAW(task, nodes, variables.count);
    for (Node u = 0; u < variables.count; u++) {
        nodes[u] = names_find(set->nodes, variables.items[u]);
        for (Node v = u + 1; v < variables.count; v++)
            pairs->items[pairs->count++] = (Edge){u, v};
    }
    TRY(pairs_information(task, tallies, pairs->items, pairs->count, &information, fewest_rows));
    ALLOC_RAW(task, *walk_pairs, pairs->count);
    for (size_t i = 0; i < pairs->count; i++)
        (*walk_pairs)[i] = walk_pair_of(set, nodes[pairs->items[i].from], nodes[pairs->items[i].to],
                                        information[i]);
    return STATUS_OK;
}
