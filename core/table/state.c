#include "core/table/state.h"

#include "core/table/number.h"
#include "core/table/spelling.h"

uint32_t cuts_find_bin(const double *cuts, size_t count, double value) {
    uint32_t bin = 0;
    for (size_t i = 0; i < count; i++)
        bin += cuts[i] <= value;
    return bin;
}

static bool find_label(const Variable *variable, Bytes text, uint32_t *state) {
    *state = words_find((Words){variable->states, variable->state_count}, text);
    return *state < variable->state_count;
}

static Status count_alike(Task *task, const Variable *variable, Bytes text, bool fold,
                          uint32_t *state, uint32_t *count) {
    Bytes wanted, key;
    TRY(spelling_key(task, text, fold, &wanted));
    *count = 0;
    for (uint32_t other = 0; other < variable->state_count; other++) {
        TRY(spelling_key(task, bytes_of(variable->states[other]), fold, &key));
        if (bytes_equal(key, wanted)) {
            *state = other;
            ++*count;
        }
    }
    return STATUS_OK;
}

static Status refuse(Task *task, const Variable *variable, const char *name, Bytes text) {
    Text known = {0};
    for (uint32_t state = 0; state < variable->state_count; state++)
        TRY(text_printf(task, &known, "%s\"%s\"", state ? ", " : "", variable->states[state]));
    return FAIL(task, INVALID, "\"%s\" has no state \"%.*s\". %s %s.", name, SHOWN(text),
                variable->cuts ? "Give a number, or one of" : "Its states are",
                known.count ? known.items : "none");
}

Status variable_match_state(Task *task, const Variable *variable, const char *name, Bytes text,
                            CaseRule rule, uint32_t *state) {
    double number;
    if (variable->cuts &&
        (number_read(text, &number) || number_read(spelling_trim(text), &number))) {
        *state = cuts_find_bin(variable->cuts, variable->state_count - 1, number);
        return STATUS_OK;
    }
    Bytes trimmed = spelling_trim(text);
    if (find_label(variable, text, state) || find_label(variable, trimmed, state))
        return STATUS_OK;
    uint32_t count;
    ArenaMark mark = arena_mark(task->arena);
    TRY(count_alike(task, variable, trimmed, false, state, &count));
    if (count != 1 && (rule == CASE_FOLD || (rule == CASE_AUTO && spelling_is_word(trimmed))))
        TRY(count_alike(task, variable, trimmed, true, state, &count));
    arena_rewind(task->arena, mark);
    return count == 1 ? STATUS_OK : refuse(task, variable, name, text);
}

Status variable_find_state(Task *task, const Variable *variable, const char *name, Bytes text,
                           uint32_t *state) {
    return variable_match_state(task, variable, name, text, CASE_FOLD, state);
}
