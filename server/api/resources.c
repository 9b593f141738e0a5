#include "server/api/resources.h"

#include "server/base/clock.h"

Status call_page(Call *call, Page *page) {
    *page = (Page){.limit = 100};
    TRY(call_integer_parameter(call, "limit", 1, LIMIT_PAGE, &page->limit));
    return call_integer_parameter(call, "after", 0, INT64_MAX, &page->after);
}

Status call_reply_page(Call *call, json_t *items, int64_t next) {
    return call_reply(call, json_pack("{so so}", "items", items, "next",
                                      next ? json_integer(next) : json_null()));
}

static Status list_page(Call *call, const Kind *kind, Summarise *summarise, json_t *items,
                        int64_t *next) {
    Page page;
    ResourceList found = {0};
    TRY(call_page(call, &page));
    SCOPED_READ read = {0};
    TRY(store_read(call->task, call->service->store, &read));
    TRY(resources_select_page(call->task, read.db, kind->name, page.after, page.limit + 1, &found));
    if (found.count > (size_t)page.limit)
        *next = found.items[--found.count - 1].key;
    for (size_t i = 0; i < found.count; i++) {
        const Resource *resource = &found.items[i];
        json_t *item = json_pack("{ss ss}", "id", resource->id, "created",
                                 timestamp_of(resource->created).text);
        Status status = summarise(call, read.db, resource, item);
        if (status == STATUS_NOT_FOUND) /* deleted since the page was read */
            continue;
        TRY(status);
        json_array_append_new(items, item);
    }
    return STATUS_OK;
}

Status call_list(Call *call, const Kind *kind, Summarise *summarise) {
    json_t *items = json_array();
    int64_t next = 0;
    TRY(list_page(call, kind, summarise, items, &next));
    return call_reply_page(call, items, next);
}

Status call_delete(Call *call, const Kind *kind) {
    return service_delete(call->task, call->service, kind, call->id, call->origin);
}
