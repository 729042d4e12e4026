/* The names in the kernel cache that the server and the compiler wrapper share. cache.h describes the folders. */
#pragma once

#include <limits.h>
#include <stdbool.h>
#include <stdint.h>

struct bytes; /* its header is not valid C++, and this one is */

/* Raise it when the wrapper builds differently, or keeps other files. It is part of the cache's key. */
#define WRAPPER_REVISION "3"

/* In an overlay's folder. */
#define CACHE_ROOT "root"
#define CACHE_FLAGS "flags"
#define CACHE_INSTANCE "instance"
#define CACHE_KERNELS "by-id"

/* In CACHE_ROOT. */
#define OVERLAY_HEADERS "tt-dprint"
#define OVERLAY_COMPILER_FOLDER "runtime/sfpi/compiler/bin"
#define OVERLAY_REAL_COMPILER "real-compiler" /* in that folder */

/* In the folder in which tt-metal builds a kernel for one RISC. A change of the kernel removes all of them. */
#define SMALLER_PREFIX "dprint-smaller-"
#define SMALLER_FOR_RISC SMALLER_PREFIX "for-risc" /* exists if tt-metal's own ELF file there is a smaller build */
#define SMALLER_FOR_PROGRAMS SMALLER_PREFIX "for-programs" /* the builds with which refused programs have fitted */

/* In that folder too, if the kernel's calls go deeper than its stack. Its text has the two sizes. */
#define DEEP_STACK "dprint-deep-stack"

/* In the folder in which tt-metal builds a RISC's firmware: the flags for the kernels that run on it. */
#define FIRMWARE_FLAGS "dprint-flags"

/* The wrapper's file, beside our libraries. With this option it does what wrapper/program.h says. */
#define WRAPPER_NAME "compiler"
#define WRAPPER_FIT_OPTION "--dprint-fit"

/* The texts of REQUEST_BUILD. */
#define NEWS_FIRMWARE "firmware"           /* a process is about to load firmware, which may have just been linked */
#define NEWS_SMALLER_BUILDS "smaller\n"    /* it is going to run the builds whose paths follow, a line for each */
#define NEWS_CANNOT_SHRINK "cannot shrink" /* tt-metal has refused a program, and no smaller builds could be made */
#define NEWS_DEEP_STACK "deep stack\n"     /* it is going to run the kernel in the folder that follows */
#define NEWS_FIRMWARE_TOO_LARGE "firmware too large" /* even with less of ours */

/* Each replaces `path`. `cache` is an overlay's folder. */
const char *cache_files_kernel(const char *cache, uint32_t id, struct bytes *path);

/* The folder for a process with this environment. */
const char *cache_files_firmware(const char *cache, const char *const *environment, struct bytes *path);

/* tt-metal builds a kernel in kernels/NAME/HASH/RISC. */
struct kernel_place {
    char name[NAME_MAX + 1], hash[NAME_MAX + 1], risc[NAME_MAX + 1];
};

/* Returns false if it is no such folder. */
bool kernel_place_parse(struct kernel_place *place, const char *folder);
