#include "host/exec/build/news.h"

#include <dirent.h>
#include <libgen.h>

#include "decoder/arch/lists.h"
#include "util/file.h"

static void take_firmware(struct dprint_server *server, const char *path) {
    SCOPED_BY(kernel_file_close) struct kernel_file file = {0};
    struct dprint_error error;
    if (!kernel_file_open(&file, path, &error) ||
        (file.section.has_layout && !server_add_kernel(server, &file, &error))) {
        fail_within(&error, "firmware that tt-metal has built cannot be served");
        server_notice(server, DPRINT_WARNING, error.message);
    } else {
        server_clear_new_blocks(server);
    }
}

static void take_cached_firmware(struct dprint_server *server, const char *folder) {
    DIR *entries = opendir(folder);
    if (entries == NULL) {
        return;
    }
    SCOPED(bytes) path = {0};
    for (const struct dirent *entry = NULL; (entry = readdir(entries)) != NULL;) {
        const char *suffix = strrchr(entry->d_name, '.');
        if (suffix != NULL && strcmp(suffix, ".elf") == 0) {
            take_firmware(server, path_of(&path, "%s/%s", folder, entry->d_name));
        }
    }
    closedir(entries);
}

/* Appends what a build lacks, as in "prints and wait marks", and then what the user will miss. */
static void describe_loss(struct bytes *out, uint32_t without) {
    static const struct {
        uint32_t feature;
        const char *name, *effect;
    } losses[] = {
        {KERNEL_WITHOUT_PRINTS, "prints", "Its prints and assertions are left out."},
        {KERNEL_WITHOUT_TAPS, "taps", "--tap and --find do not see its buffers."},
        {KERNEL_WITHOUT_WAIT_MARKS, "wait marks", "A hang report cannot show where it waits."},
    };
    SCOPED(bytes) effects = {0};
    for (size_t i = 0; i < COUNT_OF(losses); i++) {
        if ((without & losses[i].feature) != 0) {
            without &= ~losses[i].feature;
            bytes_printf(out, "%s%s", effects.size == 0 ? "" : without == 0 ? " and " : ", ", losses[i].name);
            bytes_printf(&effects, " %s", losses[i].effect);
        }
    }
    bytes_printf(out, ", because with them it is too large for tt-metal.%s", bytes_string(&effects));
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
    describe_loss(&message, file.without);
    bool *was_said = map_slot(&news->said, message.data, message.size, sizeof *was_said);
    if (was_said != NULL && !*was_said) {
        *was_said = true;
        /* The user has asked for prints and taps, and gets the marks unasked. */
        server_notice(server, file.without == KERNEL_WITHOUT_WAIT_MARKS ? DPRINT_NOTE : DPRINT_WARNING,
                      bytes_string(&message));
    }
}

static bool is_about(const char *text, const char *word) {
    return strncmp(text, word, strlen(word)) == 0;
}

bool build_news_is_opening(const char *text) {
    return is_about(text, NEWS_CACHED_FIRMWARE) || is_about(text, NEWS_NEW_FIRMWARE);
}

void build_news_take(struct build_news *news, struct dprint_server *server, const char *text) {
    SCOPED_MEMORY char *copy = strdup(text);
    char *rest = copy;
    strsep(&rest, "\n");
    news->has_firmware |= build_news_is_opening(text);
    for (char *path = NULL; (path = strsep(&rest, "\n")) != NULL;) {
        if (is_about(text, NEWS_CACHED_FIRMWARE)) {
            take_cached_firmware(server, path);
        } else if (is_about(text, NEWS_NEW_FIRMWARE)) {
            take_firmware(server, path);
        } else if (is_about(text, NEWS_SMALLER_BUILDS)) {
            say_smaller_build(news, server, path);
        }
    }
}

void build_news_take_cached_firmware(struct build_news *news, const struct cache *cache, struct dprint_server *server,
                                     const char *const *environment) {
    SCOPED(bytes) folder = {0};
    news->has_firmware = true;
    take_cached_firmware(server, cache_files_firmware(cache->folder.data, environment, &folder));
}

void build_news_free(struct build_news *news) {
    map_free(&news->said);
}
