/* The search behind a check. Sessions on one dataset often need the same one, so they share it. */
#include <sodium.h>
#include <stdlib.h>

#include "core/graph/edges.h"
#include "server/base/scoped.h"
#include "server/service/session.h"

/* The first to lease it makes the search. */
typedef struct {
    pthread_mutex_t mutex;
    Arena arena;
    bool found;
    EdgeList edges;
} SharedSearch;

static Status search_load(Task *task, Service *service, const char *id, void **object) {
    (void)service, (void)id;
    SharedSearch *search = malloc(sizeof *search);
    NEED(task, search);
    *search = (SharedSearch){PTHREAD_MUTEX_INITIALIZER};
    *object = search;
    return STATUS_OK;
}

static void search_free(void *object) {
    SharedSearch *search = object;
    arena_free(&search->arena);
    free(search);
}

static size_t search_bytes(const void *object) {
    const SharedSearch *search = object;
    return sizeof *search + search->arena.bytes;
}

static const Kind search_kind = {"search", search_load, search_free, search_bytes};

static void digest_add(crypto_generichash_state *state, const void *data, size_t size) {
    crypto_generichash_update(state, data, size);
}

static void digest_add_name(crypto_generichash_state *state, const char *name) {
    digest_add(state, name, strlen(name) + 1);
}

static Id search_id(const Session *session, uint64_t epoch, size_t prefix,
                    const CandidateRecipe *recipe) {
    Names names = recipe->view->names;
    const Recipe *rules = &session->plan.recipe;
    uint64_t numbers[] = {(uint64_t)session->dataset_key,
                          epoch,
                          prefix,
                          recipe->seed,
                          recipe->knowledge->max_parents,
                          names.count,
                          rules->rules.count};
    crypto_generichash_state state;
    uint8_t digest[16];
    crypto_generichash_init(&state, NULL, 0, sizeof digest);
    digest_add(&state, numbers, sizeof numbers);
    digest_add(&state, &recipe->ess, sizeof recipe->ess);
    for (Node node = 0; node < names.count; node++)
        digest_add_name(&state, names.items[node]);
    for (size_t i = 0; i < rules->rules.count; i++) {
        const Rule *rule = &rules->rules.items[i];
        uint32_t kind[] = {rule->kind, rule->tier};
        digest_add(&state, kind, sizeof kind);
        digest_add_name(&state, rule->first);
        digest_add_name(&state, rule->second ? rule->second : "");
    }
    if (recipe->bonus)
        digest_add(&state, recipe->bonus, sizeof(double) * names.count * names.count);
    crypto_generichash_final(&state, digest, sizeof digest);
    Id id;
    sodium_bin2hex(id.text, sizeof id.text, digest, sizeof digest);
    return id;
}

Status session_search(Task *task, const Session *session, uint64_t epoch, size_t prefix,
                      const CandidateRecipe *recipe, Graph *best) {
    SCOPED_LEASE lease = {0};
    Id id = search_id(session, epoch, prefix, recipe);
    TRY(cache_lease(task, session->service->cache, &search_kind, id.text, &lease));
    SharedSearch *search = lease.object;
    SCOPED_LOCK(&search->mutex);
    if (!search->found) {
        Task home = task_using(task, &search->arena);
        TRY(probable_best(task, recipe, best));
        TRY(graph_directed_edges(&home, best, &search->edges));
        search->found = true;
    }
    return graph_of_edges(task, recipe->view->names, &search->edges, NULL, best);
}
