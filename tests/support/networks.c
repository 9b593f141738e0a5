#include "tests/support/networks.h"

#include "core/format/network_file.h"
#include "core/network/elimination.h"
#include "tests/support/harness.h"

static const char *const DIGITS[] = {"0", "1", "2", "3", "4", "5", "6", "7", "8", "9"};

static Network network_on(const Graph *dag, const Variable *variables) {
    Network network;
    MUST(network_of_dag(task, dag, variables, &network));
    MUST(network_compile(task, &network));
    return network;
}

static void randomise_row(double *row, uint32_t states, double zero_share, Random *random) {
    double sum = 0;
    while (sum == 0)
        for (uint32_t state = 0; state < states; state++)
            sum += row[state] = random_unit(random) < zero_share ? 0 : 0.05 + random_unit(random);
    for (uint32_t state = 0; state < states; state++)
        row[state] /= sum;
}

Network random_network(uint32_t variables, uint32_t edges, double zero_share, Random *random) {
    static const uint32_t sizes[] = {1, 2, 2, 2, 2, 3, 3, 4};
    Graph dag = fixture_random_dag(variables, edges, random);
    Variable *shape = TEST_ARRAY(Variable, variables);
    for (Node v = 0; v < variables; v++)
        shape[v] = (Variable){sizes[random_below(random, COUNT_OF(sizes))], DIGITS};
    Network network = network_on(&dag, shape);
    for (Node v = 0; v < variables; v++)
        for (size_t row = 0; row < network.tables[v]->rows; row++)
            randomise_row(network.tables[v]->probabilities + row * shape[v].state_count,
                          shape[v].state_count, zero_share, random);
    return network;
}

Network uniform_network(const Graph *dag, uint32_t states) {
    Variable *shape = TEST_ARRAY(Variable, dag->names.count);
    for (Node v = 0; v < dag->names.count; v++)
        shape[v] = (Variable){states, DIGITS};
    Network network = network_on(dag, shape);
    for (Node v = 0; v < dag->names.count; v++)
        for (size_t cell = 0; cell < network_table_size(&network, v); cell++)
            network.tables[v]->probabilities[cell] = 1.0 / states;
    return network;
}

Network network_from_bif(const char *text) {
    Network network;
    MUST(bif_read(task, bytes_of(text), &network));
    return network;
}

Evidence random_evidence(const Network *network, double share, double forced_share,
                         Random *random) {
    uint8_t *states = TEST_ARRAY(uint8_t, network->names.count);
    bool *forced = TEST_ARRAY(bool, network->names.count);
    for (Node v = 0; v < network->names.count; v++) {
        bool known = random_unit(random) < share;
        states[v] =
            known ? (uint8_t)random_below(random, network_states(network, v)) : VIEW_MISSING;
        forced[v] = known && random_unit(random) < forced_share;
    }
    return (Evidence){states, forced};
}

Evidence evidence_of(const char *text) {
    uint8_t *states = TEST_ARRAY(uint8_t, strlen(text));
    bool *forced = TEST_ARRAY(bool, strlen(text));
    for (Node v = 0; text[v]; v++) {
        forced[v] = text[v] >= 'a';
        states[v] = text[v] == '?' ? VIEW_MISSING : (uint8_t)(text[v] - (forced[v] ? 'a' : '0'));
    }
    return (Evidence){states, forced};
}

Query query_of_all(const Network *network, Evidence evidence) {
    NodeSet all;
    Query query = {evidence};
    MUST(network_all_variables(task, network, &all));
    MUST(targets_init(task, &query.targets, network, all));
    return query;
}

uint8_t *first_states(const Network *network, Evidence evidence) {
    uint8_t *states = TEST_ARRAY(uint8_t, network->names.count);
    for (Node v = 0; v < network->names.count; v++)
        states[v] = evidence.states[v] == VIEW_MISSING ? 0 : evidence.states[v];
    return states;
}

bool next_states(const Network *network, Evidence evidence, uint8_t *states) {
    for (Node v = 0; v < network->names.count; v++) {
        if (evidence.states[v] != VIEW_MISSING)
            continue;
        if (++states[v] < network_states(network, v))
            return true;
        states[v] = 0;
    }
    return false;
}

double joint_probability(const Network *network, Evidence evidence, const uint8_t *states) {
    double product = 1;
    for (Node v = 0; v < network->names.count; v++)
        if (!evidence_forces(evidence, v))
            product *= network->tables[v]->probabilities[network_cell(network, v, states)];
    return product;
}

double enumerate(const Network *network, const Query *query, double weight, double *sums) {
    uint8_t *states = first_states(network, query->evidence);
    double total = 0;
    do {
        double probability = joint_probability(network, query->evidence, states);
        total += probability;
        for (size_t i = 0; i < query->targets.nodes.count; i++)
            sums[query->targets.starts[i] + states[query->targets.nodes.items[i]]] +=
                weight * probability;
    } while (next_states(network, query->evidence, states));
    return total;
}

Status ask_network(Task *asker, const Network *network, const Query *query, QueryOptions options,
                   Answer *answer) {
    return query_answer(asker, &(Mixture){&(Member){*network, 1}, 1}, query, &options, answer);
}
