#include "host/exec/build/inbox.h"

#include <dirent.h>
#include <unistd.h>

#include "util/file.h"

bool inbox_create(struct inbox *inbox, const char *scratch, struct words *environment, struct dprint_error *error) {
    path_of(&inbox->variable, INBOX_VARIABLE "=%s", path_of(&inbox->folder, "%s/inbox", scratch));
    words_add(environment, "%s", bytes_string(&inbox->variable));
    words_add(environment, "TT_DPRINT_SERVER=%d", getpid());
    return file_make_directory(bytes_string(&inbox->folder), error);
}

static void take_firmware(struct dprint_server *server, const char *path) {
    struct kernel_file file = {0};
    struct dprint_error error;
    if (!kernel_file_open(&file, path, &error) ||
        (file.section.has_layout && !server_add_kernel(server, &file, &error))) {
        fail_within(&error, "firmware that tt-metal has built cannot be served");
        server_notice(server, DPRINT_WARNING, error.message);
    } else {
        server_clear_new_blocks(server);
    }
    kernel_file_close(&file);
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

void inbox_collect(struct inbox *inbox, struct dprint_server *server, void (*on_opening)(void *context),
                   void *context) {
    DIR *entries = opendir(bytes_string(&inbox->folder));
    if (entries == NULL) {
        return;
    }
    SCOPED(bytes) path = {0};
    for (const struct dirent *entry = NULL; (entry = readdir(entries)) != NULL;) {
        if (entry->d_name[0] == '.') {
            continue;
        }
        on_opening(context);
        path_of(&path, "%s/%s", inbox->folder.data, entry->d_name);
        if (strncmp(entry->d_name, "start.", strlen("start.")) == 0) {
            take_cached_firmware(server, bytes_string(&path));
        } else {
            take_firmware(server, bytes_string(&path));
        }
        inbox->used = true;
        unlink(bytes_string(&path));
    }
    closedir(entries);
}

void inbox_free(struct inbox *inbox) {
    bytes_free(&inbox->folder);
    bytes_free(&inbox->variable);
}
