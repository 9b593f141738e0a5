/* Server-sent events. The streams of one address share a feed, which runs the route's `reply` once
 * for each burst of changes and hands the same bytes to all. Any thread may call. */
#pragma once

#include "server/api/call.h"

typedef struct Feeds Feeds;

Feeds *feeds_new(struct Api *api);
void feeds_drain(Feeds *feeds);
void feeds_free(Feeds *feeds);

/* Turns a call whose `reply` has succeeded into a stream. It ends at once if all streams were ended
 * since its token was `admitted`, by clock_seconds. */
Status feeds_subscribe(Feeds *feeds, Call *call, double admitted);
void feeds_unsubscribe(Feeds *feeds, struct Exchange *exchange);

/* A Service's listener. */
void feeds_announce(void *context, const char *kind, const char *id);

/* Ends every stream. Clients reconnect, and show their tokens again. */
void feeds_end_streams(Feeds *feeds);
