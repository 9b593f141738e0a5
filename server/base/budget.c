#include "server/base/budget.h"

#include <sys/param.h>

#include "server/base/clock.h"
#include "server/base/limits.h"
#include "server/base/scoped.h"

#define POLL_SECONDS 0.02

static _Atomic uint64_t last_id;

void budget_init(Budget *budget, size_t memory_limit) {
    *budget = (Budget){PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER,
                       memory_limit ? MAX(memory_limit, LIMIT_WORK_LEAST) : SIZE_MAX / 2};
}

size_t budget_lent(Budget *budget) {
    SCOPED_LOCK(&budget->mutex);
    return budget->lent;
}

/* The next five run under the budget's mutex. */
static size_t debt_of(const Account *account) {
    return atomic_load(&account->meter.granted) - LIMIT_WORK_UNCOUNTED;
}

static void join_line(Account *account) {
    if (!account->in_line)
        LIST_INSERT_HEAD(&account->budget->line, account, place);
    account->in_line = true;
}

static void leave_line(Account *account) {
    if (account->in_line)
        LIST_REMOVE(account, place);
    account->in_line = false;
}

/* One that waits must fit beside all who came later, so it starts when the earlier ones have ended.
 */
static bool has_room(const Account *account, size_t debt) {
    const Budget *budget = account->budget;
    size_t later = 0;
    bool is_earlier = false;
    for (const Account *other = LIST_FIRST(&budget->line); other; other = LIST_NEXT(other, place)) {
        if (is_earlier && other->awaited && other->awaited + later > budget->limit)
            return false;
        later += other == account ? debt : debt_of(other);
        is_earlier |= other == account;
    }
    return budget->lent - debt_of(account) + debt <= budget->limit;
}

static void set_debt(Account *account, size_t debt) {
    if (debt < debt_of(account))
        pthread_cond_broadcast(&account->budget->repaid);
    account->budget->lent += debt - debt_of(account);
    atomic_store(&account->meter.granted, LIMIT_WORK_UNCOUNTED + debt);
}

/* An account owes the most that it has held, so a loop that takes and frees asks only once. */
static bool extend(ArenaMeter *meter, size_t held) {
    Account *account = (Account *)meter;
    SCOPED_LOCK(&account->budget->mutex);
    size_t debt = MAX(held - LIMIT_WORK_UNCOUNTED, debt_of(account));
    bool insists = !account->insists || account->insists(account->context);
    if (account->patient)
        join_line(account);
    if (!insists && !has_room(account, debt)) {
        account->refused = MAX(account->refused, debt);
        return false;
    }
    set_debt(account, debt);
    return true;
}

void account_open(Account *account, Budget *budget, bool (*insists)(const void *context),
                  const void *context) {
    *account = (Account){{++last_id, extend, .granted = LIMIT_WORK_UNCOUNTED},
                         .budget = budget,
                         .insists = insists,
                         .context = context};
    account->outer = arena_meter_swap(&account->meter);
}

void account_close(Account *account) {
    arena_meter_swap(account->outer);
    if (debt_of(account) == 0 && !account->in_line)
        return;
    SCOPED_LOCK(&account->budget->mutex);
    leave_line(account);
    set_debt(account, 0);
}

Status account_explain(Task *task, const Account *account) {
    size_t limit = account->budget->limit;
    if (account_never_fits(account))
        return FAIL(task, LIMIT,
                    "The work needs more than the memory limit of %zu MiB. Ask for less, or raise "
                    "--memory.",
                    limit / MEBIBYTE);
    return FAIL(task, BUSY,
                "The calls in progress fill the memory limit of %zu MiB. Try again later.",
                limit / MEBIBYTE);
}

Status account_await_room(Task *task, Account *account) {
    Budget *budget = account->budget;
    if (account_never_fits(account))
        return account_explain(task, account);
    /* The work had not finished growing. With this much more, it starts again only a few times. */
    size_t debt = MIN(2 * account->refused, (account->refused + budget->limit + 1) / 2);
    account->refused = 0;
    account->meter.id = ++last_id; /* what the attempt left behind is no longer its own */
    account->meter.held = 0;
    SCOPED_LOCK(&budget->mutex);
    set_debt(account, 0);
    leave_line(account);
    join_line(account);
    account->awaited = debt;
    Status status = STATUS_OK;
    while (debt && !has_room(account, debt) && (status = task_poll(task)) == STATUS_OK)
        condition_await(&budget->repaid, &budget->mutex, POLL_SECONDS);
    account->awaited = 0;
    set_debt(account, status == STATUS_OK ? debt : 0);
    return status;
}
