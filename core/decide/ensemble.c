#include "core/decide/ensemble.h"

#include "core/network/fit.h"

Status ensemble_shape(Task *task, const Ensemble *ensemble, Network *shape) {
    View stated;
    TRY(view_with_states(task, &ensemble->tallies->shape, &stated));
    return network_begin(task, stated.names, stated.variables, shape);
}

typedef struct {
    const Ensemble *ensemble;
    const Network *shape;
    EnsembleModel *model;
    Node *in_set, *in_tallies; /* by variable of the shape; the first may be NODE_NONE */
    bool *needed;
    LIST(Node) pending;
    Conditional ***tables; /* by variable, then by its family in the set */
    size_t cells;
    LIST(FamilyCounts) families; /* one for each of the model's tables */
} Assembly;

static Status need(Task *task, Assembly *assembly, Node v) {
    if (!assembly->needed[v])
        PUSH(task, &assembly->pending, v);
    assembly->needed[v] = true;
    return STATUS_OK;
}

/* `parents` are nodes of the set. */
static Status make_table(Task *task, Assembly *assembly, Node v, const NodeSet *parents,
                         Conditional **table) {
    FamilyCounts family = {assembly->in_tallies[v]};
    NodeSet own = {0};
    for (size_t i = 0; i < parents->count; i++) {
        const char *name = assembly->ensemble->set->nodes.items[parents->items[i]];
        Node parent = names_find(assembly->shape->names, name);
        if (parent == NODE_NONE)
            return refuse_stateless(task, name);
        PUSH(task, &own, parent);
        PUSH(task, &family.parents, assembly->in_tallies[parent]);
        TRY(need(task, assembly, parent));
    }
    TRY(conditional_new(task, assembly->shape, v, &own, &assembly->cells, table));
    PUSH(task, &assembly->families, family);
    PUSH(task, &assembly->model->tables, (FamilyTable){v, *table});
    assembly->model->gapped |= assembly->ensemble->tallies->gapped[family.child];
    return STATUS_OK;
}

static uint32_t family_of(const Assembly *assembly, uint32_t candidate, Node v) {
    Node node = assembly->in_set[v];
    return node == NODE_NONE ? 0 : candidate_family(assembly->ensemble->set, candidate, node);
}

static Status make_tables(Task *task, Assembly *assembly, Node v) {
    const Ensemble *ensemble = assembly->ensemble;
    NodeFamilies lone = {1, &(NodeSet){0}};
    Node node = assembly->in_set[v];
    const NodeFamilies *families = node == NODE_NONE ? &lone : &ensemble->set->families[node];
    ALLOC(task, assembly->tables[v], families->count);
    for (uint32_t candidate = 0; candidate < ensemble->set->count; candidate++) {
        uint32_t family = family_of(assembly, candidate, v);
        if (ensemble->posterior[candidate] > 0 && !assembly->tables[v][family])
            TRY(make_table(task, assembly, v, &families->parents[family],
                           &assembly->tables[v][family]));
    }
    return STATUS_OK;
}

static Status assembly_init(Task *task, Assembly *assembly) {
    Names names = assembly->shape->names;
    ALLOC(task, assembly->in_set, names.count);
    ALLOC(task, assembly->in_tallies, names.count);
    ALLOC(task, assembly->needed, names.count);
    ALLOC(task, assembly->tables, names.count);
    for (Node v = 0; v < names.count; v++) {
        assembly->in_set[v] = names_find(assembly->ensemble->set->nodes, names.items[v]);
        assembly->in_tallies[v] =
            names_find(assembly->ensemble->tallies->shape.names, names.items[v]);
    }
    return STATUS_OK;
}

static Status need_query(Task *task, Assembly *assembly, const Query *query, bool whole) {
    for (Node v = 0; v < assembly->shape->names.count; v++)
        if (whole || query->evidence.states[v] != VIEW_MISSING)
            TRY(need(task, assembly, v));
    for (size_t i = 0; i < query->targets.nodes.count; i++)
        TRY(need(task, assembly, query->targets.nodes.items[i]));
    return STATUS_OK;
}

static Status fit_tables(Task *task, const Assembly *assembly, uint64_t *rows_used) {
    Tallies *tallies = assembly->ensemble->tallies;
    TRY(tallies_families(task, tallies, assembly->families.items, assembly->families.count));
    *rows_used = tallies->total;
    for (size_t i = 0; i < assembly->families.count; i++) {
        const FamilyCounts *family = &assembly->families.items[i];
        Conditional *table = assembly->model->tables.items[i].table;
        uint32_t states = tallies->shape.variables[family->child].state_count;
        uint64_t rows = 0;
        for (size_t cell = 0; cell < table->rows * states; cell++)
            rows += family->counts[cell];
        *rows_used = rows < *rows_used ? rows : *rows_used;
        TRY(conditional_fit(task, table, states, family->counts, assembly->ensemble->ess));
    }
    return STATUS_OK;
}

/* Under BDeu's prior, equivalent DAGs have one joint distribution, provided that all their tables
 * count the same rows. */
static Status list_members(Task *task, const Assembly *assembly, Mixture *mixture) {
    const Ensemble *ensemble = assembly->ensemble;
    uint32_t *firsts; /* by class: its first member, plus one */
    ALLOC(task, firsts, ensemble->set->class_count);
    for (uint32_t candidate = 0; candidate < ensemble->set->count; candidate++) {
        if (!(ensemble->posterior[candidate] > 0))
            continue;
        uint32_t *first = &firsts[ensemble->set->class_of[candidate]];
        if (!*first || ensemble->tallies->marked)
            *first = (uint32_t)mixture->count + 1;
        Member member = {*assembly->shape, ensemble->posterior[candidate], *first - 1};
        ALLOC(task, member.network.tables, assembly->shape->names.count);
        for (Node v = 0; v < assembly->shape->names.count; v++)
            if (assembly->needed[v])
                member.network.tables[v] = assembly->tables[v][family_of(assembly, candidate, v)];
        PUSH(task, mixture, member);
    }
    return STATUS_OK;
}

Status ensemble_model(Task *task, const Ensemble *ensemble, const Network *shape,
                      const Query *queries, size_t count, bool whole, EnsembleModel *model) {
    *model = (EnsembleModel){0};
    Assembly assembly = {ensemble, shape, model};
    TRY(assembly_init(task, &assembly));
    for (size_t i = 0; i < count; i++)
        TRY(need_query(task, &assembly, &queries[i], whole));
    for (size_t i = 0; i < assembly.pending.count; i++)
        TRY(make_tables(task, &assembly, assembly.pending.items[i]));
    TRY(fit_tables(task, &assembly, &model->rows_used));
    return list_members(task, &assembly, &model->mixture);
}
