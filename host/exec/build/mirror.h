/* Folders of links, which stand in for a folder that we must not write. */
#pragma once

#include "util/error.h"

/* Gives `folder`, which is made if need be, a link to each entry of `real` that it lacks. `real` need not exist. */
bool mirror_folder(const char *real, const char *folder, struct dprint_error *error);

/* Replaces whatever is at `path`. */
bool mirror_link(const char *target, const char *path, struct dprint_error *error);

/* Turns each folder on the way from `root` to `relative` into a mirror, so that the last name can be replaced. */
bool mirror_open_path(const char *root, const char *relative, struct dprint_error *error);
