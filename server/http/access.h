/* Who may call. It belongs to the loop's thread. */
#pragma once

#include <sys/socket.h>

#include "server/http/exchange.h"

typedef struct {
    uint8_t digest[32]; /* equal lengths make the comparison constant in time */
    const char *name;   /* "token-N", by its line, if the file gives none */
    bool read_only;
} Token;

typedef struct {
    Arena arena;
    LIST(Token) list;
} Tokens;

/* Each line is a token, then optionally a name, then optionally `read`. Blank lines and those
 * that start with # are skipped. No error quotes the text. Free `tokens->arena` afterwards. */
Status tokens_parse(Task *task, Bytes text, Tokens *tokens);

typedef struct {
    Tokens tokens;       /* none: only requests addressed to loopback are served */
    const char *origins; /* that other sites' pages may call from, separated by commas; or NULL */
} Access;

/* Refuses a foreign Host or Origin, and adds the CORS headers for a listed Origin. */
Status access_check_site(Task *task, const Access *access, Exchange *exchange);

/* Finds the request's token. `*token` is NULL where none is needed. */
Status access_check_token(Task *task, const Access *access, Exchange *exchange,
                          const Token **token);

/* Adds the headers that answer a browser's preflight request. */
Status access_allow_preflight(Task *task, Exchange *exchange);

bool address_is_loopback(const struct sockaddr *address);
