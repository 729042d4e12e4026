#include "host/exec/build/inbox.h"

#include <dirent.h>
#include <unistd.h>

#include "host/exec/build/news.h"
#include "util/file.h"

bool inbox_create(struct inbox *inbox, const char *scratch, struct words *environment, struct dprint_error *error) {
    path_of(&inbox->variable, INBOX_VARIABLE "=%s", path_of(&inbox->folder, "%s/inbox", scratch));
    words_add(environment, "%s", bytes_string(&inbox->variable));
    words_add(environment, "TT_DPRINT_SERVER=%d", getpid());
    return file_make_directory(bytes_string(&inbox->folder), error);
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
        SCOPED(bytes) text = {0};
        struct build_news news = {0};
        const bool is_start = strncmp(entry->d_name, "start.", strlen("start.")) == 0;
        path_of(&text, "%s\n%s", is_start ? NEWS_CACHED_FIRMWARE : NEWS_NEW_FIRMWARE, bytes_string(&path));
        build_news_take(&news, server, bytes_string(&text));
        inbox->used = true;
        unlink(bytes_string(&path));
    }
    closedir(entries);
}

void inbox_free(struct inbox *inbox) {
    bytes_free(&inbox->folder);
    bytes_free(&inbox->variable);
}
