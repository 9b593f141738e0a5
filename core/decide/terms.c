#include "core/decide/terms.h"

#include <stdlib.h>

typedef struct {
    uint32_t whole, parents;
} FamilyTerms;

typedef struct {
    const CandidateSet *set;
    const Node *columns;
    const Tallies *tallies;
    Terms *terms;
    Interner term_numbers, sum_numbers;
    FamilyTerms **families; /* by node, then by its family; NULL for a node out of scope */
    TermSum shared;         /* of the variables that the set lacks */
    TermSum scratch;
    NodeSet key;
} Builder;

static Status term_number(Task *task, Builder *builder, NodeSet nodes, Node child,
                          uint32_t *number) {
    TallyKey key = tally_key_in_family(builder->tallies, nodes, child);
    builder->key.count = 0;
    PUSH(task, &builder->key, key.observed);
    for (size_t i = 0; i < nodes.count; i++)
        PUSH(task, &builder->key, nodes.items[i]);
    Bytes bytes = {(const char *)builder->key.items, builder->key.count * sizeof(Node)};
    TRY(interner_add(task, &builder->term_numbers, bytes, number));
    if (*number == builder->terms->terms.count)
        PUSH(task, &builder->terms->terms, key);
    return STATUS_OK;
}

/* `child` is a variable of the tallies, and `parents` are nodes of the set. */
static Status family_terms(Task *task, Builder *builder, Node child, const NodeSet *parents,
                           FamilyTerms *family) {
    NodeSet placed, whole;
    TRY(node_set_copy(task, parents, &placed));
    for (size_t i = 0; i < placed.count; i++)
        placed.items[i] = builder->columns[placed.items[i]];
    TRY(node_set_copy(task, &placed, &whole));
    TRY(node_set_add(task, &whole, child));
    TRY(term_number(task, builder, placed, child, &family->parents));
    return term_number(task, builder, whole, child, &family->whole);
}

static Status sum_add_family(Task *task, TermSum *sum, FamilyTerms family) {
    PUSH(task, sum, (TermUse){family.whole, 1});
    PUSH(task, sum, (TermUse){family.parents, -1});
    return STATUS_OK;
}

static Status number_families(Task *task, Builder *builder, TermScope scope) {
    const CandidateSet *set = builder->set;
    ALLOC(task, builder->families, set->nodes.count);
    for (Node node = 0; node < set->nodes.count; node++) {
        const NodeFamilies *families = &set->families[node];
        if (scope == TERMS_DISPUTED && families->count == 1)
            continue;
        ALLOC_RAW(task, builder->families[node], families->count);
        for (uint32_t i = 0; i < families->count; i++)
            TRY(family_terms(task, builder, builder->columns[node], &families->parents[i],
                             &builder->families[node][i]));
    }
    return STATUS_OK;
}

static Status number_outsiders(Task *task, Builder *builder) {
    Names variables = builder->tallies->shape.names;
    for (Node variable = 0; variable < variables.count; variable++) {
        if (names_find(builder->set->nodes, variables.items[variable]) != NODE_NONE)
            continue;
        FamilyTerms family;
        TRY(family_terms(task, builder, variable, &(NodeSet){0}, &family));
        TRY(sum_add_family(task, &builder->shared, family));
    }
    return STATUS_OK;
}

static int use_compare(const void *a, const void *b) {
    uint32_t x = ((const TermUse *)a)->term, y = ((const TermUse *)b)->term;
    return (x > y) - (x < y);
}

static void sum_cancel(TermSum *sum) {
    qsort(sum->items, sum->count, sizeof *sum->items, use_compare);
    size_t kept = 0;
    for (size_t i = 0; i < sum->count; i++) {
        if (!kept || sum->items[kept - 1].term != sum->items[i].term)
            sum->items[kept++] = sum->items[i];
        else if (!(sum->items[kept - 1].times += sum->items[i].times))
            kept--;
    }
    sum->count = kept;
}

static Status number_sum(Task *task, Builder *builder, uint32_t candidate, uint32_t *number) {
    TermSum *sum = &builder->scratch;
    sum->count = 0;
    RESERVE(task, sum, builder->shared.count);
    for (size_t i = 0; i < builder->shared.count; i++)
        sum->items[sum->count++] = builder->shared.items[i];
    for (Node node = 0; node < builder->set->nodes.count; node++)
        if (builder->families[node])
            TRY(sum_add_family(
                task, sum,
                builder->families[node][candidate_family(builder->set, candidate, node)]));
    sum_cancel(sum);
    Bytes bytes = {(const char *)sum->items, sum->count * sizeof *sum->items};
    TRY(interner_add(task, &builder->sum_numbers, bytes, number));
    if (*number == builder->terms->sums.count) {
        TermUse *kept = (TermUse *)builder->sum_numbers.keys.items[*number].data;
        PUSH(task, &builder->terms->sums, (TermSum){kept, sum->count, sum->count});
    }
    return STATUS_OK;
}

Status terms_of_candidates(Task *task, const CandidateSet *set, const Node *columns,
                           const Tallies *tallies, TermScope scope, Terms *terms) {
    *terms = (Terms){0};
    Builder builder = {set, columns, tallies, terms};
    TRY(number_families(task, &builder, scope));
    if (scope == TERMS_ALL)
        TRY(number_outsiders(task, &builder));
    bool experiments = false;
    for (Node node = 0; node < set->nodes.count; node++)
        experiments = experiments || tallies->set[columns[node]];
    ALLOC_RAW(task, terms->sum_of, set->count);
    for (uint32_t candidate = 0; candidate < set->count; candidate++) {
        uint32_t twin = set->classes[set->class_of[candidate]].first;
        if (twin < candidate && !experiments)
            terms->sum_of[candidate] = terms->sum_of[twin];
        else
            TRY(number_sum(task, &builder, candidate, &terms->sum_of[candidate]));
    }
    return STATUS_OK;
}

Status term_sum_subtract(Task *task, const TermSum *a, const TermSum *b, TermSum *difference) {
    difference->count = 0;
    RESERVE(task, difference, a->count + b->count);
    for (size_t i = 0, j = 0; i < a->count || j < b->count;) {
        uint32_t left = i < a->count ? a->items[i].term : UINT32_MAX;
        uint32_t right = j < b->count ? b->items[j].term : UINT32_MAX;
        TermUse use = {left < right ? left : right, 0};
        if (left == use.term)
            use.times += a->items[i++].times;
        if (right == use.term)
            use.times -= b->items[j++].times;
        if (use.times)
            difference->items[difference->count++] = use;
    }
    return STATUS_OK;
}
