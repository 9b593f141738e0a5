#include "core/score/information.h"

#include "core/count/strata.h"
#include "core/score/fixed.h"

static double information_by(const CellTable *n_log_n, const uint64_t *counts, uint32_t x_states,
                             uint32_t y_states) {
    Score sum = 0;
    uint64_t total = 0;
    for (size_t x = 0; x < x_states; x++) {
        uint64_t row = 0;
        for (size_t y = 0; y < y_states; y++) {
            row += counts[x * y_states + y];
            sum += cell_table_get(n_log_n, counts[x * y_states + y]);
        }
        sum -= cell_table_get(n_log_n, row);
        total += row;
    }
    for (size_t y = 0; y < y_states; y++) {
        uint64_t column = 0;
        for (size_t x = 0; x < x_states; x++)
            column += counts[x * y_states + y];
        sum -= cell_table_get(n_log_n, column);
    }
    sum += cell_table_get(n_log_n, total);
    return sum > 0 ? score_to_double(sum) / (double)total : 0;
}

double table_information(const uint64_t *counts, uint32_t x_states, uint32_t y_states) {
    return information_by(&(CellTable){0}, counts, x_states, y_states);
}

typedef struct {
    const Strata *all;
    const Node *nodes; /* 0, 1, 2, ... */
    uint32_t count;
    CellTable n_log_n;
    double *information;
} Pairs;

static Status inform_later_nodes(Task *task, void *context, size_t u) {
    const Pairs *pairs = context;
    size_t later = pairs->count - u - 1;
    Contingency *tables;
    ALLOC_RAW(task, tables, later);
    TRY(strata_cross(task, pairs->all, (Node)u, pairs->nodes + u + 1, later, tables));
    for (size_t v = u + 1; v < pairs->count; v++, tables++)
        if (tables->strata)
            pairs->information[u * pairs->count + v] = pairs->information[v * pairs->count + u] =
                information_by(&pairs->n_log_n, tables->counts, tables->x_states, tables->y_states);
    return STATUS_OK;
}

Status pairwise_information(Task *task, const Counter *counter, double **information) {
    const View *view = counter_view(counter);
    size_t count = view->names.count;
    TRY(task_afford(task, (double)(count * count * sizeof **information),
                    "The table of all pairs"));
    ALLOC(task, *information, count * count);
    ArenaMark mark = arena_mark(task->arena);
    Node *nodes;
    ALLOC_RAW(task, nodes, count);
    for (Node node = 0; node < count; node++)
        nodes[node] = node;
    Pairs pairs = {.nodes = nodes, .count = view->names.count, .information = *information};
    TRY(strata_new(task, counter, NULL, 0, NULL, &pairs.all));
    TRY(cell_table_init(task, &pairs.n_log_n, 0, view->total));
    TRY(task_parallel(task, count, inform_later_nodes, &pairs));
    arena_rewind(task->arena, mark);
    return STATUS_OK;
}
