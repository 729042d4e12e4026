/* The server's side of what the compiler wrapper tells it: see NEWS_ in cache_files.h. */
#pragma once

#include "host/exec/build/cache.h"
#include "host/exec/build/cache_files.h"
#include "host/server/server.h"
#include "util/map.h"

/* It starts zeroed. */
struct build_news {
    bool has_firmware; /* some process has come to build or load firmware */
    struct map said;   /* the messages about smaller builds that this run has had */
};

/* Whether the sender belongs to a process that is opening its chips. */
bool build_news_is_opening(const char *text);

void build_news_take(struct build_news *news, struct dprint_server *server, const char *text);

/* For a process with this environment that is about to load firmware, which it may not build. */
void build_news_take_cached_firmware(struct build_news *news, const struct cache *cache, struct dprint_server *server,
                                     const char *const *environment);

void build_news_free(struct build_news *news);
