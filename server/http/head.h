/* From libmicrohttpd's view of a request's head to a Request, by RFC 9112. */
#pragma once

#include <microhttpd.h>

#include "server/http/request.h"

/* `request` comes with the library's own method, target and version, and leaves with copies of
 * everything. Fails only for want of memory: a head that breaks the rules gets a `fault`. */
Status head_copy(Task *task, struct MHD_Connection *connection, const char *version,
                 Request *request);
