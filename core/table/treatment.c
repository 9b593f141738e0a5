#include "core/table/treatment.h"

#include "core/base/interner.h"
#include "core/table/number.h"
#include "core/table/spelling.h"
#include "core/table/view.h"

const char *const role_names[] = {"auto",   "learn", "category", "number",
                                  "ignore", "key",   "weight",   "interventions"};
const char *const case_names[] = {"auto", "fold", "keep"};
const char *const reason_names[] = {"", "identifier", "timestamp", "text"};

uint32_t words_find(Words words, Bytes word) {
    uint32_t at = 0;
    while (at < words.count && !bytes_equal(bytes_of(words.items[at]), word))
        at++;
    return at;
}

Declaration declaration_default(void) {
    static const char *const missing[] = {"NA",   "N/A", "n/a", "#N/A", "NaN", "nan",   "NULL",
                                          "null", "?",   "\\N", "<NA>", "NaT", "#NULL!"};
    return (Declaration){.missing = WORDS_OF(missing)};
}

Treatment treatment_for(const Treatment *usual, const char *name) {
    Treatment treatment = {usual->declared};
    if (!*name)
        treatment.declared.role = ROLE_IGNORE;
    return treatment;
}

static Status check_states(Task *task, const Declaration *declared) {
    if (declared->states.count > VIEW_MAX_STATES)
        return FAIL(task, LIMIT, "A variable may have at most %d states.", VIEW_MAX_STATES);
    Interner keys = {0};
    for (uint32_t i = 0; i < declared->states.count; i++) {
        Bytes key, state = bytes_of(declared->states.items[i]);
        uint32_t first;
        if (state.size == 0)
            return FAIL(task, INVALID, "A state cannot be empty: an empty cell is missing.");
        if (declared->cuts.count && number_read(state, &(double){0}))
            return FAIL(task, INVALID,
                        "A bin cannot be named %s, since that would be read as a raw number.",
                        state.data);
        TRY(spelling_key(task, state, declared->letter_case == CASE_FOLD, &key));
        TRY(interner_add(task, &keys, key, &first));
        if (first != i)
            return FAIL(task, INVALID, "The states \"%s\" and \"%s\" are the same. Give it once.",
                        declared->states.items[first], state.data);
    }
    return STATUS_OK;
}

static Status check_cuts(Task *task, const Declaration *declared) {
    const Cuts *cuts = &declared->cuts;
    if (cuts->count >= VIEW_MAX_STATES || declared->bins > VIEW_MAX_STATES)
        return FAIL(task, LIMIT, "A variable may have at most %d bins.", VIEW_MAX_STATES);
    for (uint32_t i = 1; i < cuts->count; i++)
        if (cuts->items[i] <= cuts->items[i - 1])
            return FAIL(task, INVALID, "The cuts must rise, but %g follows %g.", cuts->items[i],
                        cuts->items[i - 1]);
    if (declared->bins && (cuts->count || declared->states.count))
        return FAIL(task, INVALID, "Give bins without cuts or states.");
    if (cuts->count && declared->states.count && declared->states.count != cuts->count + 1)
        return FAIL(task, INVALID, "Beside %u cuts, states name the bins, so there must be %u.",
                    cuts->count, cuts->count + 1);
    return STATUS_OK;
}

static Status imply_role(Task *task, Declaration *declared) {
    bool binned = declared->cuts.count || declared->bins;
    if (!binned && !declared->states.count)
        return STATUS_OK;
    Role implied = binned ? ROLE_NUMBER : ROLE_CATEGORY;
    if (declared->role == ROLE_AUTO || declared->role == ROLE_LEARN)
        declared->role = implied;
    if (declared->role != implied && declared->role != ROLE_IGNORE)
        return FAIL(task, INVALID, "The role \"%s\" cannot have %s.", role_names[declared->role],
                    binned ? "cuts or bins" : "states");
    return STATUS_OK;
}

static Status complete(Task *task, Declaration *declared) {
    TRY(check_states(task, declared));
    TRY(check_cuts(task, declared));
    return imply_role(task, declared);
}

Status declaration_complete(Task *task, const char *name, Declaration *declared) {
    Status status = complete(task, declared);
    if (status != STATUS_OK)
        error_prefix(task->error, "Variable \"%s\": ", name);
    return status;
}

/* -999 as a word also covers -999.0. */
static bool means_missing(Words missing, Bytes text) {
    Number word, number;
    for (uint32_t i = 0; i < missing.count; i++) {
        char first = missing.items[i][0];
        if (first == text.data[0] && bytes_equal(bytes_of(missing.items[i]), text))
            return true;
        if (first >= '+' && first <= '9' && number_parse(bytes_of(missing.items[i]), &word) &&
            number_parse(text, &number) && strcmp(word.text, number.text) == 0)
            return true;
    }
    return false;
}

Bytes declaration_look_up(const Declaration *declared, Bytes spelling) {
    for (uint32_t i = 0; i < declared->aliases.count; i += 2) {
        if (bytes_equal(bytes_of(declared->aliases.items[i]), spelling)) {
            spelling = bytes_of(declared->aliases.items[i + 1]);
            break;
        }
    }
    if (spelling.size && means_missing(declared->missing, spelling) &&
        words_find(declared->states, spelling) == declared->states.count)
        return bytes_of("");
    return spelling;
}

Status cuts_copy(Task *task, Cuts cuts, Cuts *copy) {
    double *items;
    ALLOC_RAW(task, items, cuts.count);
    for (uint32_t i = 0; i < cuts.count; i++)
        items[i] = cuts.items[i];
    *copy = (Cuts){items, cuts.count};
    return STATUS_OK;
}

bool cuts_equal(Cuts a, Cuts b) {
    uint32_t same = 0;
    while (same < a.count && same < b.count && a.items[same] == b.items[same])
        same++;
    return same == a.count && same == b.count;
}

static uint64_t find_spared(const Declaration *declared) {
    uint64_t initials = 0;
    for (uint32_t i = 0; i < declared->aliases.count; i += 2)
        initials |= UINT64_C(1) << (uint8_t)*declared->aliases.items[i] % 64;
    for (uint32_t i = 0; i < declared->missing.count; i++) {
        if (number_read(bytes_of(declared->missing.items[i]), &(double){0}))
            return 0;
        initials |= UINT64_C(1) << (uint8_t)*declared->missing.items[i] % 64;
    }
    return ~initials;
}

Status treatment_copy(Task *task, const Treatment *treatment, Treatment *copy) {
    *copy = *treatment;
    Declaration *declared = &copy->declared;
    declared->spared = find_spared(declared);
    TRY(names_copy(task, declared->states, &declared->states));
    TRY(names_copy(task, declared->missing, &declared->missing));
    TRY(names_copy(task, declared->aliases, &declared->aliases));
    TRY(cuts_copy(task, declared->cuts, &declared->cuts));
    return cuts_copy(task, copy->ruling.cuts, &copy->ruling.cuts);
}
