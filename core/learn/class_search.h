/* Greedy search over equivalence classes, shared by the framework algorithm and GES.
 *
 * In any DAG of a class, a node's parents are those that it has in the pog plus a clique of its
 * neighbours. A move picks such a clique and then changes one edge at the node. Its gain thus
 * depends only on the node's surroundings, so each node keeps a list of moves, which is made again
 * when they change. Only the check for cycles looks further, and it is left until a move leads. */
#pragma once

#include "core/learn/learn.h"
#include "core/score/scorer.h"

enum {
    CLASS_MAX_CLIQUES = 4096 /* of two or more, among one node's neighbours */
};

typedef enum {
    MOVE_REMOVE,  /* from -> to */
    MOVE_REVERSE, /* to -> from becomes from -> to */
    MOVE_ADD,
    MOVE_KINDS
} MoveKind;

typedef struct {
    Score gain;
    MoveKind kind;
    Edge edge;
    const NodeSet *clique; /* the neighbours of edge.to that become its parents */
} Move;

typedef struct {
    LIST(Move) list;
    Score top; /* no gain in the list is higher */
} Moves;

/* How another node stands to the one whose moves are being listed. */
typedef struct {
    bool adjacent;
    int32_t in_clique, outside; /* the listed node's neighbours that it is adjacent to */
} Contact;

/* What a Lister is asked about: one node with one clique of its neighbours. */
typedef struct {
    const Graph *pog;
    const Knowledge *knowledge;
    Scorer *scorer;
    Node node;
    const NodeSet *clique;
    NodeSet parents;   /* the pog's and the clique */
    Score *scores;     /* as scorer_additions gives them, and scores[node] is the family's own */
    Contact *contacts; /* by node */
    Task *keeper;      /* whose arena holds the lists */
    Moves *moves;      /* by kind */
} Stance;

/* Offers the stance's moves. It may look at the node's neighbours and children, and their edges. */
typedef Status Lister(Task *task, const Stance *stance);

Status stance_offer(const Stance *stance, MoveKind kind, Node from, Score gain);

/* Whether the knowledge allows one more parent, `from`, and the pog does not join the two yet. */
static inline bool stance_may_add(const Stance *stance, Node from) {
    return !stance->contacts[from].adjacent &&
           stance->parents.count < stance->knowledge->max_parents &&
           knowledge_allows(stance->knowledge, from, stance->node);
}

/* Whether adding `from` is allowed and raises the score. A common neighbour outside the clique
 * would close a cycle. */
static inline bool stance_gains_by(const Stance *stance, Node from) {
    return stance->contacts[from].outside == 0 &&
           stance->scores[from] > stance->scores[stance->node] && stance_may_add(stance, from);
}

/* A class, with the DAG in it that the moves have led to. It owns its memory. */
typedef struct {
    Arena arena;
    Graph dag, pog;
    Score score;
} Class;

typedef struct {
    Arena arena;
    Moves moves[MOVE_KINDS];
    size_t stances;
} NodeMoves;

typedef struct {
    const Knowledge *knowledge;
    Scorer *scorer;
    Lister *lister;
    Class now;
    NodeMoves *nodes;
    NodeSet stale; /* nodes whose moves must be listed again */
    uint64_t work; /* how many stances have been listed */
    Edge barred;   /* a pair that no move may join, or two NODE_NONE */
} ClassSearch;

/* Starts from the problem's start graph, or else its required edges. Free the search even if this
 * fails. */
Status class_search_init(Task *task, ClassSearch *search, const LearnProblem *problem,
                         Lister *lister);
void class_search_free(ClassSearch *search);

/* Brings every node's moves up to date. LIMIT past CLASS_MAX_CLIQUES. Parallel. */
Status class_search_refresh(Task *task, ClassSearch *search);

/* Goes to the class of `dag`, whose score is given. O(n + e). */
Status class_search_go(Task *task, ClassSearch *search, const Graph *dag, Score score);

/* The DAG that a move leads to and its score, which is SCORE_NONE if the move is a contradiction.
 * O(n + e d²). */
Status class_search_try(Task *task, const ClassSearch *search, const Move *move, Graph *dag,
                        Score *score);

/* Makes the best move that raises the score, of the first kind that has one; a tie goes to the
 * lower node. `made->gain` is 0 if there is none, and its clique lasts until the next step. */
Status class_search_step(Task *task, ClassSearch *search, Move *made);
