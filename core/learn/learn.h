/* Learning a structure from rows alone: the problem, the result, and the table of algorithms.
 * A new algorithm is one file with a Search, and one row of the table in learn.c. */
#pragma once

#include "core/graph/knowledge.h"
#include "core/score/independence.h"
#include "core/score/score.h"
#include "core/table/view.h"

typedef struct {
    const View *view;
    const Knowledge *knowledge; /* on the view's names; never NULL */
    ScoreSpec score;
    IndependenceTest test;
    double alpha;
    uint64_t seed;
    double effort;      /* a multiple of the algorithm's usual amount of work */
    const Graph *start; /* NULL, or a DAG that the knowledge admits */
} LearnProblem;

/* How rows with missing cells took part. */
typedef struct {
    const char *method; /* "complete" where no cell is missing */
    uint64_t rows;      /* by weight: the fewest behind any one score or test */
} RowsUsed;

typedef struct PcDetails PcDetails;           /* in pc.h */
typedef struct FrameworkSteps FrameworkSteps; /* in framework.h */

typedef struct {
    Graph dag;
    Graph pog;
    Score score; /* SCORE_NONE if a family is too large to be scored, as one from tests can be */
    RowsUsed used;
    const PcDetails *pc;         /* or NULL */
    const FrameworkSteps *steps; /* or NULL */
} LearnResult;

/* Sets result->dag to a DAG that the knowledge admits. It may set the details and `used`, and the
 * score if it knows that already. A search by score never meets a missing cell. */
typedef Status Search(Task *task, const LearnProblem *problem, LearnResult *result);

Search learn_auto, learn_pc, learn_framework, learn_ges, learn_hc, learn_tabu, learn_chow_liu,
    learn_exact;

/* The parts of a problem that only some algorithms read. */
typedef enum {
    LEARN_TEST = 1 << 0,
    LEARN_EFFORT = 1 << 1,
    LEARN_START = 1 << 2,
} LearnOption;

/* The name of each, from the lowest bit up, then NULL. */
extern const char *const learn_option_names[];

typedef struct {
    const char *name;
    Search *search;
    const ScoreRule *usual_score;
    unsigned options;   /* the LearnOptions that it takes */
    bool by_tests;      /* it tests independence, and deals with missing cells itself */
    bool searches_dags; /* so it can tell equivalent DAGs apart by rows from experiments */
} Algorithm;

/* The table, the default first. It ends with a row whose name is NULL. */
extern const Algorithm learn_algorithms[];

/* An unknown name is INVALID, and the message lists the known ones. */
Status learn_find(Task *task, const char *name, const Algorithm **algorithm);

/* INVALID if the algorithm would ignore one of the LearnOptions `given`. */
Status learn_check_options(Task *task, const Algorithm *algorithm, unsigned given);

/* The problem with every option at the algorithm's default. */
LearnProblem learn_problem(const Algorithm *algorithm, const View *view,
                           const Knowledge *knowledge);

/* Starts from a DAG, or from one DAG of a pog, plus the required edges. Going against the knowledge
 * is INVALID, and the message names the edge or the node. */
Status learn_set_start(Task *task, LearnProblem *problem, const Graph *given);

/* The variables that hold at most one value in the rows. They say nothing about any other. Yet as a
 * parent one changes a Bayesian score's prior, and could win an edge by that alone. O(cells). */
Status learn_constants(Task *task, const View *view, NodeSet *constants);

/* Checks the problem, searches, and fills in the whole result. The pog directs what the DAG's
 * class, the knowledge and any interventions decide. The same problem gives the same result on any
 * number of threads. */
Status learn_run(Task *task, const Algorithm *algorithm, const LearnProblem *problem,
                 LearnResult *result);

/* Scores the DAG on a view without missing cells, unless its search has. */
Status learn_score(Task *task, const View *view, ScoreSpec spec, LearnResult *result);

/* As learn_run, but may leave the score out: for resamples, where only the edges matter. */
Status learn_structure(Task *task, const Algorithm *algorithm, const LearnProblem *problem,
                       LearnResult *result);
