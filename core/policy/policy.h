/* Whether to ask about another pair, and which: the plan of least expected cost, where the cost is
 * the price of the questions plus the loss of the final decision. */
#pragma once

#include "core/base/text.h"
#include "core/policy/decision.h"

enum {
    POLICY_MAX_CANDIDATES = 4096,
    POLICY_MAX_PAIRS = 200,
    POLICY_MAX_SOURCES = 16,
    POLICY_MAX_PREPARED = 128,

    /* Raised by any change to the advice or its packing, so that stored plans are not reused. */
    POLICY_REVISION = 1,
};

typedef enum {
    ORDER_BEST,   /* any open question may come next */
    ORDER_RANKED, /* only the first open one of the ranking */
} QuestionOrder;

/* "best" and "ranked", by QuestionOrder. */
extern const char *const order_names[ORDER_RANKED + 1];

/* What neither a row nor an answer changes. It has no names, so sets of one shape share it. */
typedef struct {
    Holds holds;
    Loss loss;
    const double *costs; /* of one question, by pair; finite and not negative */
    double reliability;  /* 0.5 to 1 */
    uint32_t sources;    /* how many independent answers a pair can get; at least 1 */
    QuestionOrder order;
} PolicyProblem;

/* Where a session stands. */
typedef struct {
    const double *belief;    /* by candidate; sums to 1 */
    const uint8_t *open;     /* by pair: the answers still to be had, at most `sources` */
    const uint32_t *ranking; /* for ORDER_RANKED: every pair, first to ask first; NULL: by number */
} Situation;

typedef enum {
    ACTION_ASK,
    ACTION_SETTLED,            /* stop: no answer could lower the loss */
    ACTION_NOT_WORTH_THE_COST, /* stop: answers might, by less than they cost */
    ACTION_NO_QUESTIONS_LEFT,  /* stop: loss remains, and nothing is open */
} Action;

/* "ask", or the reason to stop, by Action. */
extern const char *const action_names[ACTION_NO_QUESTIONS_LEFT + 1];

typedef struct {
    Action action;
    uint32_t pair;             /* to ask about */
    double expected_cost;      /* of a real plan that starts with the action */
    double cost_margin;        /* where that was sampled: the two standard errors added to it */
    double lower_bound;        /* no plan costs less */
    double expected_questions; /* that the plan asks, this one included */
    bool exact;                /* the plan is proven optimal */
} Advice;

typedef struct {
    uint32_t pair;
    double expected_cost; /* of a real plan that asks this first, whatever the order */
    double worth;         /* the loss of stopping now, less expected_cost: above 0 it pays */
} QuestionWorth;
typedef LIST(QuestionWorth) QuestionWorths;

/* Owns its memory and a copy of its problem. Any number of threads may consult it at once. */
typedef struct Policy Policy;

/* Refuses a problem past the limits above, naming the limit. O(1). */
Status policy_check(Task *task, const PolicyProblem *problem);

/* Checks and copies the problem. O(M K). */
Status policy_new(Task *task, const PolicyProblem *problem, Policy **policy);
void policy_free(Policy *policy);

/* What to do next: a function of the problem and the situation alone, in a bounded amount of
 * work. A situation met lately is answered from memory in O(M + K). */
Status policy_advise(Task *task, Policy *policy, const Situation *situation, Advice *advice);

/* Every open pair, the worthiest first. Slower than policy_advise, unless it was last asked about
 * the same situation. */
Status policy_worths(Task *task, Policy *policy, const Situation *situation,
                     QuestionWorths *worths);

/* Solves ahead of time the `count` likeliest situations that following the advice from `start`
 * leads to, `start` included, and keeps them for as long as there is room. */
Status policy_prepare(Task *task, Policy *policy, const Situation *start, uint32_t count);

/* How many situations are kept so. */
uint32_t policy_prepared(Policy *policy);

/* The prepared situations as bytes for storage, and back into a policy of the same problem. */
Status policy_pack(Task *task, Policy *policy, Text *packed);
void policy_unpack(Policy *policy, Bytes packed);

/* The memory that a policy holds, which does not change. */
size_t policy_size(const Policy *policy);
