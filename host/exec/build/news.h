/* The server's side of what a build tells it: see NEWS_ in cache_files.h. */
#pragma once

#include "host/exec/build/cache.h"
#include "host/exec/build/cache_files.h"
#include "host/server/server.h"
#include "util/map.h"

/* It starts zeroed, and belongs to one server. */
struct build_news {
    bool has_checks;     /* the builds are for --check */
    struct map firmware; /* the files that the server has been given */
    struct map said;     /* the messages about smaller builds */
};

/* Gives the server the firmware that a process with this environment is about to load. */
void build_news_take_firmware(struct build_news *news, struct dprint_server *server, const struct cache *cache,
                              const char *const *environment);

/* Takes any other news than NEWS_FIRMWARE. */
void build_news_take(struct build_news *news, struct dprint_server *server, const char *text);

void build_news_free(struct build_news *news);
