/*
 * The few functions of tt-metal through which host/exec/refit saves a program that is too large with our additions.
 * Each passes its call on unchanged if that library cannot be loaded. A tt-metal with other names is not touched.
 */
#include <dlfcn.h>
#include <limits.h>
#include <pthread.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "host/exec/preload/real_function.h"
#include "host/exec/refit/refit.h"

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

/* This library may have been named through a link. */
static void load_refit(void) {
    char path[PATH_MAX + sizeof REFIT_LIBRARY];
    if (realpath(own_library_path(), path) != NULL) {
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
