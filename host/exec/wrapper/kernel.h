/* Builds one RISC's kernel from its recipes in the current folder, whole or with less of ours. */
#pragma once

#include "host/exec/wrapper/image.h"
#include "host/exec/wrapper/recipe.h"

/* The name under which the recipe of the link is saved. */
#define KERNEL_PRODUCT "kernel.elf"

/* A template for mkdtemp(). */
#define DRAFT_FOLDER "dprint-draft.XXXXXX"

/* The file that the kernel takes its firmware's symbols from. Empty if there is none. */
const char *kernel_firmware_path(const struct call *link);

/* Saves that recipe. If anything has changed since the last link, the smaller builds and their notes are removed. */
bool kernel_save_link(const struct call *link, struct dprint_error *error);

/* Links the objects that tt-metal has had compiled. Returns the status, and replaces `messages` with the linker's. */
int kernel_link(const struct recipe *link, const char *output, struct bytes *messages);

/* Replaces `path` with the name of the build that has DPRINT_WITHOUT_ set to `without`. */
const char *kernel_path_without(const struct recipe *link, uint32_t without, struct bytes *path);

/* Compiles a link's objects into `folder` with further flags, and appends the link of those. For firmware too. */
bool kernel_compile_again(const struct words *link, const struct words *flags, const char *folder,
                          struct words *new_link);

/* Makes that build, unless it exists. Returns false if the compiler or the linker refuses it. */
bool kernel_build_without(const struct recipe *link, uint32_t without);

/* Lets the server find the file by its id. */
bool kernel_publish(const char *cache, const char *path, struct dprint_error *error);

/* Gives a file a second name, in place of any file of that name. */
bool file_keep_as(const char *path, const char *second_path, struct dprint_error *error);
