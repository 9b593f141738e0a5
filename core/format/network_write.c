/* bnlearn reads both formats line by line with patterns, so the spaces and line ends here matter.
 */
#include "core/format/label.h"
#include "core/format/network_file.h"
#include "core/table/number.h"

enum {
    PIECE_BYTES = 1 << 16
};

typedef struct {
    Task *task;
    const Network *network;
    Sink sink;
    Text text;
    const char **names, ***states; /* escaped */
} Writer;

/* Counts the stand-in of a variable that has one state. */
static uint32_t written_states(const Writer *writer, Node v) {
    uint32_t states = network_states(writer->network, v);
    return states > 1 ? states : 2;
}

static Status writer_init(Writer *writer, LabelStyle state_style) {
    Task *task = writer->task;
    const Network *network = writer->network;
    size_t cells = 0;
    ALLOC(task, writer->names, network->names.count);
    ALLOC(task, writer->states, network->names.count);
    for (Node v = 0; v < network->names.count; v++) {
        TRY(label_escape(task, network->names.items[v], LABEL_NAME, &writer->names[v]));
        ALLOC(task, writer->states[v], written_states(writer, v));
        writer->states[v][1] = LABEL_STAND_IN;
        for (uint32_t state = 0; state < network_states(network, v); state++)
            TRY(label_escape(task, network->variables[v].states[state], state_style,
                             &writer->states[v][state]));
        double size = 1;
        for (size_t i = 0; i < family_size(network, v); i++)
            size *= written_states(writer, family_member(network, v, i));
        TRY(cells_claim(task, network->names.items[v], family_size(network, v) - 1, size, &cells));
    }
    return STATUS_OK;
}

static Status flush(Writer *writer) {
    TRY(writer->sink.write(writer->task, writer->sink.context, text_bytes(&writer->text)));
    writer->text.count = 0;
    return task_poll(writer->task);
}

static Status put_all(Writer *writer, const char *const *pieces) {
    for (; *pieces; pieces++)
        TRY(text_append(writer->task, &writer->text, bytes_of(*pieces)));
    return writer->text.count > PIECE_BYTES ? flush(writer) : STATUS_OK;
}

#define PUT(writer, ...) TRY(put_all(writer, (const char *const[]){__VA_ARGS__, NULL}))

static Status put_numbers(Writer *writer, const double *values, size_t count, const char *between) {
    for (size_t i = 0; i < count; i++) {
        Number number = number_of(values[i]);
        PUT(writer, i ? between : "", number.text);
    }
    return STATUS_OK;
}

static Status put_cuts(Writer *writer, Node v, const char *lead) {
    const Variable *variable = &writer->network->variables[v];
    if (!variable->cuts || variable->state_count < 2)
        return STATUS_OK;
    PUT(writer, lead, "pogd_cuts = \"");
    TRY(put_numbers(writer, variable->cuts, variable->state_count - 1, " "));
    PUT(writer, "\";\n");
    return STATUS_OK;
}

static Status put_family(Writer *writer, Node v, const char *between) {
    const NodeSet *parents = &writer->network->tables[v]->parents;
    PUT(writer, " ( ", writer->names[v]);
    for (size_t i = 0; i < parents->count; i++)
        PUT(writer, i ? between : " | ", writer->names[parents->items[i]]);
    PUT(writer, " )");
    return STATUS_OK;
}

/* Goes through the written rows of a table. A stand-in's row repeats that of the real state. */
typedef struct {
    Node variable;
    const NodeSet *parents;
    uint8_t states[NETWORK_MAX_PARENTS];
    size_t row;
    size_t wrapped; /* how many of the last parents have just come round to their first state */
} Odometer;

static Odometer odometer_of(const Writer *writer, Node v) {
    const NodeSet *parents = &writer->network->tables[v]->parents;
    return (Odometer){v, parents, .wrapped = parents->count};
}

static bool odometer_turn(const Writer *writer, Odometer *odometer) {
    const NodeSet *parents = odometer->parents;
    size_t at = parents->count;
    for (; at && ++odometer->states[at - 1] == written_states(writer, parents->items[at - 1]); at--)
        odometer->states[at - 1] = 0;
    odometer->wrapped = parents->count - at;
    odometer->row = 0;
    for (size_t i = 0; i < parents->count; i++) {
        uint32_t states = network_states(writer->network, parents->items[i]);
        odometer->row = odometer->row * states + odometer->states[i] % states;
    }
    return at > 0;
}

static Status put_row(Writer *writer, const Odometer *odometer, const char *between) {
    uint32_t states = network_states(writer->network, odometer->variable);
    const Conditional *table = writer->network->tables[odometer->variable];
    if (states == 1)
        return put_numbers(writer, (double[]){1, 0}, 2, between);
    return put_numbers(writer, table->probabilities + odometer->row * states, states, between);
}

static Status put_bif_variable(Writer *writer, Node v) {
    Number count = number_of(written_states(writer, v));
    PUT(writer, "variable ", writer->names[v], " {\n  type discrete [ ", count.text, " ] { ");
    for (uint32_t state = 0; state < written_states(writer, v); state++)
        PUT(writer, state ? ", " : "", writer->states[v][state]);
    PUT(writer, " };\n");
    TRY(put_cuts(writer, v, "  property "));
    PUT(writer, "}\n");
    return STATUS_OK;
}

static Status put_bif_table(Writer *writer, Node v) {
    PUT(writer, "probability");
    TRY(put_family(writer, v, ", "));
    PUT(writer, " {\n");
    Odometer odometer = odometer_of(writer, v);
    do {
        for (size_t i = 0; i < odometer.parents->count; i++)
            PUT(writer, i ? ", " : "  (",
                writer->states[odometer.parents->items[i]][odometer.states[i]]);
        PUT(writer, odometer.parents->count ? ") " : "  table ");
        TRY(put_row(writer, &odometer, ", "));
        PUT(writer, ";\n");
    } while (odometer_turn(writer, &odometer));
    PUT(writer, "}\n");
    return STATUS_OK;
}

Status bif_write(Task *task, const Network *network, Sink sink) {
    Writer writer = {task, network, sink};
    TRY(writer_init(&writer, LABEL_BARE_STATE));
    PUT(&writer, "network unknown {\n}\n");
    for (Node v = 0; v < network->names.count; v++)
        TRY(put_bif_variable(&writer, v));
    for (Node v = 0; v < network->names.count; v++)
        TRY(put_bif_table(&writer, v));
    return flush(&writer);
}

static Status put_net_node(Writer *writer, Node v) {
    PUT(writer, "node ", writer->names[v], "\n{\n  states = (");
    for (uint32_t state = 0; state < written_states(writer, v); state++)
        PUT(writer, " \"", writer->states[v][state], "\"");
    PUT(writer, " );\n");
    TRY(put_cuts(writer, v, "  "));
    PUT(writer, "}\n");
    return STATUS_OK;
}

static Status put_repeated(Writer *writer, const char *piece, size_t times) {
    for (size_t i = 0; i < times; i++)
        PUT(writer, piece);
    return STATUS_OK;
}

static Status put_net_data(Writer *writer, Node v) {
    Odometer odometer = odometer_of(writer, v);
    PUT(writer, "  data = ");
    for (bool more = true; more;) {
        TRY(put_repeated(writer, "(", odometer.wrapped + 1));
        PUT(writer, " ");
        TRY(put_row(writer, &odometer, " "));
        PUT(writer, " ");
        more = odometer_turn(writer, &odometer);
        TRY(put_repeated(writer, ")", odometer.wrapped + 1));
        PUT(writer, more ? "\n    " : ";\n");
    }
    return STATUS_OK;
}

static Status put_net_experience(Writer *writer, Node v) {
    Odometer odometer = odometer_of(writer, v);
    PUT(writer, "  experience = (");
    do {
        PUT(writer, " ");
        TRY(put_numbers(writer, &writer->network->tables[v]->experience[odometer.row], 1, ""));
    } while (odometer_turn(writer, &odometer));
    PUT(writer, " );\n");
    return STATUS_OK;
}

Status net_write(Task *task, const Network *network, Sink sink) {
    Writer writer = {task, network, sink};
    TRY(writer_init(&writer, LABEL_QUOTED_STATE));
    PUT(&writer, "net\n{\n}\n");
    for (Node v = 0; v < network->names.count; v++)
        TRY(put_net_node(&writer, v));
    for (Node v = 0; v < network->names.count; v++) {
        PUT(&writer, "potential");
        TRY(put_family(&writer, v, " "));
        PUT(&writer, "\n{\n");
        TRY(put_net_data(&writer, v));
        if (network->tables[v]->experience)
            TRY(put_net_experience(&writer, v));
        PUT(&writer, "}\n");
    }
    return flush(&writer);
}
