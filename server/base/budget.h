/* The working memory of all calls together. An account pays for the arena blocks that its thread
 * takes, and its parallel loops with it. A block that does not fit is refused like any failed
 * allocation, so the call unwinds, lets go of its locks, and can then wait with empty hands and
 * start again. Nobody waits while holding memory, and no call learns what the others hold. */
#pragma once

#include <pthread.h>
#include <sys/queue.h>

#include "core/base/task.h"

typedef struct {
    pthread_mutex_t mutex;
    pthread_cond_t repaid;
    size_t limit, lent;
    LIST_HEAD(, Account) line; /* the patient that owe or wait, the latest first */
} Budget;

/* `memory_limit` as in a Task. */
void budget_init(Budget *budget, size_t memory_limit);
size_t budget_lent(Budget *budget);

/* It must not move while it is open. */
typedef struct Account {
    ArenaMeter meter;
    ArenaMeter *outer;
    Budget *budget;
    size_t refused; /* the most that it has asked for in vain, or 0 */
    /* Whether the work can no longer be undone. It is then counted, but never refused. */
    bool (*insists)(const void *context);
    const void *context;
    /* Set by its owner, if the work can wait and start again. It then leaves room for all who began
     * to wait before it came, so a stream of small calls cannot keep a large one waiting. */
    bool patient;

    /* Under the budget's mutex. */
    LIST_ENTRY(Account) place;
    bool in_line;
    size_t awaited;
} Account;

/* Accounts nest, on one thread. Memory that outlives one is no longer counted. Without `insists`,
 * it always does. */
void account_open(Account *account, Budget *budget, bool (*insists)(const void *context),
                  const void *context);
void account_close(Account *account);

/* From now on it is never refused. */
static inline void account_insist(Account *account) {
    account->insists = NULL;
}

static inline bool account_never_fits(const Account *account) {
    return account->refused > account->budget->limit;
}

/* Why it was refused: STATUS_LIMIT if the work can never fit, else STATUS_BUSY. */
Status account_explain(Task *task, const Account *account);

/* After a refusal, and once the work's memory is freed: waits until there is ample room for it, and
 * sets that aside. Fails if the work can never fit, or the task is stopped. */
Status account_await_room(Task *task, Account *account);
