#include <sched.h>

#include "server/base/budget.h"
#include "server/base/limits.h"
#include "server/base/scoped.h"
#include "tests/support/harness.h"

static Budget budget;

static bool never(const void *context) {
    (void)context;
    return false;
}

/* Opens the account, and asks for this much beyond what is not counted. */
static bool borrow(Account *account, bool patient, size_t mebibytes) {
    account_open(account, &budget, never, NULL);
    account->patient = patient;
    return arena_meter_charge(LIMIT_WORK_UNCOUNTED + mebibytes * MEBIBYTE);
}

static bool could_borrow(bool patient, size_t mebibytes) {
    Account account;
    bool lent = borrow(&account, patient, mebibytes);
    account_close(&account);
    return lent;
}

/* Refused 80 of the 100, it waits for 90. */
static void *wait_for_room(void *granted) {
    Account account;
    if (!borrow(&account, true, 80) &&
        account_await_room(&(Task){.error = &(Error){{0}}}, &account) == STATUS_OK)
        *(size_t *)granted = account.meter.granted - LIMIT_WORK_UNCOUNTED;
    account_close(&account);
    return NULL;
}

static bool latest_waits(void) {
    SCOPED_LOCK(&budget.mutex);
    return LIST_FIRST(&budget.line)->awaited;
}

START_TEST(later_calls_leave_room_for_one_that_waits) {
    Account early;
    pthread_t waiter;
    size_t granted = 0;
    budget_init(&budget, 100 * MEBIBYTE);
    ck_assert(borrow(&early, true, 30));
    ck_assert(could_borrow(true, 70));
    pthread_create(&waiter, NULL, wait_for_room, &granted);
    while (!latest_waits())
        sched_yield();
    ck_assert(could_borrow(true, 10) && !could_borrow(true, 11));
    ck_assert(could_borrow(false, 70) && !could_borrow(false, 71)); /* it cannot wait */
    ck_assert(arena_meter_charge(70 * MEBIBYTE)); /* what was running may still grow */
    account_close(&early);
    pthread_join(waiter, NULL);
    ck_assert_uint_eq(granted, 90 * MEBIBYTE);
    ck_assert_uint_eq(budget_lent(&budget), 0);
}

void add_tests(TCase *tests) {
    tcase_add_test(tests, later_calls_leave_room_for_one_that_waits);
}
