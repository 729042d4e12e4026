#include "host/watch/place.h"

#include "decoder/elf/debug_calls.h"
#include "util/error.h"

#define MAX_CALL_DEPTH 8u

static bool contains_any(const char *path, const char *const *parts) {
    for (; *parts != NULL; parts++) {
        if (strstr(path, *parts) != NULL) {
            return true;
        }
    }
    return false;
}

static bool is_ours(const char *file) {
    return contains_any(file, (const char *const[]){"/overlay/dprint/", "/print/dprint/", "/runtime/dprint/", NULL});
}

static bool is_library(const struct hang_kernel *kernel, const char *file) {
    static const char *const folders[] = {
        "/tt_metal/hw/",    "/tt_metal/tt-llk/", "/tt_metal/third_party/", "/tt_metal/fabric/hw/",
        "/tt_metal/tools/", "/sfpi/include/",    "/sfpi/compiler/",        NULL};
    if (file[0] == 0) {
        return true;
    }
    return strcmp(file, kernel->facts.source) != 0 && (is_ours(file) || contains_any(file, folders));
}

/* An object's method says less than the free function that it calls: `wait`, against `noc_semaphore_wait`. */
static bool names_its_subject(const char *function) {
    return strncmp(function, "noc_", strlen("noc_")) == 0 || strncmp(function, "remote_cb_", strlen("remote_cb_")) == 0;
}

static void add_frame(struct place *place, const struct hang_kernel *kernel, const struct frame *frame) {
    struct source_line line = {frame->file, frame->line};
    if (place->innermost.file == NULL && frame->file[0] != 0 && !is_ours(frame->file)) {
        place->innermost = line;
    }
    if (!is_library(kernel, frame->file)) {
        /* Past the limit, the outermost line replaces the one before it. */
        place->line_count = min_u32(place->line_count + 1, MAX_PLACE_LINES);
        place->lines[place->line_count - 1] = line;
        return;
    }
    bool is_better = place->call == NULL || !names_its_subject(place->call) || names_its_subject(frame->function);
    if (place->line_count == 0 && is_better && frame->function[0] != 0) {
        place->call = frame->function;
    }
}

/* The compiler may make a function of part of another. The call between the two is in no line of the source. */
static bool is_split_off(const struct frame *inner, const struct frame *outer) {
    bool is_lambda = strcmp(inner->function, "operator()") == 0;
    return !is_lambda && strcmp(inner->function, outer->function) == 0 && strcmp(inner->file, outer->file) == 0;
}

static void choose_main_line(struct place *place, const struct hang_kernel *kernel) {
    for (uint32_t i = 0; i < place->line_count; i++) {
        if (strcmp(place->lines[i].file, kernel->facts.source) == 0) {
            place->main_line = i;
            return;
        }
    }
}

void place_find(struct place *place, struct hang_kernel *kernel, uint32_t address, uint32_t ra) {
    struct frame inner = {.function = "", .file = ""};
    *place = (struct place){0};
    for (uint32_t depth = 0; depth < MAX_CALL_DEPTH; depth++) {
        struct frames frames;
        struct call call;
        debug_info_frames(&kernel->debug, address, &frames);
        for (uint32_t i = 0; i < frames.count; i++) {
            if (!is_split_off(&inner, &frames.items[i])) {
                add_frame(place, kernel, &frames.items[i]);
            }
            inner = frames.items[i];
        }
        if (!elf_find_call(kernel->debug.elf, address, ra, &call)) {
            break;
        }
        address = call.address;
        ra = call.is_tail ? ra : 0;
    }
    choose_main_line(place, kernel);
}

/* Most cores of an op are at the same few addresses. */
static const struct hang_risc *find_located_twin(const struct snapshot *snapshot, const struct hang_risc *risc) {
    for (const struct hang_risc *other = snapshot->riscs.items; other < risc; other++) {
        if (other->kernel == risc->kernel && other->address == risc->address && other->ra == risc->ra &&
            other->queued_address == risc->queued_address) {
            return other;
        }
    }
    return NULL;
}

void snapshot_locate(struct snapshot *snapshot) {
    VECTOR_FOR(risc, &snapshot->riscs) {
        struct hang_kernel *kernel = hang_kernel_of(risc->kernel);
        const struct hang_risc *twin = find_located_twin(snapshot, risc);
        if (twin != NULL) {
            risc->place = twin->place;
            risc->queued_place = twin->queued_place;
            continue;
        }
        if (kernel != NULL && risc->address != 0) {
            place_find(&risc->place, kernel, risc->address, risc->ra);
        }
        if (kernel != NULL && risc->queued_address != 0) {
            place_find(&risc->queued_place, kernel, risc->queued_address, 0);
        }
    }
}
