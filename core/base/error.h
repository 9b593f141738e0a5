/* How every fallible function reports: a Status for the program, a sentence for the user. */
#pragma once

#define STATUS_TABLE(X)                                                                            \
    X(OK, "ok")                                                                                    \
    X(MALFORMED, "malformed") /* cannot be parsed */                                               \
    X(INVALID, "invalid")     /* understood, but wrong */                                          \
    X(LIMIT, "limit")         /* right, but past a stated limit */                                 \
    X(NOT_FOUND, "not_found")                                                                      \
    X(CONFLICT, "conflict")                                                                        \
    X(PRECONDITION, "precondition")                                                                \
    X(UNAUTHORIZED, "unauthorized")                                                                \
    X(FORBIDDEN, "forbidden")                                                                      \
    X(WRONG_METHOD, "wrong_method")                                                                \
    X(UNSUPPORTED, "unsupported")                                                                  \
    X(TOO_LARGE, "too_large")                                                                      \
    X(BUSY, "busy")                                                                                \
    X(CANCELLED, "cancelled")                                                                      \
    X(TIME_LIMIT, "time_limit")                                                                    \
    X(UNAVAILABLE, "unavailable")                                                                  \
    X(NO_MEMORY, "no_memory")                                                                      \
    X(STORAGE, "storage")                                                                          \
    X(INTERNAL, "internal")

typedef enum {
#define X(name, text) STATUS_##name,
    STATUS_TABLE(X)
#undef X
} Status;

typedef struct {
    char message[1024];
} Error;

const char *status_name(Status status);

/* A message that does not fit is cut between characters, so it stays valid UTF-8. */
__attribute__((format(printf, 2, 3))) void error_set(Error *error, const char *format, ...);

/* Puts the place of a fault in front of its message: "line 3: " + "a field is missing". */
__attribute__((format(printf, 2, 3))) void error_prefix(Error *error, const char *format, ...);

/* Returns early on failure. Memory comes from arenas, so there is rarely anything to undo. */
#define TRY(call)                                                                                  \
    do {                                                                                           \
        Status tried_ = (call);                                                                    \
        if (tried_ != STATUS_OK)                                                                   \
            return tried_;                                                                         \
    } while (0)
