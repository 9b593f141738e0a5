#include "core/policy/lattice.h"

#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

/* The possible candidates, sorted by what they hold on the topics. */
typedef struct {
    size_t count;      /* the product of the axes' widths */
    uint32_t *cell_of; /* by possible candidate */
} Cells;

typedef enum {
    COMBINE_SUM,
    COMBINE_MAX
} Combine;

static uint32_t state_number(uint32_t total, uint32_t edges, uint32_t backward) {
    return total * (total + 1) * (total + 2) / 6 + edges * (edges + 1) / 2 + backward;
}

static void link_successors(const Focus *focus, const Axis *axis, AxisState *states,
                            AxisState *state) {
    for (int answer = 0; answer < ANSWER_COUNT; answer++)
        for (int link = 0; link < ANSWER_COUNT; link++) {
            uint8_t column = axis->column_of[link];
            if (axis->question->mass[link] > 0)
                states[state->after[answer]].likelihood[column] =
                    state->likelihood[column] * focus->likelihood[answer][link];
        }
}

static Status axis_make(Task *task, const Focus *focus, Topic topic, Axis *axis) {
    AxisState *states;
    ALLOC(task, states, topic_states(topic.depth));
    *axis = (Axis){topic.question, states, topic_states(topic.depth)};
    for (int link = 0; link < ANSWER_COUNT; link++)
        if (topic.question->mass[link] > 0) {
            states[0].likelihood[axis->width] = 1;
            axis->column_of[link] = (uint8_t)axis->width++;
        }
    for (uint32_t total = 0; total < topic.depth; total++)
        for (uint32_t edges = 0; edges <= total; edges++)
            for (uint32_t backward = 0; backward <= edges; backward++) {
                AxisState *state = &states[state_number(total, edges, backward)];
                state->after[FINDING_ABSENT] = state_number(total + 1, edges, backward);
                state->after[FINDING_FORWARD] = state_number(total + 1, edges + 1, backward);
                state->after[FINDING_BACKWARD] = state->after[FINDING_FORWARD] + 1;
                link_successors(focus, axis, states, state);
            }
    return STATUS_OK;
}

static Status cells_make(Task *task, const Focus *focus, const Lattice *lattice, Cells *cells) {
    cells->count = 1;
    ALLOC(task, cells->cell_of, focus->belief.count);
    for (const Axis *axis = lattice->axes; axis < lattice->axes + lattice->axis_count; axis++) {
        const uint8_t *links = holds_of_pair(&focus->holds, axis->question->pair);
        for (uint32_t i = 0; i < focus->belief.count; i++)
            cells->cell_of[i] =
                cells->cell_of[i] * (uint32_t)axis->width + axis->column_of[links[i]];
        cells->count *= axis->width;
    }
    return STATUS_OK;
}

static inline double combine_two(Combine combine, double a, double b) {
    return combine == COMBINE_SUM ? a + b : a > b ? a : b;
}

/* Turns one axis from columns into states. It is inlined so that each use has a loop of its own. */
__attribute__((always_inline)) static inline void spread_axis(const Axis *axis, size_t width,
                                                              Combine combine, size_t blocks,
                                                              const double *restrict in,
                                                              double *restrict out) {
    size_t stride = axis->stride;
    for (size_t block = 0; block < blocks; block++, in += width * stride)
        for (size_t state = 0; state < axis->count; state++, out += stride) {
            const double *factor = axis->states[state].likelihood;
            for (size_t x = 0; x < stride; x++) {
                double result = factor[0] * in[x];
                for (size_t column = 1; column < width; column++)
                    result = combine_two(combine, result, factor[column] * in[column * stride + x]);
                out[x] = result;
            }
        }
}

/* A spread goes back and forth between the spare and its result, and ends in that. */
static double *spread_buffer(const Lattice *lattice, uint32_t turn, double *result) {
    return (lattice->axis_count - turn) % 2 ? lattice->spare : result;
}

/* Where the figures for a spread go, cleared. */
static double *spread_start(const Lattice *lattice, const Cells *cells, double *result) {
    return memset(spread_buffer(lattice, 0, result), 0, cells->count * sizeof *result);
}

/* From one figure a cell to the sum or the greatest of figure times likelihood for each state. */
static void spread(const Lattice *lattice, size_t cell_count, Combine combine, double *result) {
    size_t blocks = cell_count;
    for (uint32_t turn = 1; turn <= lattice->axis_count; turn++) {
        const Axis *axis = &lattice->axes[lattice->axis_count - turn];
        const double *in = spread_buffer(lattice, turn - 1, result);
        double *out = spread_buffer(lattice, turn, result);
        blocks /= axis->width;
        if (axis->width == 1)
            spread_axis(axis, 1, COMBINE_SUM, blocks, in, out);
        else if (axis->width == 2 && combine == COMBINE_SUM)
            spread_axis(axis, 2, COMBINE_SUM, blocks, in, out);
        else if (axis->width == 2)
            spread_axis(axis, 2, COMBINE_MAX, blocks, in, out);
        else if (combine == COMBINE_SUM)
            spread_axis(axis, 3, COMBINE_SUM, blocks, in, out);
        else
            spread_axis(axis, 3, COMBINE_MAX, blocks, in, out);
    }
}

static void spread_belief(const Focus *focus, const Lattice *lattice, const Cells *cells,
                          Combine combine, double *result) {
    double *figures = spread_start(lattice, cells, result);
    for (uint32_t i = 0; i < focus->belief.count; i++) {
        double *figure = &figures[cells->cell_of[i]];
        *figure = combine_two(combine, *figure, focus->belief.weights[i]);
    }
    spread(lattice, cells->count, combine, result);
}

/* What each decision loses on each cell that holds a candidate. */
typedef struct {
    uint32_t *cells, count;
    double *losses; /* [place in `cells` * M + decision] */
    size_t decisions;
} CellLosses;

static Status cell_losses_make(Task *task, const Focus *focus, const Cells *cells,
                               CellLosses *table) {
    const PolicyProblem *problem = focus->problem;
    uint32_t possible = focus->belief.count, *last, *before, *members;
    size_t most = MIN(possible, cells->count);
    double *weights;
    *table = (CellLosses){.decisions = problem->holds.candidates};
    ALLOC(task, last, cells->count);
    ALLOC_RAW(task, before, possible);
    ALLOC_RAW(task, members, possible);
    ALLOC_RAW(task, weights, possible);
    ALLOC_RAW(task, table->cells, most);
    ALLOC_RAW(task, table->losses, most * table->decisions);
    for (uint32_t i = 0; i < possible; i++) {
        before[i] = last[cells->cell_of[i]];
        last[cells->cell_of[i]] = i + 1;
    }
    for (uint32_t cell = 0; cell < cells->count; cell++) {
        Weighted part = {members, weights, 0};
        for (uint32_t next = last[cell]; next; next = before[next - 1]) {
            members[part.count] = focus->belief.members[next - 1];
            weights[part.count++] = focus->belief.weights[next - 1];
        }
        if (!part.count)
            continue;
        TRY(task_poll(task));
        loss_expected(&problem->loss, &problem->holds, part,
                      table->losses + table->count * table->decisions);
        table->cells[table->count++] = cell;
    }
    return STATUS_OK;
}

static bool never_worse(const CellLosses *table, uint32_t decision, uint32_t other) {
    const double *row = table->losses;
    for (uint32_t place = 0; place < table->count; place++, row += table->decisions)
        if (row[decision] > row[other])
            return false;
    return true;
}

static int by_rising_loss(const void *a, const void *b, void *context) {
    const double *losses = context;
    uint32_t first = *(const uint32_t *)a, second = *(const uint32_t *)b;
    if (losses[first] != losses[second])
        return losses[first] < losses[second] ? -1 : 1;
    return first < second ? -1 : 1;
}

/* The decisions that some state might take. Only a better one can beat another everywhere. */
static Status list_contenders(Task *task, const Focus *focus, const CellLosses *table,
                              uint32_t *contenders, uint32_t *count) {
    for (uint32_t j = 0; j < table->decisions; j++)
        contenders[j] = j;
    qsort_r(contenders, table->decisions, sizeof *contenders, by_rising_loss,
            (void *)focus->losses);
    for (uint32_t place = 0; place < table->decisions; place++) {
        TRY(task_poll(task));
        uint32_t rival = 0;
        while (rival < *count && !never_worse(table, contenders[rival], contenders[place]))
            rival++;
        if (rival == *count)
            contenders[(*count)++] = contenders[place];
    }
    return STATUS_OK;
}

/* It borrows `mass`, which is filled afterwards. */
static Status stop_by_decisions(Task *task, const Focus *focus, const Cells *cells,
                                const Lattice *lattice) {
    CellLosses table;
    uint32_t *contenders, count = 0;
    TRY(cell_losses_make(task, focus, cells, &table));
    ALLOC_RAW(task, contenders, table.decisions);
    TRY(list_contenders(task, focus, &table, contenders, &count));
    double *stop = lattice->stop, *loss = lattice->mass;
    for (size_t state = 0; state < lattice->states; state++)
        stop[state] = INFINITY;
    for (uint32_t c = 0; c < count; c++) {
        TRY(task_poll(task));
        double *figures = spread_start(lattice, cells, loss);
        for (size_t place = 0; place < table.count; place++)
            figures[table.cells[place]] = table.losses[place * table.decisions + contenders[c]];
        spread(lattice, cells->count, COMBINE_SUM, loss);
        for (size_t state = 0; state < lattice->states; state++)
            stop[state] = MIN(loss[state], stop[state]);
    }
    spread_belief(focus, lattice, cells, COMBINE_SUM, lattice->mass);
    return STATUS_OK;
}

/* Under 0/1 loss all is lost but the heaviest candidate. */
static void stop_by_heaviest(const Focus *focus, const Cells *cells, const Lattice *lattice) {
    spread_belief(focus, lattice, cells, COMBINE_SUM, lattice->mass);
    spread_belief(focus, lattice, cells, COMBINE_MAX, lattice->stop);
    for (size_t state = 0; state < lattice->states; state++)
        lattice->stop[state] = lattice->mass[state] - lattice->stop[state];
}

Status lattice_make(Task *task, const Focus *focus, const Shortlist *shortlist, Lattice *lattice) {
    *lattice = (Lattice){.axis_count = shortlist->count, .states = 1};
    for (uint32_t t = shortlist->count; t-- > 0;) {
        TRY(axis_make(task, focus, shortlist->topics[t], &lattice->axes[t]));
        lattice->axes[t].stride = lattice->states;
        lattice->states *= lattice->axes[t].count;
    }
    /* Apart, since malloc would map a single piece of this size anew on every call. */
    ALLOC_RAW(task, lattice->mass, lattice->states);
    ALLOC_RAW(task, lattice->stop, lattice->states);
    ALLOC_RAW(task, lattice->spare, lattice->states);
    Cells cells;
    TRY(cells_make(task, focus, lattice, &cells));
    if (focus->problem->loss.kind != LOSS_ZERO_ONE)
        return stop_by_decisions(task, focus, &cells, lattice);
    stop_by_heaviest(focus, &cells, lattice);
    return STATUS_OK;
}
