#include "core/policy/focus.h"

#include <math.h>
#include <sys/param.h>

double problem_worst_loss(const PolicyProblem *problem) {
    if (problem->loss.kind != LOSS_MATRIX)
        return problem->loss.kind == LOSS_SHD ? problem->holds.pairs : 1;
    double worst = 0;
    size_t cells = (size_t)problem->holds.candidates * problem->holds.candidates;
    for (size_t cell = 0; cell < cells; cell++)
        worst = MAX(problem->loss.matrix[cell], worst);
    return worst;
}

Link question_favourite(const Question *question) {
    const double *mass = question->mass;
    Link directed = mass[LINK_BACKWARD] > mass[LINK_FORWARD] ? LINK_BACKWARD : LINK_FORWARD;
    return mass[directed] > mass[LINK_ABSENT] ? directed : LINK_ABSENT;
}

double question_doubt(const Question *question) {
    Link favourite = question_favourite(question);
    return question->mass[(favourite + 1) % ANSWER_COUNT] +
           question->mass[(favourite + 2) % ANSWER_COUNT];
}

/* The contrast of two links is the squared Hellinger distance between their answers. */
static void tabulate_answers(Focus *focus) {
    for (Finding answer = 0; answer <= FINDING_BACKWARD; answer++) {
        double *row = focus->likelihood[answer];
        for (Link link = 0; link <= LINK_BACKWARD; link++)
            row[link] = finding_likelihood(answer, link, focus->problem->reliability);
        for (int other = 0; other < ANSWER_COUNT; other++) {
            double gap = sqrt(row[(other + 1) % 3]) - sqrt(row[(other + 2) % 3]);
            focus->contrast[other] += gap * gap / 2;
        }
    }
}

static Status keep_possible(Task *task, const double *belief, Focus *focus) {
    const Holds *all = &focus->problem->holds;
    uint32_t *members, count = 0;
    double *weights;
    ALLOC_RAW(task, members, all->candidates);
    ALLOC_RAW(task, weights, all->candidates);
    for (uint32_t i = 0; i < all->candidates; i++) {
        members[count] = i;
        weights[count] = belief[i];
        count += belief[i] > 0;
    }
    focus->belief = (Weighted){members, weights, count};
    focus->holds = *all;
    if (count == all->candidates)
        return STATUS_OK;

    uint8_t *links;
    ALLOC_RAW(task, links, (size_t)count * all->pairs);
    focus->holds = (Holds){count, all->pairs, links};
    for (uint32_t pair = 0; pair < all->pairs; pair++) {
        const uint8_t *held = holds_of_pair(all, pair);
        for (uint32_t i = 0; i < count; i++)
            *links++ = held[members[i]];
    }
    return STATUS_OK;
}

static Status list_questions(Task *task, const Situation *situation, Focus *focus) {
    bool ranked = focus->problem->order == ORDER_RANKED;
    ALLOC_RAW(task, focus->questions, focus->holds.pairs);
    for (uint32_t place = 0; place < focus->holds.pairs; place++) {
        uint32_t pair = ranked && situation->ranking ? situation->ranking[place] : place;
        if (!situation->open[pair])
            continue;
        Question question = {pair, situation->open[pair], focus->problem->costs[pair]};
        const uint8_t *links = holds_of_pair(&focus->holds, pair);
        for (uint32_t i = 0; i < focus->belief.count; i++)
            for (int link = 0; link < ANSWER_COUNT; link++)
                question.mass[link] += weight_if(links[i], link, focus->belief.weights[i]);
        if (ranked || question_doubt(&question) > 0) {
            focus->questions[focus->question_count++] = question;
            focus->open += question.open;
        }
    }
    return STATUS_OK;
}

static double unavoidable_loss(const Focus *focus) {
    const PolicyProblem *problem = focus->problem;
    if (problem->loss.kind != LOSS_MATRIX)
        return 0;
    size_t count = problem->holds.candidates;
    double sum = 0;
    for (uint32_t i = 0; i < focus->belief.count; i++) {
        const double *row = problem->loss.matrix + focus->belief.members[i] * count;
        double least = row[0];
        for (size_t j = 1; j < count; j++)
            least = MIN(row[j], least);
        sum += focus->belief.weights[i] * least;
    }
    return sum;
}

Status focus_make(Task *task, const PolicyProblem *problem, const Situation *situation,
                  Focus *focus) {
    double *losses;
    ALLOC_RAW(task, losses, problem->holds.candidates);
    *focus = (Focus){.problem = problem, .losses = losses, .worst = problem_worst_loss(problem)};
    tabulate_answers(focus);
    TRY(keep_possible(task, situation->belief, focus));
    focus->stop = loss_least(&problem->loss, &problem->holds, focus->belief, losses);
    focus->unavoidable = unavoidable_loss(focus);
    return list_questions(task, situation, focus);
}
