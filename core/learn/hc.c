/* Hill climbing: add, remove or reverse the edge that gains most, until none gains. */
#include "core/learn/climb.h"

Status learn_hc(Task *task, const LearnProblem *problem, LearnResult *result) {
    return climb_run(task, problem, climb_to_top, result);
}
