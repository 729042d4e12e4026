#include "host/watch/place.h"

#include "decoder/elf/debug_calls.h"
#include "host/watch/source_call.h"
#include "util/error.h"

#define MAX_CALL_DEPTH 8u
#define LOCATED 1 /* in a use's entry, which has no distance */
#define FABRIC_FOLDER "/tt_metal/fabric/hw/"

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
        "/tt_metal/hw/",    "/tt_metal/tt-llk/", "/tt_metal/third_party/", FABRIC_FOLDER,
        "/tt_metal/tools/", "/sfpi/include/",    "/sfpi/compiler/",        NULL};
    if (file[0] == 0) {
        return true;
    }
    return strcmp(file, kernel->facts.source) != 0 && (is_ours(file) || contains_any(file, folders));
}

static bool keeps_own_counters(const char *file) {
    return contains_any(file, (const char *const[]){FABRIC_FOLDER, "/socket_api.h", "/prefetcher_pipe.h",
                                                    "/cross_node_dfb.h", "/remote_circular_buffer", NULL});
}

/* An object's method says less than the free function that it calls: `wait`, against `noc_semaphore_wait`. */
static bool names_its_subject(const char *function) {
    return strncmp(function, "noc_", strlen("noc_")) == 0 || strncmp(function, "remote_cb_", strlen("remote_cb_")) == 0;
}

/* A place, while its frames are added from the innermost on. */
struct trace {
    struct hang_kernel *kernel;
    struct place place;
    const char *called;  /* the function that the place's first line calls, or null */
    bool is_in_protocol; /* it has come through a file that keeps its own counters */
    struct frame inner;
};

static void add_frame(struct trace *trace, const struct frame *frame) {
    const struct hang_kernel *kernel = trace->kernel;
    struct place *place = &trace->place;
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
    trace->is_in_protocol |= keeps_own_counters(frame->file);
    bool is_better = place->call == NULL || !names_its_subject(place->call) || names_its_subject(frame->function);
    if (place->line_count == 0 && frame->function[0] != 0) {
        trace->called = frame->function;
        place->call = is_better ? frame->function : place->call;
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

static void add_frames(struct trace *trace, const struct frames *frames) {
    for (uint32_t i = 0; i < frames->count; i++) {
        if (trace->inner.file == NULL || !is_split_off(&trace->inner, &frames->items[i])) {
            add_frame(trace, &frames->items[i]);
        }
        trace->inner = frames->items[i];
    }
}

static void follow_calls(struct trace *trace, uint32_t address, uint32_t ra) {
    for (uint32_t depth = 0; depth < MAX_CALL_DEPTH; depth++) {
        struct frames frames;
        struct call call;
        debug_info_frames(&trace->kernel->debug, address, &frames);
        add_frames(trace, &frames);
        if (!elf_find_call(trace->kernel->debug.elf, address, ra, &call)) {
            break;
        }
        address = call.address;
        ra = call.is_tail ? ra : 0;
    }
}

/* Ends the trace, and gives the place its subject. */
static struct source_call read_call(struct trace *trace) {
    struct source_call call = {0};
    choose_main_line(&trace->place, trace->kernel);
    if (trace->place.line_count != 0 && trace->called != NULL) {
        call = source_call_read(trace->place.lines[0], trace->called);
    }
    trace->place.subject = call.subject[0] == 0 ? NULL : hang_kernel_keep_text(trace->kernel, call.subject);
    return call;
}

void place_find(struct place *place, struct hang_kernel *kernel, uint32_t address, uint32_t ra) {
    struct trace trace = {.kernel = kernel};
    follow_calls(&trace, address, ra);
    read_call(&trace);
    *place = trace.place;
}

static void add_use(struct trace *trace, const struct dprint_wait_site *entry) {
    struct kernel_facts *facts = &trace->kernel->facts;
    if (entry->kind == DPRINT_USE_SIGNAL && trace->is_in_protocol) {
        return; /* it goes to a router or a buffer's other end, and is none for a kernel's semaphore */
    }
    const struct source_call call = read_call(trace);
    const struct place *place = &trace->place;
    if (entry->kind == DPRINT_USE_SIGNAL && call.subtracts) {
        return; /* a kernel takes back what it has waited for. Unlike a reset, that loses no signal */
    }
    const struct kernel_use use = {entry->kind, entry->key, place->lines[place->main_line], place->subject};
    facts->signals |= use.kind == DPRINT_USE_SIGNAL;
    VECTOR_FOR(known, &facts->uses) {
        if (known->kind == use.kind && known->key == use.key && known->line.line == use.line.line &&
            known->line.file == use.line.file) {
            return;
        }
    }
    if (place->line_count != 0) {
        VECTOR_PUSH(&facts->uses, use);
    }
}

/* In a function of tt-metal's that was not inlined, each call of that function is a use. */
static void locate_use(struct hang_kernel *kernel, const struct dprint_wait_site *entry, const struct frames *frames) {
    struct trace trace = {.kernel = kernel};
    add_frames(&trace, frames);
    if (trace.place.line_count != 0 || elf_next_call(kernel->debug.elf, entry->address, 0) == 0) {
        add_use(&trace, entry);
        return;
    }
    for (uint32_t call = 0; (call = elf_next_call(kernel->debug.elf, entry->address, call)) != 0;) {
        struct trace further = trace;
        follow_calls(&further, call, 0);
        add_use(&further, entry);
    }
}

static void visit_use(void *context, uint32_t address, const struct frames *frames) {
    struct hang_kernel *kernel = context;
    const char *number = strchr(frames->items[0].function, '<');
    VECTOR_FOR(entry, &kernel->use_entries) {
        if (entry->address == address && number != NULL && entry->kind == strtoul(number + 1, NULL, 10)) {
            locate_use(kernel, entry, frames);
            entry->distance = LOCATED;
        }
    }
}

static int by_line(const void *a, const void *b) {
    const struct kernel_use *left = a;
    const struct kernel_use *right = b;
    const int order = strcmp(left->line.file, right->line.file);
    return order != 0 ? order : compare_numbers(left->line.line, right->line.line);
}

void place_find_uses(struct hang_kernel *kernel) {
    if (kernel->use_entries.count == 0) {
        return;
    }
    /* Only its line tells whether a signal is one. */
    kernel->facts.signals = false;
    debug_info_visit_calls(&kernel->debug, DPRINT_USE_FUNCTION, visit_use, kernel);
    VECTOR_FOR(entry, &kernel->use_entries) {
        /* The next instruction is near enough to tell whose code it is, but may have another line. */
        struct trace trace = {.kernel = kernel};
        if (entry->kind == DPRINT_USE_SIGNAL && entry->distance != LOCATED) {
            follow_calls(&trace, entry->address, 0);
            kernel->facts.signals |= !trace.is_in_protocol;
        }
    }
    VECTOR_FREE(&kernel->use_entries);
    if (kernel->facts.uses.count != 0) {
        qsort(kernel->facts.uses.items, kernel->facts.uses.count, sizeof(struct kernel_use), by_line);
    }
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
        if (kernel != NULL) {
            place_find_uses(kernel);
        }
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
