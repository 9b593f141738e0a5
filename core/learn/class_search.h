/* Greedy search over equivalence classes, shared by the framework algorithm and GES.
 *
 * In any DAG of a class, a node's parents are those that it has in the pog plus a clique of its
 * neighbours. A move picks such a clique and then changes one edge at the node. Its gain thus
 * depends only on the node's surroundings, so each node keeps a list of moves, which is made again
 * when they change. Only the check for cycles looks further, and it is left until a move leads. */
#pragma once

#include "core/graph/class.h"
#include "core/graph/edges.h"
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
    bool blocked;          /* for now: by a path, or because its pair is barred */
} Move;

typedef struct {
    LIST(Move) list;
    Score top;     /* the highest gain of those not blocked, or 0 */
    size_t leader; /* the first move with that gain */
} Moves;

/* Finds the leader again, after moves have changed. */
void moves_rank(Moves *moves);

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
    NodeSet parents; /* the pog's and the clique */
    Score *scores;   /* after stance_score: by added parent, and scores[node] is the family's own */
    Contact *contacts; /* by node */
    Task *keeper;      /* whose arena holds the lists */
    Moves *moves;      /* by kind */
} Stance;

/* Offers the stance's moves. It may look at the node's neighbours and children, and their edges. */
typedef Status Lister(Task *task, const Stance *stance);

Status stance_score(Task *task, const Stance *stance);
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

typedef struct {
    Moves moves[MOVE_KINDS];
    Arena arena;
    size_t stances, bytes;
    bool overstated; /* some of its additions may be gone: list them again before making one */
    bool borrowed;   /* the lists are still those of the search that this one forked from */
} NodeMoves;

/* Call before changing any of the moves. */
Status moves_claim(Task *task, NodeMoves *own);

Status moves_unblock(Task *task, NodeMoves *own);

typedef struct {
    Scorer *scorer;
    Lister *lister;
    Class now;
    Score score; /* of now.dag */
    NodeMoves *nodes;
    NodeSet stale; /* nodes whose moves must be listed again */
    /* By node: the nodes with a move that a path through it blocks. */
    NodeSet *watchers;
    const NodeSet *origin_watchers; /* NULL unless this is a fork */
    uint64_t work;                  /* how many stances have been listed */
    atomic_size_t bytes;            /* of all the lists */
    Edge barred;                    /* no move may join this pair; it is set once at most */
} ClassSearch;

/* Starts from the problem's start graph, or else its required edges. Free the search even if this
 * fails. */
Status class_search_init(Task *task, ClassSearch *search, const LearnProblem *problem,
                         Lister *lister);
void class_search_free(ClassSearch *search);

/* A search that goes on by itself from where the origin is, with no work done yet. The origin must
 * be fresh, and not change while this lives. Free it even if this fails. O(n + e). */
Status class_search_fork(Task *task, const ClassSearch *origin, ClassSearch *fork);

/* Brings every node's moves up to date. LIMIT past CLASS_MAX_CLIQUES or the memory limit. Parallel.
 */
Status class_search_refresh(Task *task, ClassSearch *search);

/* The way to another DAG, with that DAG's score: SCORE_NONE if it is a contradiction. */
typedef struct {
    NewFamilies families;
    Score score;
} ClassStep;

/* The move must close no cycle. The time goes by the undirected parts at its two ends. */
Status class_step_by_move(Task *task, const ClassSearch *search, const Move *move, ClassStep *step);

/* O(n + e). The step borrows from the DAG. */
Status class_step_to_dag(Task *task, const ClassSearch *search, const Graph *dag, ClassStep *step);

Status class_search_take(Task *task, ClassSearch *search, const ClassStep *step,
                         LinkChanges *changes);

/* Goes to a DAG that the knowledge admits. O(n + e). */
Status class_search_go(Task *task, ClassSearch *search, const Graph *dag);

typedef struct {
    Edge edge;
    Score gain; /* 0 if no move was left */
    LinkChanges changes;
} MoveMade;

/* Makes the best move that raises the score, of the first kind that has one; a tie goes to the
 * lower node. It leaves scratch in the task's arena. */
Status class_search_step(Task *task, ClassSearch *search, MoveMade *made);

/* Blocks those moves of the leader's kind, node and clique that would close a cycle. O(n + e). */
Status cycles_block(Task *task, ClassSearch *search, const Move *leader);

/* Call when a path can no longer leave the node by one of its edges. */
Status cycles_release(Task *task, ClassSearch *search, Node node);
