#include "core/policy/shortlist.h"

#include <sys/param.h>

/* A second answer on a topic is worth about this much of the first. */
#define REPEAT_DISCOUNT 0.3

/* Interchangeable questions, while the list is being chosen. */
typedef struct {
    Topic topic;
    uint32_t open;
    double promise; /* of taking one more */
} Group;

/* Whether asking could gain a thousandth of the price at most. Seven questions or fewer are solved
 * exactly, so there the gain must be below rounding. */
static bool is_negligible(const Focus *focus, const Question *question) {
    double most = question_doubt(question) * focus->worst;
    return most <= (focus->open > EXACT_QUESTIONS ? 1e-3 * question->cost : COST_TIE / 8);
}

/* Swapping the ends of a pair changes nothing, so either orientation may match. */
static bool split_alike(const Focus *focus, const Question *a, const Question *b) {
    if (a->cost != b->cost || a->mass[LINK_ABSENT] != b->mass[LINK_ABSENT])
        return false;
    const uint8_t *first = holds_of_pair(&focus->holds, a->pair);
    const uint8_t *second = holds_of_pair(&focus->holds, b->pair);
    bool same = true, mirrored = true;
    for (uint32_t i = 0; i < focus->holds.candidates && (same || mirrored); i++) {
        same &= first[i] == second[i];
        mirrored &= first[i] == finding_reversed(second[i]);
    }
    return same || mirrored;
}

/* What knowing the pair's link would save. */
static Status value_of_knowing(Task *task, const Focus *focus, const Question *question,
                               double *value) {
    const PolicyProblem *problem = focus->problem;
    const uint8_t *links = holds_of_pair(&focus->holds, question->pair);
    ArenaMark mark = arena_mark(task->arena);
    uint32_t *members;
    double *weights, *losses;
    ALLOC_RAW(task, members, focus->belief.count);
    ALLOC_RAW(task, weights, focus->belief.count);
    ALLOC_RAW(task, losses, problem->holds.candidates);
    *value = focus->stop;
    for (int link = 0; link < ANSWER_COUNT; link++) {
        Weighted part = {members, weights, 0};
        for (uint32_t i = 0; i < focus->belief.count; i++) {
            members[part.count] = focus->belief.members[i];
            weights[part.count] = focus->belief.weights[i];
            part.count += links[i] == link;
        }
        *value -= loss_least(&problem->loss, &problem->holds, part, losses);
    }
    arena_rewind(task->arena, mark);
    return STATUS_OK;
}

/* A matrix may care for some differences only, which information alone would not notice. */
static Status question_promise(Task *task, const Focus *focus, const Question *question,
                               double *promise) {
    double value = 0;
    if (focus->problem->loss.kind == LOSS_MATRIX && focus->open > EXACT_QUESTIONS)
        TRY(value_of_knowing(task, focus, question, &value));
    double gain = focus_gain(focus, question->mass) * (focus->stop - focus->unavoidable);
    *promise = (gain + value) / focus_price(focus, question->cost);
    return STATUS_OK;
}

static Status group_questions(Task *task, const Focus *focus, Group *groups, uint32_t *count,
                              uint32_t *group_of) {
    for (uint32_t q = 0; q < focus->question_count; q++) {
        const Question *question = &focus->questions[q];
        if (is_negligible(focus, question))
            continue;
        uint32_t g = 0;
        while (g < *count && !split_alike(focus, groups[g].topic.question, question))
            g++;
        if (g == *count) {
            groups[(*count)++] = (Group){.topic.question = question};
            TRY(question_promise(task, focus, question, &groups[g].promise));
        }
        groups[g].open += question->open;
        group_of[q] = g;
    }
    return STATUS_OK;
}

static size_t states_with_one_more(size_t states, uint32_t depth) {
    return states / topic_states(depth) * topic_states(depth + 1);
}

static Group *most_promising(Group *groups, uint32_t count, size_t states, size_t room) {
    Group *best = NULL;
    for (Group *group = groups; group < groups + count; group++) {
        uint32_t depth = group->topic.depth;
        if (depth < group->open && states_with_one_more(states, depth) <= room &&
            (!best || group->promise > best->promise))
            best = group;
    }
    return best;
}

static Status choose_freely(Task *task, const Focus *focus, size_t room, Shortlist *list,
                            bool *taken) {
    Group *groups, *group;
    uint32_t *group_of, count = 0, chosen[SHORTLIST_MAX_TOPICS] = {0};
    ALLOC_RAW(task, groups, focus->question_count);
    ALLOC(task, group_of, focus->question_count);
    TRY(group_questions(task, focus, groups, &count, group_of));
    while ((group = most_promising(groups, count, list->states, room))) {
        if (!group->topic.depth)
            chosen[list->count++] = (uint32_t)(group - groups);
        list->states = states_with_one_more(list->states, group->topic.depth++);
        group->promise *= REPEAT_DISCOUNT;
    }
    for (uint32_t t = 0; t < list->count; t++)
        list->topics[t] = groups[chosen[t]].topic;
    for (uint32_t q = 0; q < focus->question_count; q++)
        taken[q] = !is_negligible(focus, &focus->questions[q]) &&
                   groups[group_of[q]].topic.depth == groups[group_of[q]].open;
    return STATUS_OK;
}

/* The head of the ranking, less any tail that could gain nothing. */
static void choose_ranked(const Focus *focus, size_t room, Shortlist *list, bool *taken) {
    uint32_t end = focus->question_count;
    while (end && is_negligible(focus, &focus->questions[end - 1]))
        end--;
    for (uint32_t q = 0; q < end && (!q || taken[q - 1]); q++) {
        Topic topic = {&focus->questions[q], 0};
        while (topic.depth < topic.question->open &&
               states_with_one_more(list->states, topic.depth) <= room)
            list->states = states_with_one_more(list->states, topic.depth++);
        if (topic.depth)
            list->topics[list->count++] = topic;
        taken[q] = topic.depth == topic.question->open;
    }
}

/* Without the candidates that dissent on a question left out, such questions would be useless. So
 * asking them gains at most what the dissenters can cost a plan. */
static Status measure_slack(Task *task, const Focus *focus, const bool *taken, Shortlist *list) {
    uint8_t *dissents;
    uint32_t count = focus->belief.count;
    ALLOC(task, dissents, count);
    for (uint32_t q = 0; q < focus->question_count; q++) {
        if (taken[q])
            continue;
        const Question *question = &focus->questions[q];
        const uint8_t *links = holds_of_pair(&focus->holds, question->pair);
        uint8_t favourite = (uint8_t)question_favourite(question);
        for (uint32_t i = 0; i < count; i++)
            dissents[i] |= links[i] != favourite;
        list->whole &= is_negligible(focus, question);
    }
    double dearest = focus->worst;
    for (uint32_t t = 0; t < list->count; t++)
        dearest += list->topics[t].depth * list->topics[t].question->cost;
    for (uint32_t i = 0; i < count; i++)
        list->slack += dissents[i] * focus->belief.weights[i] * dearest;
    return STATUS_OK;
}

Status shortlist_make(Task *task, const Focus *focus, size_t room, Shortlist *shortlist) {
    bool *taken;
    ALLOC(task, taken, focus->question_count);
    *shortlist = (Shortlist){.states = 1, .whole = true};
    size_t most = (size_t)1 << 2 * SHORTLIST_MAX_TOPICS; /* each topic has four states or more */
    room = MIN(room, most);
    if (focus->problem->order == ORDER_RANKED)
        choose_ranked(focus, room, shortlist, taken);
    else
        TRY(choose_freely(task, focus, room, shortlist, taken));
    return measure_slack(task, focus, taken, shortlist);
}
