/* The headers whose values have a grammar: lists of items with parameters, as in RFC 9110. */
#pragma once

#include "server/http/request.h"

/* Whether Prefer names the preference. */
bool request_prefers(const Request *request, const char *preference);

/* Whether Content-Type holds the word, such as "json", ahead of its parameters. */
bool request_type_holds(const Request *request, const char *word);

/* A copy of Content-Type's charset. Leaves `*charset` alone if there is none. */
Status request_charset(Task *task, const Request *request, const char **charset);

/* How much Accept wants a type, whose parameters do not count; 0 is not at all. Of two types with
 * one weight, the one that it names more exactly is wanted more. */
double request_accepts(const Request *request, const char *type);
