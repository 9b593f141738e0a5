#include "core/policy/walk.h"

#include <stdlib.h>

#include "core/graph/graph.h"

/* The belief after some pairs, had the walk come so far. */
typedef struct {
    const double *belief;
    double stop_cost;
    size_t next;  /* the pair that follows */
    double reach; /* its probability under this belief: Δᵀπ */
} Station;
typedef LIST(Station) Stations;

static int by_falling_information(const void *a, const void *b, void *context) {
    const double *information = context;
    uint32_t first = *(const uint32_t *)a, second = *(const uint32_t *)b;
    if (information[first] != information[second])
        return information[first] > information[second] ? -1 : 1;
    return first < second ? -1 : 1;
}

void walk_rank(const double *information, uint32_t count, uint32_t *order) {
    for (uint32_t i = 0; i < count; i++)
        order[i] = i;
    qsort_r(order, count, sizeof *order, by_falling_information, (void *)information);
}

static bool joins(const WalkPair *pair, uint32_t candidate) {
    return pair->links ? pair->links[candidate] != LINK_ABSENT : pair->shared;
}

static Status rank_pairs(Task *task, const WalkProblem *problem, uint32_t **order) {
    double *information;
    ALLOC_RAW(task, information, problem->pair_count);
    ALLOC_RAW(task, *order, problem->pair_count);
    for (size_t k = 0; k < problem->pair_count; k++)
        information[k] = problem->pairs[k].information;
    walk_rank(information, (uint32_t)problem->pair_count, *order);
    return STATUS_OK;
}

/* Each candidate's information. One order of summing makes those of one skeleton tie to the bit. */
static void sum_information(const WalkProblem *problem, double *totals) {
    for (const WalkPair *pair = problem->pairs; pair < problem->pairs + problem->pair_count; pair++)
        if (pair->links || pair->shared)
            for (uint32_t i = 0; i < problem->holds.candidates; i++)
                totals[i] += joins(pair, i) ? pair->information : 0;
}

/* The paper's equation 3. Returns its denominator, and leaves `after` unusable if that is 0. */
static double update(const WalkPair *pair, uint32_t count, const double *totals,
                     const double *before, double *after) {
    double reach = 0;
    for (uint32_t i = 0; i < count; i++) {
        after[i] = joins(pair, i) && totals[i] > 0 ? pair->information / totals[i] * before[i] : 0;
        reach += after[i];
    }
    for (uint32_t i = 0; i < count && reach > 0; i++)
        after[i] /= reach;
    return reach;
}

/* The last station has no next pair that a possible candidate joins. */
static Status lay_stations(Task *task, const WalkProblem *problem, const double *belief,
                           Stations *stations) {
    uint32_t count = problem->holds.candidates, *order;
    double *totals, *losses, *after;
    TRY(rank_pairs(task, problem, &order));
    ALLOC(task, totals, count);
    ALLOC_RAW(task, losses, count);
    sum_information(problem, totals);
    for (size_t k = 0;; k++, belief = after) {
        TRY(task_poll(task));
        Weighted weighted = {NULL, belief, count};
        Station station = {belief, loss_least(&problem->loss, &problem->holds, weighted, losses)};
        ALLOC_RAW(task, after, count);
        if (k < problem->pair_count) {
            station.next = order[k];
            station.reach = update(&problem->pairs[order[k]], count, totals, belief, after);
        }
        PUSH(task, stations, station);
        if (!(station.reach > 0))
            return STATUS_OK;
    }
}

Status walk_run(Task *task, const WalkProblem *problem, const double *start, Walk *walk) {
    Stations stations = {0};
    TRY(lay_stations(task, problem, start, &stations));
    size_t last = stations.count - 1, stop = last;
    *walk = (Walk){0};
    RESERVE(task, &walk->steps, last);
    double cost = stations.items[last].stop_cost;
    for (size_t k = last; k-- > 0;) {
        const Station *station = &stations.items[k];
        cost = problem->pairs[station->next].cost + station->reach * cost;
        walk->steps.items[k] =
            (WalkStep){station->next, station->stop_cost, cost, station[1].belief};
        if (station->stop_cost <= cost + COST_TIE) {
            stop = k;
            cost = station->stop_cost;
        }
    }
    walk->steps.count = stop;
    walk->posterior = stations.items[stop].belief;
    walk->stop_cost = stations.items[stop].stop_cost;
    walk->exhausted = stop == last;
    return STATUS_OK;
}
