#include "tests/support/questions.h"

#include <math.h>

#include "core/policy/finding.h"
#include "tests/support/harness.h"

enum {
    MOST_CANDIDATES = 512,
    MOST_OPEN = 10,
};

static uint32_t count_differences(const uint8_t *links, size_t stride, uint32_t pairs, uint32_t a,
                                  uint32_t b) {
    uint32_t differences = 0;
    for (uint32_t pair = 0; pair < pairs; pair++)
        differences += links[pair * stride + a] != links[pair * stride + b];
    return differences;
}

static void draw_pair(uint8_t *links, uint32_t count, const uint8_t *earlier, Random *random) {
    uint64_t style = random_below(random, 8);
    for (uint32_t i = 0; i < count; i++) {
        if (earlier && style < 2)
            links[i] = style ? earlier[i] : (uint8_t)finding_reversed(earlier[i]);
        else
            links[i] = (uint8_t)(style % 2 + random_below(random, style < 6 ? 2 : 3 - style % 2));
    }
}

static Holds draw_holds(uint32_t most, uint32_t pairs, Random *random) {
    uint8_t *drawn = TEST_ARRAY(uint8_t, (size_t)most * pairs);
    uint32_t *kept = TEST_ARRAY(uint32_t, most), count = 0;
    for (size_t pair = 0; pair < pairs; pair++)
        draw_pair(drawn + pair * most, most, pair ? drawn + (pair - 1) * most : NULL, random);
    for (uint32_t i = 0; i < most; i++) {
        uint32_t twin = 0;
        while (count_differences(drawn, most, pairs, twin, i))
            twin++;
        if (twin == i)
            kept[count++] = i;
    }
    uint8_t *links = TEST_ARRAY(uint8_t, (size_t)count * pairs);
    for (size_t cell = 0; cell < (size_t)count * pairs; cell++)
        links[cell] = drawn[cell / count * most + kept[cell % count]];
    return (Holds){count, pairs, links};
}

static double *draw_belief(uint32_t count, Random *random) {
    double *belief = TEST_ARRAY(double, count), sum = 0;
    uint64_t style = random_below(random, 4);
    for (uint32_t i = 0; i < count; i++) {
        bool zero = style == 3 && i && random_below(random, 3) == 0;
        sum += belief[i] = zero ? 0 : pow(random_unit(random) + 1e-3, (double)style);
    }
    for (uint32_t i = 0; i < count; i++)
        belief[i] /= sum;
    return belief;
}

Puzzle puzzle_random(uint32_t most, uint32_t pairs, LossKind loss, Random *random) {
    static const double reliabilities[] = {0.5, 0.7, 0.8, 0.9, 0.9, 0.95, 0.99, 1};
    Holds holds = draw_holds(most, pairs, random);
    size_t cells = loss == LOSS_MATRIX ? (size_t)holds.candidates * holds.candidates : 0;
    double *costs = TEST_ARRAY(double, pairs), *matrix = TEST_ARRAY(double, cells);
    uint32_t *ranking = TEST_ARRAY(uint32_t, pairs);
    uint8_t *open = TEST_ARRAY(uint8_t, pairs);
    bool even = random_below(random, 2);
    for (uint32_t pair = 0; pair < pairs; pair++) {
        costs[pair] = even ? 0.01 : 0.02 * (double)random_below(random, 4);
        ranking[pair] = pair;
        open[pair] = 1;
    }
    random_shuffle(random, ranking, pairs);
    for (size_t cell = 0; cell < cells; cell++)
        matrix[cell] = random_unit(random) * (cell % (holds.candidates + 1) ? 3 : 0.2);
    double reliability = reliabilities[random_below(random, COUNT_OF(reliabilities))];
    return (Puzzle){{holds, {loss, matrix}, costs, reliability, 1, ORDER_BEST},
                    {draw_belief(holds.candidates, random), open, ranking}};
}

Puzzle puzzle_product(const Puzzle *first, const Puzzle *second) {
    const Holds *a = &first->problem.holds, *b = &second->problem.holds;
    uint32_t count = a->candidates * b->candidates, pairs = a->pairs + b->pairs;
    uint8_t *links = TEST_ARRAY(uint8_t, (size_t)count * pairs), *open = TEST_ARRAY(uint8_t, pairs);
    double *belief = TEST_ARRAY(double, count), *costs = TEST_ARRAY(double, pairs);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t left = i / b->candidates, right = i % b->candidates;
        belief[i] = first->situation.belief[left] * second->situation.belief[right];
        for (uint32_t pair = 0; pair < pairs; pair++) {
            bool in_first = pair < a->pairs;
            links[pair * count + i] =
                in_first ? holds_of_pair(a, pair)[left] : holds_of_pair(b, pair - a->pairs)[right];
            costs[pair] =
                in_first ? first->problem.costs[pair] : second->problem.costs[pair - a->pairs];
            open[pair] = 1;
        }
    }
    Puzzle product = {first->problem, {belief, open}};
    product.problem.holds = (Holds){count, pairs, links};
    product.problem.costs = costs;
    return product;
}

static double loss_between(const PolicyProblem *problem, uint32_t truth, uint32_t chosen) {
    const Holds *holds = &problem->holds;
    if (problem->loss.kind == LOSS_MATRIX)
        return problem->loss.matrix[truth * holds->candidates + chosen];
    if (problem->loss.kind == LOSS_SHD)
        return count_differences(holds->links, holds->candidates, holds->pairs, truth, chosen);
    return truth != chosen;
}

static double *tabulate_losses(const PolicyProblem *problem) {
    uint32_t count = problem->holds.candidates;
    double *losses = TEST_ARRAY(double, (size_t)count *count);
    for (uint32_t cell = 0; cell < count * count; cell++)
        losses[cell] = loss_between(problem, cell % count, cell / count);
    return losses;
}

static double least_loss(const double *losses, uint32_t count, const double *weights) {
    double least = INFINITY;
    for (uint32_t chosen = 0; chosen < count; chosen++) {
        double loss = 0;
        for (uint32_t truth = 0; truth < count; truth++)
            loss += weights[truth] * *losses++;
        least = loss < least ? loss : least;
    }
    return least;
}

double naive_loss(const PolicyProblem *problem, const double *weights) {
    return least_loss(tabulate_losses(problem), problem->holds.candidates, weights);
}

/* A state has two bits for each open question: 0, or its answer plus 1. */
typedef struct {
    const PolicyProblem *problem;
    const double *losses;
    uint32_t pairs[MOST_OPEN], count;
    double likelihood[ANSWER_COUNT][ANSWER_COUNT];
    double *known; /* by state: its value plus 1, or 0 */
} Recursion;

static double best_value(Recursion *recursion, uint32_t state, const double *weights);

static double asking_value(Recursion *recursion, uint32_t state, const double *weights,
                           uint32_t question) {
    const Holds *holds = &recursion->problem->holds;
    uint32_t pair = recursion->pairs[question];
    double after[MOST_CANDIDATES], value = 0;
    for (uint32_t i = 0; i < holds->candidates; i++)
        value += weights[i] * recursion->problem->costs[pair];
    for (uint32_t answer = 0; answer < ANSWER_COUNT; answer++) {
        uint32_t next = state | (answer + 1) << 2 * question;
        for (uint32_t i = 0; i < holds->candidates && recursion->known[next] == 0; i++)
            after[i] = weights[i] * recursion->likelihood[answer][holds_of_pair(holds, pair)[i]];
        value += best_value(recursion, next, after);
    }
    return value;
}

static double best_value(Recursion *recursion, uint32_t state, const double *weights) {
    if (recursion->known[state] != 0)
        return recursion->known[state] - 1;
    double best = least_loss(recursion->losses, recursion->problem->holds.candidates, weights);
    for (uint32_t question = 0; question < recursion->count; question++) {
        if (state >> 2 * question & 3)
            continue;
        best = fmin(best, asking_value(recursion, state, weights, question));
        if (recursion->problem->order == ORDER_RANKED)
            break;
    }
    recursion->known[state] = best + 1;
    return best;
}

double naive_cost(const Puzzle *puzzle, int first_pair) {
    const PolicyProblem *problem = &puzzle->problem;
    const Situation *situation = &puzzle->situation;
    ck_assert_uint_le(problem->holds.candidates, MOST_CANDIDATES);
    ArenaMark mark = arena_mark(task->arena);
    Recursion recursion = {problem, tabulate_losses(problem)};
    for (uint32_t cell = 0; cell < ANSWER_COUNT * ANSWER_COUNT; cell++)
        recursion.likelihood[cell / 3][cell % 3] =
            finding_likelihood(cell / 3, cell % 3, problem->reliability);
    int first = -1;
    for (uint32_t place = 0; place < problem->holds.pairs; place++) {
        uint32_t pair = situation->ranking ? situation->ranking[place] : place;
        first = (int)pair == first_pair ? (int)recursion.count : first;
        ck_assert_uint_le(recursion.count + situation->open[pair], MOST_OPEN);
        for (uint32_t source = 0; source < situation->open[pair]; source++)
            recursion.pairs[recursion.count++] = pair;
    }
    recursion.known = TEST_ARRAY(double, (size_t)1 << 2 * recursion.count);
    double cost = first < 0 ? best_value(&recursion, 0, situation->belief)
                            : asking_value(&recursion, 0, situation->belief, (uint32_t)first);
    arena_rewind(task->arena, mark);
    return cost;
}
