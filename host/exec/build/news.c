#include "host/exec/build/news.h"

#include <dirent.h>
#include <libgen.h>
#include <sys/stat.h>

#include "decoder/arch/lists.h"
#include "util/file.h"

#define MAX_NOTE_BYTES 256u

static bool is_first_time(struct map *seen, const void *key, size_t size) {
    const size_t count = map_count(seen);
    map_slot(seen, key, size, 1);
    return map_count(seen) != count;
}

/* Each link makes a new file. */
static bool is_new(struct build_news *news, const char *path) {
    struct stat status;
    if (stat(path, &status) != 0) {
        return false;
    }
    const uint64_t key[] = {status.st_ino, (uint64_t)status.st_mtim.tv_sec, (uint64_t)status.st_mtim.tv_nsec};
    return is_first_time(&news->firmware, key, sizeof key);
}

static void add_firmware(struct dprint_server *server, const char *path) {
    SCOPED_BY(kernel_file_close) struct kernel_file file = {0};
    struct dprint_error error;
    if (!kernel_file_open(&file, path, &error) ||
        (file.section.has_layout && !server_add_kernel(server, &file, &error))) {
        fail_within(&error, "firmware that tt-metal has built cannot be served");
        server_notice(server, DPRINT_WARNING, error.message);
    }
}

void build_news_take_firmware(struct build_news *news, struct dprint_server *server, const struct cache *cache,
                              const char *const *environment) {
    SCOPED(bytes) folder = {0};
    SCOPED(bytes) path = {0};
    DIR *entries = opendir(cache_files_firmware(cache->folder.data, environment, &folder));
    if (entries == NULL) {
        return;
    }
    for (const struct dirent *entry = NULL; (entry = readdir(entries)) != NULL;) {
        const char *suffix = strrchr(entry->d_name, '.');
        if (suffix != NULL && strcmp(suffix, ".elf") == 0 &&
            is_new(news, path_of(&path, "%s/%s", folder.data, entry->d_name))) {
            add_firmware(server, path.data);
        }
    }
    closedir(entries);
    server_clear_new_blocks(server);
}

/* Appends what a build lacks, as in "prints and wait marks", and then what the user will miss. */
static void describe_loss(struct bytes *out, uint32_t without) {
    static const struct {
        uint32_t feature;
        const char *name, *effect;
    } losses[] = {
        {DPRINT_WITHOUT_PRINTS, "prints", "Its prints and assertions are left out."},
        {DPRINT_WITHOUT_TAPS, "taps", "--tap does not see its buffers."},
        {DPRINT_WITHOUT_WAIT_MARKS, "wait marks", "A hang report cannot show where it waits."},
        {DPRINT_WITHOUT_CHECKS, "checks", "--check does not see its buffers and transfers."},
    };
    const char *reason = without == DPRINT_WITHOUT_CHECKS ? "its code or its stack has no room for them"
                                                          : "with them it is too large for tt-metal";
    SCOPED(bytes) effects = {0};
    for (size_t i = 0; i < COUNT_OF(losses); i++) {
        if ((without & losses[i].feature) != 0) {
            without &= ~losses[i].feature;
            bytes_printf(out, "%s%s", effects.size == 0 ? "" : without == 0 ? " and " : ", ", losses[i].name);
            bytes_printf(&effects, " %s", losses[i].effect);
        }
    }
    bytes_printf(out, ", because %s.%s", reason, bytes_string(&effects));
}

/* tt-metal's folders have the long names, as in trisc0. */
static const char *short_risc_name(const char *folder_name) {
    const struct arch *arch = arch_get(DPRINT_WORMHOLE);
    for (uint32_t risc = 0; risc < arch_risc_count(arch, DPRINT_TENSIX); risc++) {
        if (strcasecmp(arch_risc(arch, DPRINT_TENSIX, risc).long_name, folder_name) == 0) {
            return arch_risc(arch, DPRINT_TENSIX, risc).name;
        }
    }
    return folder_name;
}

static void say_smaller_build(struct build_news *news, struct dprint_server *server, char *path) {
    SCOPED_BY(kernel_file_close) struct kernel_file file = {0};
    SCOPED(bytes) message = {0};
    struct dprint_error ignored; /* tt-metal has just loaded it */
    struct kernel_place place;
    if (!kernel_file_open(&file, path, &ignored) || file.without == 0 || !kernel_place_parse(&place, dirname(path))) {
        return;
    }
    bytes_printf(&message, "the kernel %s/%s runs on %s without ", place.name, place.hash, short_risc_name(place.risc));
    const bool lacks_checks = news->has_checks && file.without == DPRINT_WITHOUT_ANYTHING;
    describe_loss(&message, file.without | (lacks_checks ? DPRINT_WITHOUT_CHECKS : 0));
    if (is_first_time(&news->said, message.data, message.size)) {
        /* The user has asked for prints and taps, and gets the marks unasked. */
        server_notice(server, file.without == DPRINT_WITHOUT_WAIT_MARKS ? DPRINT_NOTE : DPRINT_WARNING,
                      bytes_string(&message));
    }
}

static void say_deep_stack(struct build_news *news, struct dprint_server *server, const char *folder) {
    SCOPED(bytes) path = {0};
    SCOPED(bytes) sizes = {0};
    SCOPED(bytes) message = {0};
    struct dprint_error ignored;
    struct kernel_place place;
    if (!file_load(path_of(&path, "%s/" DEEP_STACK, folder), MAX_NOTE_BYTES, &sizes, &ignored) ||
        !kernel_place_parse(&place, folder)) {
        return;
    }
    bytes_printf(&message, "the kernel %s/%s may overflow the stack of %s: %s. That can cause wrong results or a hang",
                 place.name, place.hash, short_risc_name(place.risc), bytes_string(&sizes));
    if (is_first_time(&news->said, message.data, message.size)) {
        server_notice(server, DPRINT_WARNING, bytes_string(&message));
    }
}

void build_news_take(struct build_news *news, struct dprint_server *server, const char *text) {
    if (strcmp(text, NEWS_CANNOT_SHRINK) == 0) {
        server_notice(server, DPRINT_WARNING,
                      "tt-metal has refused a program as too large, and tt-dprint may be the cause: its kernels could "
                      "not be built again with less. They are smallest with --hang-after 0, and without --tap");
    } else if (strcmp(text, NEWS_FIRMWARE_TOO_LARGE) == 0) {
        server_notice(server, DPRINT_WARNING,
                      "tt-metal's firmware is too large for its RISC, and tt-dprint may be the cause: it adds to the "
                      "firmware, as tt-metal's watcher, profilers and assertions do. Try without one of those");
    } else if (strncmp(text, NEWS_DEEP_STACK, strlen(NEWS_DEEP_STACK)) == 0) {
        say_deep_stack(news, server, text + strlen(NEWS_DEEP_STACK));
    } else if (strncmp(text, NEWS_SMALLER_BUILDS, strlen(NEWS_SMALLER_BUILDS)) == 0) {
        SCOPED_MEMORY char *paths = strdup(text + strlen(NEWS_SMALLER_BUILDS));
        for (char *rest = paths; rest != NULL;) {
            say_smaller_build(news, server, strsep(&rest, "\n"));
        }
    }
}

void build_news_free(struct build_news *news) {
    map_free(&news->firmware);
    map_free(&news->said);
}
