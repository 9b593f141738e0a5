/* The replies of the routes that look further into the session call->id than its state does. */
#pragma once

#include "server/api/call.h"

Status session_reply_candidates(Call *call);
Status session_reply_questions(Call *call);
Status session_reply_history(Call *call);
