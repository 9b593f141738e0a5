/* Listing and deleting, which are the same for every kind. */
#pragma once

#include "server/api/call.h"

#define PAGE_PARAMETERS "limit after"

typedef struct {
    int64_t after; /* the `next` of the page before, or 0 */
    int64_t limit;
} Page;

Status call_page(Call *call, Page *page);

/* Answers {"items", "next"}. `next` is 0 on the last page, and is printed as null. */
Status call_reply_page(Call *call, json_t *items, int64_t next);

/* Adds a kind's own members to {"id", "created"}. It should not load the resource into memory. */
typedef Status Summarise(Call *call, Db *db, const Resource *resource, json_t *item);

Status call_list(Call *call, const Kind *kind, Summarise *summarise);
Status call_delete(Call *call, const Kind *kind);
