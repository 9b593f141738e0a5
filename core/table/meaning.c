#include "core/table/meaning.h"

#include <stdlib.h>
#include <sys/param.h>

#include "core/base/interner.h"
#include "core/table/bins.h"
#include "core/table/number.h"
#include "core/table/spelling.h"
#include "core/table/state.h"

/* The spellings that are one value whatever the rule on case: 1 and 1.0, but not a and A. */
typedef struct {
    Bytes text, folded;
    bool is_number;
    double number;
    uint64_t weight;
    size_t spelling; /* the first of them */
    uint8_t state;
} Form;

typedef struct {
    const Declaration *declared;
    Census *census;
    Interner texts;
    LIST(Form) forms;
    uint32_t *form_of; /* by spelling, or INTERNER_ABSENT */
} Forms;

static Status add_form(Task *task, Forms *all, size_t spelling, Bytes value) {
    Form form = {.spelling = spelling};
    uint32_t *index = &all->form_of[spelling];
    TRY(spelling_key(task, value, false, &form.text));
    TRY(interner_add(task, &all->texts, form.text, index));
    if (*index == all->forms.count) {
        Number number = {0};
        form.is_number = number_parse(value, &number);
        form.number = number.value;
        TRY(spelling_key(task, value, true, &form.folded));
        PUSH(task, &all->forms, form);
    }
    all->forms.items[*index].weight += all->census->weights[spelling];
    return STATUS_OK;
}

static Status gather_forms(Task *task, Forms *all) {
    const Census *census = all->census;
    ALLOC_RAW(task, all->form_of, census->count);
    for (size_t i = 0; i < census->count; i++) {
        Bytes value = declaration_read(all->declared, census_spelling(census, i));
        all->form_of[i] = INTERNER_ABSENT;
        if (value.size && census->weights[i])
            TRY(add_form(task, all, i, value));
    }
    return STATUS_OK;
}

static int compare_forms(const void *left, const void *right) {
    const Form *a = *(const Form *const *)left, *b = *(const Form *const *)right;
    if (a->is_number != b->is_number)
        return a->is_number ? -1 : 1;
    if (a->number != b->number)
        return a->number < b->number ? -1 : 1;
    int order = strcmp(a->folded.data, b->folded.data);
    return order ? order : strcmp(a->text.data, b->text.data);
}

static Status check_folding(Task *task, const Forms *all, const Form *a, const Form *b) {
    if (all->declared->letter_case == CASE_FOLD ||
        (spelling_is_word(a->text) && spelling_is_word(b->text)))
        return STATUS_OK;
    all->census->culprit = MAX(a->spelling, b->spelling);
    return FAIL(task, INVALID,
                "The column \"%s\" holds \"%.*s\" and \"%.*s\", whose letter case may carry "
                "meaning. Say which with case=fold|keep: ?case=fold makes them one state, and "
                "?case=keep two. A stored dataset takes the same as \"case\" in a PATCH.",
                all->census->name, SHOWN(a->text), SHOWN(b->text));
}

static Status refuse_many(Task *task, const Census *census) {
    return FAIL(task, LIMIT,
                "The column \"%s\" would have more than the limit of %d states. Give it the role "
                "\"number\" or \"ignore\", or merge values with \"aliases\".",
                census->name, VIEW_MAX_STATES);
}

/* Forms that fold alike are neighbours in `sorted`. */
static Status number_states(Task *task, const Forms *all, Form **sorted, Meaning *meaning) {
    LIST(const char *) labels = {0};
    const Form *commonest = NULL;
    for (size_t i = 0; i < all->forms.count; i++) {
        Form *form = sorted[i];
        if (commonest && all->declared->letter_case != CASE_KEEP &&
            bytes_equal(form->folded, commonest->folded)) {
            TRY(check_folding(task, all, commonest, form));
            meaning->contested = true;
            commonest = form->weight >= commonest->weight ? form : commonest;
            labels.count--;
        } else if (labels.count == VIEW_MAX_STATES) {
            return refuse_many(task, all->census);
        } else {
            commonest = form;
        }
        form->state = (uint8_t)labels.count;
        PUSH(task, &labels, commonest->text.data);
    }
    meaning->variable = (Variable){(uint32_t)labels.count, labels.items};
    return STATUS_OK;
}

static Status discover(Task *task, const Declaration *declared, Census *census, Meaning *meaning) {
    Forms all = {declared, census};
    Form **sorted;
    TRY(gather_forms(task, &all));
    ALLOC(task, sorted, all.forms.count);
    for (size_t i = 0; i < all.forms.count; i++)
        sorted[i] = &all.forms.items[i];
    qsort(sorted, all.forms.count, sizeof *sorted, compare_forms);
    TRY(number_states(task, &all, sorted, meaning));
    for (size_t i = 0; i < census->count; i++)
        meaning->states[i] =
            all.form_of[i] < all.forms.count ? all.forms.items[all.form_of[i]].state : VIEW_MISSING;
    return STATUS_OK;
}

static Status fix_states(Task *task, const Treatment *treatment, Variable *variable) {
    static const double no_cuts[1];
    Words labels = treatment->declared.states;
    Cuts cuts = treatment->ruling.cuts;
    if (treatment->ruling.role == ROLE_NUMBER) {
        variable->cuts = cuts.count ? cuts.items : no_cuts;
        if (labels.count == 0)
            TRY(bins_label(task, cuts, &labels));
    }
    variable->states = labels.items;
    variable->state_count = labels.count;
    return STATUS_OK;
}

Status meaning_extend(Task *task, const Treatment *treatment, const Variable *variable,
                      const char *name, Bytes spelling, uint8_t *state) {
    Bytes value = declaration_read(&treatment->declared, spelling);
    uint32_t found = value.size ? 0 : VIEW_MISSING;
    if (value.size && role_is_learned(treatment->ruling.role))
        TRY(variable_match_state(task, variable, name, value, treatment->declared.letter_case,
                                 &found));
    *state = (uint8_t)found;
    return STATUS_OK;
}

Status meaning_find(Task *task, const Treatment *treatment, Census *census, Meaning *meaning) {
    *meaning = (Meaning){0};
    census->culprit = census->count;
    ALLOC_RAW(task, meaning->states, census->count);
    if (treatment_discovers(treatment))
        return discover(task, &treatment->declared, census, meaning);
    if (role_is_learned(treatment->ruling.role))
        TRY(fix_states(task, treatment, &meaning->variable));
    for (census->culprit = 0; census->culprit < census->count; census->culprit++)
        TRY(meaning_extend(task, treatment, &meaning->variable, census->name,
                           census_spelling(census, census->culprit),
                           &meaning->states[census->culprit]));
    return STATUS_OK;
}
