/* The files in which people keep tensors, so that one in the wrong place is refused with the way to convert it. */
#pragma once

#include <stddef.h>

#define NPY_MAGIC "\x93NUMPY"
#define TENSOR_FILE_START_BYTES 1024u /* are enough to tell them apart */

/* From a file's name and first bytes: what it is and what to do, as in "it is ... Save ...". Null for any other file.
 */
const char *tensor_file_advice(const char *path, const void *start, size_t size);
