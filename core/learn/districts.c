#include "core/learn/districts.h"

enum {
    WORTHWHILE_VARIABLES = 200,
    MOST_CELLS = 1 << 26,
    DISTRICT_CHILDREN = 12,
    DISTRICT_VARIABLES = 64, /* or more, where the children need them */
    FAVOURITES = 32,
    SURE_FAVOURITES = 4, /* these join even a full district */
};

typedef struct {
    NodeSet nodes;
    Scorer *scorer;
} District;

/* A child's best parents, best first. */
typedef struct {
    Node nodes[FAVOURITES];
    uint32_t count;
} Favourites;

struct Districts {
    Scorer *whole;
    uint32_t n;
    LIST(District) list;
    uint32_t *homes; /* by child: its place in the list */
};

typedef struct {
    Districts *districts;
    const Knowledge *knowledge;
    const Graph *dag;
    Favourites *alone, *beside; /* by child: as its only parent, and as one more */
} Survey;

bool districts_suit(const View *view) {
    return view->names.count >= WORTHWHILE_VARIABLES &&
           view->total <= MOST_CELLS / view->names.count;
}

static void favourites_offer(Favourites *favourites, const Score *scores, Node node) {
    uint32_t at = favourites->count;
    if (at == FAVOURITES && scores[node] <= scores[favourites->nodes[--at]])
        return;
    favourites->count = at + 1;
    for (; at > 0 && scores[favourites->nodes[at - 1]] < scores[node]; at--)
        favourites->nodes[at] = favourites->nodes[at - 1];
    favourites->nodes[at] = node;
}

static Status favourites_find(Task *task, const Survey *survey, Node child, const NodeSet *parents,
                              Favourites *favourites) {
    Score *scores;
    ALLOC_RAW(task, scores, survey->districts->n);
    TRY(scorer_additions(task, survey->districts->whole, child, parents, scores));
    for (Node node = 0; node < survey->districts->n; node++)
        if (knowledge_allows(survey->knowledge, node, child) && !node_set_has(parents, node))
            favourites_offer(favourites, scores, node);
    return STATUS_OK;
}

static Status survey_child(Task *task, void *context, size_t index) {
    const Survey *survey = context;
    Node child = (Node)index;
    TRY(favourites_find(task, survey, child, &(NodeSet){0}, &survey->alone[child]));
    return favourites_find(task, survey, child, &survey->dag->parents[child],
                           &survey->beside[child]);
}

typedef struct {
    Node nodes[DISTRICT_CHILDREN];
    size_t count;
} Residents;

static void house(Districts *districts, Residents *residents, const Node *nodes, size_t count) {
    for (size_t i = 0; i < count && residents->count < DISTRICT_CHILDREN; i++)
        if (districts->homes[nodes[i]] == NODE_NONE) {
            districts->homes[nodes[i]] = (uint32_t)districts->list.count;
            residents->nodes[residents->count++] = nodes[i];
        }
}

/* Spreads from a homeless node, and from the next one if it runs out of related ones. */
static Residents gather_residents(const Survey *survey) {
    Districts *districts = survey->districts;
    Residents residents = {0};
    size_t visited = 0;
    for (Node seed = 0; seed < districts->n && residents.count < DISTRICT_CHILDREN; seed++) {
        house(districts, &residents, &seed, 1);
        for (; visited < residents.count; visited++) {
            Node node = residents.nodes[visited];
            const NodeSet *parents = &survey->dag->parents[node];
            const NodeSet *children = &survey->dag->children[node];
            house(districts, &residents, parents->items, parents->count);
            house(districts, &residents, children->items, children->count);
        }
    }
    return residents;
}

static Status invite(Task *task, const Favourites *favourites, uint32_t rank, NodeSet *nodes) {
    bool wanted =
        rank < favourites->count && (rank < SURE_FAVOURITES || nodes->count < DISTRICT_VARIABLES);
    return wanted ? node_set_add(task, nodes, favourites->nodes[rank]) : STATUS_OK;
}

/* Each resident's Markov blanket, since turning an edge round draws on it; then favourites. */
static Status choose_candidates(Task *task, const Survey *survey, const Residents *residents,
                                NodeSet *nodes) {
    const Graph *dag = survey->dag;
    const Node *end = residents->nodes + residents->count;
    for (const Node *node = residents->nodes; node < end; node++) {
        const NodeSet *children = &dag->children[*node];
        TRY(node_set_add(task, nodes, *node));
        TRY(node_set_add_all(task, nodes, &dag->parents[*node]));
        TRY(node_set_add_all(task, nodes, children));
        for (size_t i = 0; i < children->count; i++)
            TRY(node_set_add_all(task, nodes, &dag->parents[children->items[i]]));
    }
    for (uint32_t rank = 0; rank < FAVOURITES; rank++)
        for (const Node *node = residents->nodes; node < end; node++) {
            TRY(invite(task, &survey->beside[*node], rank, nodes));
            TRY(invite(task, &survey->alone[*node], rank, nodes));
        }
    return STATUS_OK;
}

Status districts_new(Task *task, Scorer *scorer, const Knowledge *knowledge, const Graph *dag,
                     Districts **districts) {
    uint32_t n = dag->names.count, count = (n + DISTRICT_CHILDREN - 1) / DISTRICT_CHILDREN;
    ALLOC(task, *districts, 1);
    Districts *made = *districts;
    *made = (Districts){scorer, n};
    Survey survey = {made, knowledge, dag};
    ALLOC(task, survey.alone, n);
    ALLOC(task, survey.beside, n);
    ALLOC_RAW(task, made->homes, n);
    RESERVE(task, &made->list, count);
    for (Node node = 0; node < n; node++)
        made->homes[node] = NODE_NONE;
    TRY(task_parallel(task, n, survey_child, &survey));
    while (made->list.count < count) {
        District district = {0};
        Residents residents = gather_residents(&survey);
        TRY(choose_candidates(task, &survey, &residents, &district.nodes));
        TRY(scorer_narrow(task, scorer, &district.nodes, count, &district.scorer));
        made->list.items[made->list.count++] = district;
    }
    return task_poll(task);
}

void districts_free(Districts *districts) {
    for (size_t i = 0; districts && i < districts->list.count; i++)
        scorer_free(districts->list.items[i].scorer);
}

/* A family in the numbers of the scorer that is to score it. */
typedef struct {
    Scorer *scorer;
    const Node *nodes; /* that scorer's variables; NULL if it is the whole */
    Node child;
    NodeSet parents;
} LocalFamily;

/* Moves a family to its child's district, unless that lacks one of the parents. */
static Status localise(Task *task, const Districts *districts, LocalFamily *family) {
    if (!districts)
        return STATUS_OK;
    const District *home = &districts->list.items[districts->homes[family->child]];
    LocalFamily local = {home->scorer, home->nodes.items,
                         (Node)node_set_rank(&home->nodes, family->child)};
    for (size_t i = 0; i < family->parents.count; i++) {
        Node parent = family->parents.items[i], rank = (Node)node_set_rank(&home->nodes, parent);
        if (rank == home->nodes.count || home->nodes.items[rank] != parent)
            return STATUS_OK;
        PUSH(task, &local.parents, rank);
    }
    *family = local;
    return STATUS_OK;
}

Status districts_additions(Task *task, Scorer *scorer, const Districts *districts, Node child,
                           const NodeSet *parents, Additions *additions) {
    LocalFamily local = {scorer, NULL, child, *parents};
    TRY(localise(task, districts, &local));
    *additions =
        (Additions){local.nodes, .count = counter_view(scorer_counter(local.scorer))->names.count};
    ALLOC_RAW(task, additions->scores, additions->count);
    return scorer_additions(task, local.scorer, local.child, &local.parents, additions->scores);
}

Status districts_removals(Task *task, Scorer *scorer, const Districts *districts, Node child,
                          const NodeSet *parents, Score *scores) {
    LocalFamily local = {scorer, NULL, child, *parents};
    TRY(localise(task, districts, &local));
    return scorer_removals(task, local.scorer, local.child, &local.parents, scores);
}
