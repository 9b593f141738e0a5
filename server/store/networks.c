#include "server/store/networks.h"

#include "server/store/resources.h"

static Value db_array(const void *items, size_t count, size_t size) {
    return items && count ? db_blob((Bytes){items, count * size}) : db_null();
}

static Status insert_variable(Task *task, Db *db, int64_t key, const Network *network, Node v) {
    const Variable *variable = &network->variables[v];
    const Conditional *table = network->tables[v];
    Text states = {0};
    for (uint32_t i = 0; i < variable->state_count; i++)
        TRY(text_append(task, &states,
                        (Bytes){variable->states[i], strlen(variable->states[i]) + 1}));
    return db_run(
        task, db, "INSERT INTO network_variables VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
        ARGS(db_int(key), db_int(v), db_text(network->names.items[v]), db_blob(text_bytes(&states)),
             db_array(variable->cuts, variable->state_count - 1, sizeof(double)),
             db_array(table->parents.items, table->parents.count, sizeof(Node)),
             db_array(table->probabilities, network_table_size(network, v), sizeof(double)),
             db_array(table->experience, table->rows, sizeof(double))));
}

Status network_insert(Task *task, Db *db, const char *id, const Network *network,
                      const char *account) {
    int64_t key, edges = 0;
    for (Node v = 0; v < network->names.count; v++)
        edges += (int64_t)network->tables[v]->parents.count;
    TRY(resource_insert(task, db, NETWORK_KIND, id, &key));
    TRY(db_run(task, db, "INSERT INTO networks VALUES (?, ?, ?, ?, ?)",
               ARGS(db_int(key), db_int(network->names.count), db_int(edges),
                    db_int((int64_t)network_cells(network)), db_text(account))));
    for (Node v = 0; v < network->names.count; v++)
        TRY(insert_variable(task, db, key, network, v));
    return STATUS_OK;
}

static Status refuse_damaged(Task *task) {
    return FAIL(task, STORAGE, "The network's record in the database is damaged.");
}

Status network_select_summary(Task *task, Db *db, int64_t key, NetworkSummary *summary) {
    Rows rows = db_query(task, db,
                         "SELECT variables, edges, cells, account FROM networks WHERE resource = ?",
                         ARGS(db_int(key)));
    if (!rows_next(&rows)) {
        TRY(rows.status);
        return refuse_damaged(task);
    }
    *summary = (NetworkSummary){(uint32_t)rows_int(&rows, 0), (size_t)rows_int(&rows, 1),
                                (size_t)rows_int(&rows, 2)};
    return rows_text(&rows, 3, &summary->account);
}

/* An aligned copy of a blob of `count` doubles, or NULL for NULL. */
static Status read_doubles(const Rows *rows, int column, size_t count, double **values) {
    Bytes blob;
    *values = NULL;
    if (rows_null(rows, column))
        return STATUS_OK;
    TRY(rows_bytes(rows, column, &blob));
    if (blob.size != count * sizeof(double))
        return refuse_damaged(rows->task);
    ALLOC_RAW(rows->task, *values, count);
    memcpy(*values, blob.data, blob.size);
    return STATUS_OK;
}

static Status read_variable(const Rows *rows, Variable *variable) {
    Bytes blob;
    const char *copy;
    double *cuts;
    LIST(const char *) states = {0};
    TRY(rows_bytes(rows, 1, &blob));
    TRY(string_copy(rows->task, blob, &copy));
    for (const char *state = copy; state < copy + blob.size; state += strlen(state) + 1)
        PUSH(rows->task, &states, state);
    if (!states.count || states.count > VIEW_MAX_STATES)
        return refuse_damaged(rows->task);
    TRY(read_doubles(rows, 2, states.count - 1, &cuts));
    *variable = (Variable){(uint32_t)states.count, states.items, cuts};
    return STATUS_OK;
}

static Status select_variables(Task *task, Db *db, int64_t key, Network *network) {
    LIST(const char *) names = {0};
    LIST(Variable) variables = {0};
    Rows rows = db_query(
        task, db,
        "SELECT name, states, cuts FROM network_variables WHERE network = ? ORDER BY position",
        ARGS(db_int(key)));
    while (rows_next(&rows)) {
        PUSH(task, &names, NULL);
        PUSH(task, &variables, (Variable){0});
        TRY(rows_text(&rows, 0, &names.items[names.count - 1]));
        TRY(read_variable(&rows, &variables.items[variables.count - 1]));
    }
    TRY(rows.status);
    return network_begin(task, (Names){names.items, (uint32_t)names.count}, variables.items,
                         network);
}

static Status read_table(const Rows *rows, Network *network, Node v, size_t *cells) {
    Bytes blob;
    NodeSet parents = {0};
    TRY(rows_bytes(rows, 0, &blob));
    for (size_t at = 0; at + sizeof(Node) <= blob.size; at += sizeof(Node)) {
        Node parent;
        memcpy(&parent, blob.data + at, sizeof parent);
        if (parent >= network->names.count)
            return refuse_damaged(rows->task);
        PUSH(rows->task, &parents, parent);
    }
    TRY(conditional_new(rows->task, network, v, &parents, cells, &network->tables[v]));
    Conditional *table = network->tables[v];
    TRY(read_doubles(rows, 1, network_table_size(network, v), &table->probabilities));
    return read_doubles(rows, 2, table->rows, &table->experience);
}

Status network_select(Task *task, Db *db, int64_t key, Network *network) {
    TRY(select_variables(task, db, key, network));
    Rows rows = db_query(task, db,
                         "SELECT parents, probabilities, experience FROM network_variables"
                         " WHERE network = ? ORDER BY position",
                         ARGS(db_int(key)));
    size_t cells = 0;
    for (Node v = 0; rows_next(&rows); v++)
        TRY(read_table(&rows, network, v, &cells));
    return rows.status;
}
