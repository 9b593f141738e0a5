/* A DAG that moves by one edge at a time, and knows what each move would gain. Hill climbing and
 * tabu search are two ways to steer it. Every DAG on the way obeys the knowledge. */
#pragma once

#include "core/learn/descendants.h"
#include "core/learn/learn.h"
#include "core/score/scorer.h"

typedef enum {
    MOVE_ADD,
    MOVE_REMOVE,
    MOVE_REVERSE
} MoveKind;

typedef struct {
    Score gain; /* SCORE_NONE: there is no such move */
    Edge edge;  /* as it is added, or as it stands before it is removed or reversed */
    MoveKind kind;
} Move;

typedef struct ClimbNode ClimbNode;

typedef struct {
    Graph dag;
    Score score; /* of the DAG */
    Scorer *scorer;
    const Knowledge *knowledge;
    Descendants descendants;
    ClimbNode *nodes;
    bool shares_work; /* threads score different families at once */
} Climb;

typedef Status Steer(Task *task, Climb *climb);

/* Starts from the problem's start or its required edges, steers, and gives climb->dag as it is
 * left. O(n^2) memory. */
Status climb_run(Task *task, const LearnProblem *problem, Steer *steer, LearnResult *result);

/* The legal move of greatest gain among the pairs that are not frozen. Ties go by the child's name.
 * O(n + e). */
Move climb_best(const Climb *climb);

/* The best legal move between two nodes, frozen or not. */
Move climb_best_between(const Climb *climb, Node u, Node v);

/* No move between the two gains more, until a move is made at one of them. */
Score climb_bound_between(const Climb *climb, Edge pair);

/* Scores the one or two families that change. */
Status climb_apply(Task *task, Climb *climb, Move move);

void climb_freeze(Climb *climb, Edge pair, bool frozen);

/* Applies the best move for as long as that gains, and drops edges that gain nothing. */
Steer climb_to_top;
