/* Locks that end with their block, so that TRY can return from inside it. */
#pragma once

#include <pthread.h>

static inline pthread_mutex_t *scoped_lock(pthread_mutex_t *mutex) {
    pthread_mutex_lock(mutex);
    return mutex;
}

static inline void scoped_unlock(pthread_mutex_t **mutex) {
    pthread_mutex_unlock(*mutex);
}

/* NOLINTBEGIN(bugprone-macro-parentheses): a declaration */
#define SCOPED_LOCK(mutex)                                                                         \
    __attribute__((cleanup(scoped_unlock), unused)) pthread_mutex_t *locked_ = scoped_lock(mutex)
/* NOLINTEND(bugprone-macro-parentheses) */
