/* Queries from JSON, and their answers to it. */
#pragma once

#include "core/network/inquiry.h"
#include "server/api/call.h"

/* Reads an object's "given", "do" and "targets", each optional. The case borrows from it. */
Status case_read(Task *task, const json_t *object, Case *asked);

/* Reads a body that is valid by "networks.json#/$defs/query". */
Status inquiry_read(Task *task, const json_t *body, Inquiry *inquiry);

/* Answers the inquiry, on the slow lane if it is heavy. The reply starts with the members of
 * `head`. `averaged`: the mixture stands for uncertainty about the structure. */
Status inquiry_reply(Call *call, const Inquiry *inquiry, const Mixture *mixture,
                     const Query *queries, bool averaged, json_t *head);
