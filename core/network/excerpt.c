#include "core/network/excerpt.h"

/* `numbers` has each variable's own number plus one, or 0. */
static Node number_node(Excerpt *excerpt, uint32_t *numbers, Node v) {
    if (!numbers[v]) {
        excerpt->nodes[excerpt->network.names.count] = v;
        numbers[v] = ++excerpt->network.names.count;
    }
    return numbers[v] - 1;
}

/* `lists` has room for the part's two lists, and for all parents. */
static void renumber(Excerpt *excerpt, const Network *whole, const Part *part, uint32_t *numbers,
                     Node *lists, Conditional *tables) {
    Part *own = &excerpt->part;
    *own = (Part){{lists, part->tables.count}, {lists + part->tables.count, part->unknown.count}};
    lists += part->tables.count + part->unknown.count;
    for (size_t i = 0; i < part->unknown.count; i++)
        own->unknown.items[i] = number_node(excerpt, numbers, part->unknown.items[i]);
    for (size_t i = 0; i < part->tables.count; i++) {
        const Conditional *table = whole->tables[part->tables.items[i]];
        tables[i] = (Conditional){{lists, table->parents.count}, table->rows, table->probabilities};
        for (size_t p = 0; p < table->parents.count; p++)
            *lists++ = number_node(excerpt, numbers, table->parents.items[p]);
        own->tables.items[i] = number_node(excerpt, numbers, part->tables.items[i]);
    }
    for (Node v = 0; v < excerpt->network.names.count; v++)
        numbers[excerpt->nodes[v]] = 0;
}

Status excerpt_init(Task *task, Excerpt *excerpt, const Network *whole, const Part *part,
                    uint32_t *scratch) {
    size_t most = part->unknown.count;
    for (size_t i = 0; i < part->tables.count; i++)
        most += family_size(whole, part->tables.items[i]);
    Node *lists;
    Conditional *tables;
    Variable *variables;
    *excerpt = (Excerpt){0};
    ALLOC_RAW(task, excerpt->nodes, most);
    ALLOC_RAW(task, lists, most);
    ALLOC_RAW(task, tables, part->tables.count);
    renumber(excerpt, whole, part, scratch, lists, tables);
    Network *network = &excerpt->network;
    ALLOC(task, network->tables, network->names.count);
    ALLOC_RAW(task, variables, network->names.count);
    for (size_t i = 0; i < part->tables.count; i++)
        network->tables[excerpt->part.tables.items[i]] = &tables[i];
    for (Node v = 0; v < network->names.count; v++)
        variables[v] = whole->variables[excerpt->nodes[v]];
    network->variables = variables;
    return STATUS_OK;
}

void excerpt_read(const Excerpt *excerpt, const View *view, size_t row, uint8_t *states) {
    for (Node v = 0; v < excerpt->network.names.count; v++) {
        const Variable *variable = &view->variables[excerpt->nodes[v]];
        states[v] = variable->state_count > 1 ? variable->cells[row] : 0;
    }
}
