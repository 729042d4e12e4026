/*
 * The few functions of tt-metal through which host/exec/refit saves a program that is too large with our additions.
 * Each passes its call on unchanged if that library cannot be loaded. A tt-metal with other names is not touched.
 */
#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "host/exec/refit/refit.h"

#define EXPORT __attribute__((visibility("default")))

/* tt::llrt::get_risc_binary(), Kernel::binaries(), and finalize_offsets() of a program and of a mesh's workload. */
#define LOAD \
    "_ZN2tt4llrt15get_risc_binaryERKNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEEN6ll_api6memory7LoadingE" \
    "RKSt8functionIFvRSA_EE"
#define OLD_LOAD "_ZN2tt4llrt15get_risc_binaryESt17basic_string_viewIcSt11char_traitsIcEEN6ll_api6memory7LoadingE"
#define IMAGES "_ZNK2tt8tt_metal6Kernel8binariesEm"
#define OLD_IMAGES "_ZNK2tt8tt_metal10KernelImpl8binariesEj"
#define FINALIZE_PROGRAM "_ZN2tt8tt_metal6detail11ProgramImpl16finalize_offsetsEPNS0_7IDeviceE"
#define FINALIZE_WORKLOAD "_ZN2tt8tt_metal11distributed16MeshWorkloadImpl16finalize_offsetsEPNS1_10MeshDeviceE"

typedef void *images_function(const void *kernel, uint64_t build_key);

EXPORT load_function hook_load __asm__(LOAD);
EXPORT old_load_function hook_old_load __asm__(OLD_LOAD);
EXPORT images_function hook_images __asm__(IMAGES);
EXPORT images_function hook_old_images __asm__(OLD_IMAGES);
EXPORT finalize_function hook_finalize_program __asm__(FINALIZE_PROGRAM);
EXPORT finalize_function hook_finalize_workload __asm__(FINALIZE_WORKLOAD);

static const struct refit *_Atomic refit;

static Dl_info own_library(void) {
    Dl_info own = {0};
    dladdr((const void *)&refit, &own);
    return own;
}

/* This library may have been named through a link. */
static void load_refit(void) {
    char path[PATH_MAX + sizeof REFIT_LIBRARY];
    if (realpath(own_library().dli_fname, path) != NULL) {
        memcpy(strrchr(path, '/') + 1, REFIT_LIBRARY, sizeof REFIT_LIBRARY);
        void *library = dlopen(path, RTLD_NOW);
        refit = library != NULL ? dlsym(library, REFIT_SYMBOL) : NULL;
    }
}

static const struct refit *start_refit(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load_refit);
    return refit;
}

struct library_at {
    size_t index;
    char path[PATH_MAX];
};

static int copy_library_path(struct dl_phdr_info *library, size_t size, void *context) {
    struct library_at *wanted = context;
    (void)size;
    return wanted->index-- == 0 && snprintf(wanted->path, sizeof wanted->path, "%s", library->dlpi_name) >= 0;
}

/* Python loads tt-metal where RTLD_NEXT does not look, and a package may have renamed the file. So each is asked. */
static void *search_libraries(const char *name) {
    for (size_t index = 0;; index++) {
        struct library_at at = {.index = index};
        if (dl_iterate_phdr(copy_library_path, &at) == 0) {
            fprintf(stderr, "tt-dprint: error: no library of this process has %s\n", name);
            abort();
        }
        void *library = dlopen(at.path, RTLD_LAZY | RTLD_NOLOAD);
        void *function = library != NULL ? dlsym(library, name) : NULL;
        Dl_info holder;
        if (function != NULL && dladdr(function, &holder) != 0 && holder.dli_fbase != own_library().dli_fbase) {
            return function; /* the library stays open, so that this stays valid */
        }
        if (library != NULL) {
            dlclose(library);
        }
    }
}

/* Sets the variable `real` to the function that a hook stands in for. */
#define FIND_REAL(type, name) \
    static void *_Atomic found; \
    if (found == NULL) { \
        found = search_libraries(name); \
    } \
    type *real = __extension__(type *) found

const void *hook_load(const void *path, int manner, const void *callback) {
    FIND_REAL(load_function, LOAD);
    return start_refit() != NULL ? refit->load(real, path, manner, callback) : real(path, manner, callback);
}

const void *hook_old_load(size_t path_size, const char *path, int manner) {
    FIND_REAL(old_load_function, OLD_LOAD);
    return start_refit() != NULL ? refit->old_load(real, path_size, path, manner) : real(path_size, path, manner);
}

static void *show_images(void *images) {
    if (refit != NULL) {
        refit->see_images(images);
    }
    return images;
}

void *hook_images(const void *kernel, uint64_t build_key) {
    FIND_REAL(images_function, IMAGES);
    return show_images(real(kernel, build_key));
}

void *hook_old_images(const void *kernel, uint64_t build_key) {
    FIND_REAL(images_function, OLD_IMAGES);
    return show_images(real(kernel, build_key));
}

static void finalize(finalize_function *real, void *program, void *device) {
    if (refit != NULL) {
        refit->finalize(real, program, device);
    } else {
        real(program, device);
    }
}

void hook_finalize_program(void *program, void *device) {
    FIND_REAL(finalize_function, FINALIZE_PROGRAM);
    finalize(real, program, device);
}

void hook_finalize_workload(void *workload, void *device) {
    FIND_REAL(finalize_function, FINALIZE_WORKLOAD);
    finalize(real, workload, device);
}
