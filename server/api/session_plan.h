/* A session's fields, from JSON. Creating a session and solving its policy ahead both read them. */
#pragma once

#include "server/api/call.h"
#include "server/store/sessions.h"

#define SESSION_PLAN_SCHEMA "sessions.json#/$defs/create"

/* Reads call->body, which is valid by that schema. The plan borrows from it. */
Status session_plan_read(Call *call, SessionPlan *plan);

/* The name of the plan's `likelihood`. */
const char *session_likelihood_name(const Settings *settings);

/* The plan's fields as a request would give them, less the two ids. */
json_t *session_plan_json(const SessionPlan *plan);
