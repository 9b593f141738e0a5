/* The sequential method of Ekanayake and Zois as published: walk down the pairs of variables by
 * falling mutual information, taking each as evidence for the candidates that join it, until one
 * more is not worth its cost. */
#pragma once

#include "core/base/list.h"
#include "core/policy/decision.h"

typedef struct {
    double information;   /* the mutual information of the two variables */
    double cost;          /* of evaluating the pair */
    const uint8_t *links; /* by candidate, the Link that it holds; NULL where all hold the same */
    bool shared;          /* where `links` is NULL: whether they all hold an edge */
} WalkPair;

typedef struct {
    Holds holds; /* for the loss */
    Loss loss;
    const WalkPair *pairs; /* all n(n-1)/2, in byte order of their names, which breaks ties */
    size_t pair_count;
} WalkProblem;

/* One evaluated pair. */
typedef struct {
    size_t pair;             /* its place in WalkProblem.pairs */
    double stop_cost;        /* before it: the expected loss of deciding at once, */
    double continue_cost;    /* and the lower expected cost of going on */
    const double *posterior; /* after it, by candidate */
} WalkStep;

typedef struct {
    LIST(WalkStep) steps;
    const double *posterior; /* at the stop; with no steps, the start */
    double stop_cost;        /* the expected loss there */
    bool exhausted; /* it stopped because no pair was left that a possible candidate joins */
} Walk;

/* Walks from a belief that sums to 1. With E the most edges of any candidate, it takes one sort of
 * the pairs, O(M) for each disputed one, and at most E + 1 calls of loss_expected. */
Status walk_run(Task *task, const WalkProblem *problem, const double *start, Walk *walk);

/* Sets order[] to the numbers below `count` by falling information, and rising number on ties. */
void walk_rank(const double *information, uint32_t count, uint32_t *order);
