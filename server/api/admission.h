/* All that a request's head decides, so that a refusal comes before the body is sent. */
#pragma once

#include "server/api/frame.h"

/* On the loop. Finds the visit's route, actor and time limit, and sets how its body is taken. It
 * answers OPTIONS itself. */
Status visit_admit(Task *task, Visit *visit);
