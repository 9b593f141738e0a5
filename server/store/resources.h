/* What all resources have in common: an id within a kind, an order, and users. A kind is the noun
 * that messages use, such as "candidate set". */
#pragma once

#include "server/store/db.h"

typedef struct {
    int64_t key; /* never reused, unlike the id */
    const char *id;
    int64_t created;
} Resource;

typedef LIST(Resource) ResourceList;

/* STATUS_CONFLICT if the id is taken. */
Status resource_insert(Task *task, Db *db, const char *kind, const char *id, int64_t *key);

/* STATUS_NOT_FOUND if there is none. The result borrows `id`. */
Status resource_select(Task *task, Db *db, const char *kind, const char *id, Resource *resource);

/* Up to `limit` resources with keys above `after`, oldest first. */
Status resources_select_page(Task *task, Db *db, const char *kind, int64_t after, int64_t limit,
                             ResourceList *page);

/* STATUS_CONFLICT, naming the users, if it is in use. The subject's own tables cascade. */
Status resource_delete(Task *task, Db *db, const char *kind, const char *id);

Status resource_insert_use(Task *task, Db *db, int64_t user, int64_t used);
