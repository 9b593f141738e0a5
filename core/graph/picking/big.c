#include "core/graph/picking/big.h"

#include <string.h>

Status effort_spend(Task *task, Effort *effort, uint64_t steps) {
    effort->steps += steps;
    if (effort->steps > EFFORT_LIMIT)
        return FAIL(task, LIMIT,
                    "Counting or sampling this pog's DAGs passes the work limit of 2^30 steps: its "
                    "undirected parts are too dense, or hold too many directed edges. Direct more "
                    "edges, or pass the pog of the whole class.");
    return task_poll(task);
}

/* For reading only: libtommath did not allocate these digits. */
static mp_int view_of(Big big) {
    return (mp_int){big.used, big.used, MP_ZPOS, (mp_digit *)big.digits};
}

Big big_one(void) {
    static const mp_digit one = 1;
    return (Big){&one, 1};
}

Status big_copy(Task *task, Big big, Big *copy) {
    mp_digit *digits;
    ALLOC_RAW(task, digits, (size_t)big.used);
    if (big.used)
        memcpy(digits, big.digits, (size_t)big.used * sizeof *digits);
    *copy = (Big){digits, big.used};
    return STATUS_OK;
}

/* Moves a result into the arena. libtommath fails here only for want of memory. */
static Status keep(Task *task, mp_err error, mp_int *result, Big *big) {
    Status status = big_copy(task, (Big){result->dp, result->used}, big);
    mp_clear(result);
    NEED(task, error == MP_OKAY);
    return status;
}

Status big_of(Task *task, uint32_t value, Big *big) {
    mp_int result = {0};
    return keep(task, mp_init_u32(&result, value), &result, big);
}

typedef mp_err Operation(const mp_int *a, const mp_int *b, mp_int *result);

static Status apply(Task *task, Effort *effort, Operation *operation, Big *a, Big b, int passes) {
    TRY(effort_spend(task, effort,
                     100 + 32 * (uint64_t)(a->used + b.used) +
                         (uint64_t)passes * (uint64_t)b.used));
    mp_int left = view_of(*a), right = view_of(b), result = {0};
    mp_err error = mp_init_size(&result, a->used + b.used + 1);
    return keep(task, error == MP_OKAY ? operation(&left, &right, &result) : error, &result, a);
}

static bool is_one(Big big) {
    return big.used == 1 && big.digits[0] == 1;
}

Status big_add(Task *task, Effort *effort, Big *a, Big b) {
    if (a->used && b.used)
        return apply(task, effort, mp_add, a, b, 1);
    *a = a->used ? *a : b;
    return STATUS_OK;
}

Status big_subtract(Task *task, Effort *effort, Big *a, Big b) {
    return b.used ? apply(task, effort, mp_sub, a, b, 1) : STATUS_OK;
}

Status big_multiply(Task *task, Effort *effort, Big *a, Big b) {
    if (!a->used || is_one(b))
        return STATUS_OK;
    if (b.used && !is_one(*a))
        return apply(task, effort, mp_mul, a, b, a->used);
    *a = b;
    return STATUS_OK;
}

static mp_err quotient(const mp_int *a, const mp_int *b, mp_int *result) {
    return mp_div(a, b, result, NULL);
}

Status big_divide(Task *task, Effort *effort, Big *a, Big b) {
    return is_one(b) ? STATUS_OK : apply(task, effort, quotient, a, b, 8 * a->used);
}

Status big_decimal(Task *task, Big big, const char **decimal) {
    mp_int view = view_of(big);
    size_t room = (size_t)mp_count_bits(&view) / 3 + 2;
    char *text;
    ALLOC_RAW(task, text, room);
    *decimal = text;
    NEED(task, mp_to_radix(&view, text, room, NULL, 10) == MP_OKAY);
    return STATUS_OK;
}

uint64_t big_saturated(Big big) {
    mp_int view = view_of(big);
    return mp_count_bits(&view) > 64 ? UINT64_MAX : mp_get_mag_u64(&view);
}

static bool is_less(Big a, Big b) {
    mp_int left = view_of(a), right = view_of(b);
    return mp_cmp_mag(&left, &right) == MP_LT;
}

/* Uniform below `bound`, by drawing as many bits as it has until they fall short of it. */
static Big draw_below(Big bound, mp_digit *digits, Random *random) {
    int top = bound.used - 1, spare = __builtin_clzll(bound.digits[top]);
    for (;;) {
        for (int i = 0; i < top; i++)
            digits[i] = (mp_digit)random_next(random) & MP_MASK;
        digits[top] = (mp_digit)(random_next(random) >> spare);
        Big drawn = {digits, bound.used};
        while (drawn.used && !digits[drawn.used - 1])
            drawn.used--;
        if (is_less(drawn, bound))
            return drawn;
    }
}

Status big_draw(Task *task, const Big *totals, size_t count, Random *random, size_t *index) {
    *index = 0;
    if (count == 1)
        return STATUS_OK;
    mp_digit *digits;
    ALLOC_RAW(task, digits, (size_t)totals[count - 1].used);
    Big drawn = draw_below(totals[count - 1], digits, random);
    for (size_t high = count - 1; *index < high;) {
        size_t middle = (*index + high) / 2;
        if (is_less(drawn, totals[middle]))
            high = middle;
        else
            *index = middle + 1;
    }
    return STATUS_OK;
}
