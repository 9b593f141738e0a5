/* A session's state as JSON. */
#pragma once

#include "server/api/call.h"
#include "server/service/sessions.h"

/* Answers with the state of the session call->id. Unless `key` is
 * NULL, the receipt's number is added as that member. The text is made once for each version. */
Status session_reply(Call *call, const char *key);

/* The same with the member "batch", after an append. */
Status session_reply_batch(Call *call);

/* The Sequel of such a call, which is its context: makes the text that it will answer with. */
void session_print_ahead(void *context);

/* The members that most states lack or leave empty: `warnings`, `challenger`, and a walk's
 * `evaluated` and `trace`. */
Status session_remarks(Task *task, const SessionState *state, json_t **remarks);
