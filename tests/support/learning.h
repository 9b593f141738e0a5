/* Running learners by name, under knowledge that is written out or drawn at random. */
#pragma once

#include "core/learn/learn.h"
#include "tests/support/fixtures.h"

const Algorithm *algorithm_named(const char *name);

/* From edges in the words of fixture_graph, such as "A>B". */
const Knowledge *knowledge_from(Names names, const char *required, const char *forbidden);

/* Required and forbidden edges, tiers and a limit on parents, all of which `dag` obeys. */
const Knowledge *knowledge_true_of(const Graph *dag, Random *random);

/* The result with every option at its default. NULL states no knowledge. */
LearnResult learned(const Algorithm *algorithm, const View *view, const Knowledge *knowledge);
