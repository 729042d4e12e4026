/* Whole files, paths and folders. */
#pragma once

#include <sys/types.h>

#include "util/bytes.h"
#include "util/error.h"

/* It also waits for a descriptor that another program has made non-blocking. `name` is for the message. */
bool file_write_all(int fd, const void *data, size_t size, const char *name, struct dprint_error *error);

/*
 * For a program, and not for the library. file_write_all() asks this whenever a signal interrupts it, and fails at the
 * second yes with nothing written in between.
 */
void file_set_give_up_test(bool (*should_give_up)(void));

/* Closes the descriptors from `first` on that this program was started with: those that exec() would pass on. */
void file_close_inherited(int first);

/* A file that cannot be read, or is larger than `limit`, is the user's error. */
bool file_load(const char *path, size_t limit, struct bytes *contents, struct dprint_error *error);

bool file_save(const char *path, const struct bytes *contents, struct dprint_error *error);

/* Replaces what `path` held, and returns its text. */
const char *path_of(struct bytes *path, const char *format, ...) __attribute__((format(printf, 2, 3)));

bool file_exists(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Calls `visit` with the path of each entry whose name does not start with a dot. */
void file_visit_folder(const char *folder, void (*visit)(const char *path));

/* With all that it holds. Links are not followed. */
void file_remove_tree(const char *path);

/* False unless both exist. */
bool file_is_same(const char *path, const char *other_path);

/* With its parents. */
bool file_make_directory(const char *path, struct dprint_error *error);
