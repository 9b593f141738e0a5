#include "server/api/feeds.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/queue.h>
#include <unistd.h>
#include <xxhash.h>

#include "server/api/frame.h"
#include "server/base/clock.h"
#include "server/base/scoped.h"

enum {
    THREADS = 16, /* so that a state that is slow to compute holds up no other */
    BUCKETS = 4096,
};

/* Between a feed's events, so that a flood of changes is few of them. */
#define PAUSE_SECONDS 0.01

typedef struct Subscriber {
    struct Subscriber *next;
    Exchange *exchange;
    bool current; /* has been offered the feed's last message */
} Subscriber;

/* A resource that a feed depends on. */
typedef struct Watch {
    LIST_ENTRY(Watch) link;
    struct Feed *feed;
    Topic topic;
} Watch;

typedef LIST_HEAD(Bucket, Watch) Bucket;

typedef struct Feed {
    struct Feed *next;
    Feeds *feeds;
    Work work;
    const Route *route;
    Id id;
    Watch watches[COUNT_OF(((Call *)0)->topics)];
    size_t watch_count;
    Subscriber *subscribers;
    Blob *last;
    double last_rendered;
    bool stale, busy; /* busy: its work is in the pool, which keeps it from being freed */
} Feed;

struct Feeds {
    pthread_mutex_t mutex;
    Api *api;
    Pool *pool;
    double streams_ended;
    Feed *first;
    Bucket buckets[BUCKETS]; /* so that a change pays nothing for the feeds of other resources */
};

static Bucket *bucket_of(Feeds *feeds, const char *id) {
    return &feeds->buckets[XXH3_64bits(id, strlen(id)) % BUCKETS];
}

static void unwatch(Feed *feed) {
    for (; feed->watch_count; feed->watch_count--)
        LIST_REMOVE(&feed->watches[feed->watch_count - 1], link);
}

static void watch(Feed *feed, const Call *call) {
    unwatch(feed);
    for (; feed->watch_count < call->topic_count; feed->watch_count++) {
        Watch *added = &feed->watches[feed->watch_count];
        *added = (Watch){.feed = feed, .topic = call->topics[feed->watch_count]};
        Bucket *bucket = bucket_of(feed->feeds, added->topic.id.text);
        LIST_INSERT_HEAD(bucket, added, link);
    }
}

static void mark_stale(Feeds *feeds, Feed *feed) {
    feed->stale = true;
    if (!feed->busy)
        feed->busy = pool_submit(feeds->pool, &feed->work);
}

void feeds_announce(void *context, const char *kind, const char *id) {
    Feeds *feeds = context;
    SCOPED_LOCK(&feeds->mutex);
    for (Watch *at = LIST_FIRST(bucket_of(feeds, id)); at; at = LIST_NEXT(at, link))
        if (strcmp(at->topic.id.text, id) == 0 && strcmp(at->topic.kind->name, kind) == 0)
            mark_stale(feeds, at->feed);
}

static void drop_subscriber(Subscriber **link) {
    Subscriber *subscriber = *link;
    *link = subscriber->next;
    exchange_end(subscriber->exchange, REPLY_COMPLETE);
    exchange_release(subscriber->exchange);
    free(subscriber);
}

static void drop_unused_feeds(Feeds *feeds) {
    for (Feed **link = &feeds->first, *feed; (feed = *link);) {
        if (feed->subscribers || feed->busy) {
            link = &feed->next;
            continue;
        }
        *link = feed->next;
        unwatch(feed);
        blob_release(feed->last);
        free(feed);
    }
}

static Status render(Call *call, Blob **message) {
    TRY(call->route->reply(call));
    Bytes data = text_bytes(&call->output);
    Text event = {0};
    TRY(text_printf(call->task, &event, "id: %" PRIu64 "\ndata: %.*s\n\n", call->version,
                    reply_length(data), data.data));
    NEED(call->task, *message = blob_new(text_bytes(&event)));
    return STATUS_OK;
}

/* Without a message the streams end, and their clients learn why when they reconnect. */
static void deliver(Feed *feed, Blob *message) {
    bool same = message && feed->last && message->size == feed->last->size &&
                memcmp(message->data, feed->last->data, message->size) == 0;
    blob_release(feed->last);
    feed->last = message;
    while (!message && feed->subscribers)
        drop_subscriber(&feed->subscribers);
    for (Subscriber *subscriber = feed->subscribers; subscriber; subscriber = subscriber->next) {
        if (!same || !subscriber->current)
            exchange_offer(subscriber->exchange, message);
        subscriber->current = true;
    }
}

static void refresh(void *context) {
    Feed *feed = context;
    Feeds *feeds = feed->feeds;
    double early = feed->last_rendered + PAUSE_SECONDS - clock_seconds();
    if (early > 0)
        usleep((useconds_t)(early * 1e6));
    pthread_mutex_lock(&feeds->mutex);
    feed->stale = false;
    pthread_mutex_unlock(&feeds->mutex);
    Frame frame;
    Blob *message = NULL;
    frame_open(&frame, feeds->api, feed->route, &(Request){"GET", feed->route->path});
    frame.task.control = &feeds->api->service->stopping;
    frame.call.id = feed->id.text;
    account_insist(&frame.account); /* or a busy moment would end the streams */
    render(&frame.call, &message);
    frame_close(&frame);
    SCOPED_LOCK(&feeds->mutex);
    watch(feed, &frame.call);
    deliver(feed, message);
    feed->last_rendered = clock_seconds();
    feed->busy = feed->stale && feed->subscribers && pool_submit(feeds->pool, &feed->work);
    if (!feed->subscribers)
        drop_unused_feeds(feeds);
}

static Feed *feed_for(Feeds *feeds, const Call *call) {
    Feed **link = &feeds->first;
    while (*link && ((*link)->route != call->route || strcmp((*link)->id.text, call->id) != 0))
        link = &(*link)->next;
    if (!*link && (*link = calloc(1, sizeof **link))) {
        (*link)->feeds = feeds;
        (*link)->work = (Work){refresh, *link};
        (*link)->route = call->route;
        snprintf((*link)->id.text, sizeof(Id), "%s", call->id);
        watch(*link, call);
    }
    return *link;
}

Status feeds_subscribe(Feeds *feeds, Call *call, double admitted) {
    call->content_type = "text/event-stream";
    TRY(call_add_header(call, "X-Accel-Buffering", "no"));
    /* Under the mutex, so that a stream that has begun is in its feed before it can end. */
    SCOPED_LOCK(&feeds->mutex);
    if (admitted <= feeds->streams_ended)
        return call_flush(call, bytes_of(""), REPLY_COMPLETE);
    Feed *feed = feed_for(feeds, call);
    Subscriber *subscriber = feed ? malloc(sizeof *subscriber) : NULL;
    NEED(call->task, subscriber);
    Status status = call_flush(call, bytes_of(""), REPLY_ENDLESS);
    if (status != STATUS_OK) {
        free(subscriber);
        return status;
    }
    exchange_share(call->exchange);
    *subscriber = (Subscriber){feed->subscribers, call->exchange};
    feed->subscribers = subscriber;
    mark_stale(feeds, feed);
    return STATUS_OK;
}

/* Drops the given stream, or all. */
static void drop_streams(Feeds *feeds, const Exchange *exchange) {
    SCOPED_LOCK(&feeds->mutex);
    if (!exchange)
        feeds->streams_ended = clock_seconds();
    for (Feed *feed = feeds->first; feed; feed = feed->next)
        for (Subscriber **link = &feed->subscribers; *link;)
            if (!exchange || (*link)->exchange == exchange)
                drop_subscriber(link);
            else
                link = &(*link)->next;
    drop_unused_feeds(feeds);
}

void feeds_unsubscribe(Feeds *feeds, Exchange *exchange) {
    drop_streams(feeds, exchange);
}

void feeds_end_streams(Feeds *feeds) {
    drop_streams(feeds, NULL);
}

Feeds *feeds_new(Api *api) {
    Feeds *feeds = malloc(sizeof *feeds);
    if (!feeds)
        return NULL;
    *feeds = (Feeds){PTHREAD_MUTEX_INITIALIZER, api, pool_new((PoolOptions){THREADS, SIZE_MAX})};
    if (feeds->pool)
        return feeds;
    free(feeds);
    return NULL;
}

void feeds_drain(Feeds *feeds) {
    if (!feeds)
        return;
    feeds_end_streams(feeds);
    pool_drain(feeds->pool);
}

void feeds_free(Feeds *feeds) {
    feeds_drain(feeds);
    if (feeds)
        pool_free(feeds->pool);
    free(feeds);
}
