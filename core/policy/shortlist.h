/* The questions that an exact search has room for. */
#pragma once

#include "core/policy/focus.h"

enum {
    SHORTLIST_MAX_TOPICS = 12,
    EXACT_QUESTIONS = 7,                     /* so many open questions are always solved exactly, */
    EXACT_STATES = 1 << 2 * EXACT_QUESTIONS, /* in at most so many states */
};

/* Questions that are interchangeable: one pair's sources, and pairs of one cost that split the
 * possible candidates alike. Only the number of each answer matters, so n of them make
 * (n + 3 choose 3) states, not 4^n. */
typedef struct {
    const Question *question; /* the first of them */
    uint32_t depth;           /* how many */
} Topic;

static inline size_t topic_states(size_t depth) {
    return (depth + 1) * (depth + 2) * (depth + 3) / 6;
}

typedef struct {
    Topic topics[SHORTLIST_MAX_TOPICS]; /* in the ranking's order, or the most promising first */
    uint32_t count;
    size_t states; /* the product of the topics' */
    bool whole;    /* only questions too nearly settled to be worth anything are left out */
    double slack;  /* the best plan of all costs at most this much less than the best of these */
} Shortlist;

/* Chooses questions that make at most `room` states. O(M K). */
Status shortlist_make(Task *task, const Focus *focus, size_t room, Shortlist *shortlist);
