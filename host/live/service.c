#include "host/live/service.h"

#include <poll.h>
#include <stdio.h>

#include "decoder/output/filter.h"
#include "host/show/filter.h"
#include "host/tool/say.h"
#include "host/tool/stop.h"
#include "util/clock.h"
#include "util/file.h"
#include "util/process.h"

#define FLUSH_PERIOD_NS (20 * NS_PER_MS)

/* While nothing prints, the pause grows until sweeps take a small share of a CPU. */
#define SHORTEST_PAUSE_NS (50 * NS_PER_US)
#define USUAL_PAUSE_NS (2 * NS_PER_MS)
#define QUIET_PAUSE_NS (16 * NS_PER_MS)
#define LONGEST_PAUSE_NS (250 * NS_PER_MS)
#define PAUSE_PER_SWEEP 64u

bool service_open(struct service *service, const struct live_options *options, enum service_role role,
                  struct dprint_error *error) {
    service->options = options;
    service->role = role;
    service->selection = dprint_selection_create(own_environment(), error);
    if (options->checks.is_on && options->when_full.given && options->when_full.index != DPRINT_WAIT) {
        return dprint_fail(error, DPRINT_ERROR_USAGE, "--check must lose no finding, so it needs --when-full wait");
    }
    return service->selection != NULL && checker_open(&service->checker, &options->checks, error);
}

bool service_open_device(struct service *service, const char *fallback, struct dprint_error *error) {
    const struct live_options *live = service->options;
    struct dprint_device_options options = {
        .size = sizeof options,
        .seed = live->seed.value,
        .observe = service->role != SERVICE_LAUNCHES,
        .visible = environment_get(own_environment(), "TT_VISIBLE_DEVICES"),
    };
    service->device = dprint_device_open(live->device != NULL ? live->device : fallback, &options, error);
    return service->device != NULL;
}

/* As when the name after --capture was forgotten. */
static bool check_not_operand(char *const *operands, const char *capture, struct dprint_error *error) {
    for (char *const *operand = operands; capture != NULL && *operand != NULL; operand++) {
        const char *equals = strchr(*operand, '=');
        if (file_is_same(capture, *operand) || (equals != NULL && file_is_same(capture, equals + 1))) {
            return dprint_fail(error, DPRINT_ERROR_USAGE, "%s is also an operand, and the capture would replace it",
                               capture);
        }
    }
    return true;
}

static void note_words(struct service *service, const char *key, struct words *words) {
    SCOPED(bytes) text = {0};
    words_append_quoted(&text, words);
    if (text.size != 0) {
        server_note_fact(service->server, key, bytes_string(&text));
    }
    words_free(words);
}

/* For `info`, which says how a capture was made. */
static void note_origin(struct service *service) {
    struct words words = {0};
    for (char *const *operand = service->options->operands; *operand != NULL; operand++) {
        words_add(&words, "%s", *operand);
    }
    note_words(service, "command", &words);
    for (const char *const *entry = own_environment(); *entry != NULL; entry++) {
        if (strncmp(*entry, VARIABLE_PREFIX, strlen(VARIABLE_PREFIX)) == 0) {
            words_add(&words, "%s", *entry);
        }
    }
    note_words(service, "selection", &words);
    VECTOR_FOR(term, &service->options->show->filters) {
        if (filter_term_acts_on_device(term)) {
            words_add(&words, "%s=%s", term->name, term->value);
        }
    }
    note_words(service, "filter", &words);
}

static void configure_server(struct service *service) {
    note_origin(service);
    struct launch_filter filter = filter_launches(service->show.filter);
    server_set_filter(service->server, &filter);
    if (service->options->checks.is_on) {
        checker_start(&service->checker, service->server, service->device, service->show.filter);
    }
    if (show_takes_bundles(&service->show)) {
        dprint_server_allow_bundles(service->server);
    }
    if (service->options->capture != NULL || service->show.wants_launches) {
        dprint_server_record_launches(service->server);
    }
}

bool service_start(struct service *service, struct dprint_error *error) {
    const struct live_options *live = service->options;
    SCOPED(bytes) capture = {0};
    struct rank rank;
    if (stop_signal() != 0) {
        return dprint_fail(error, DPRINT_ERROR_SYSTEM, "%s", stop_reason());
    }
    stop_arm(live->timeout_ns); /* opening a named pipe may block */
    bool ok =
        rank_find(&rank, own_environment(), error) &&
        (live->capture == NULL || rank_expand_path(rank, "--capture", live->capture, &capture, error)) &&
        check_not_operand(live->operands, capture.data, error) &&
        show_open(&service->show, live->show,
                  &(struct show_context){
                      .rank = rank, .appends = service->appends, .captures = (const char *[]){capture.data, NULL}},
                  error);
    struct dprint_server_options options = {
        .size = sizeof options,
        .on_record = show_record,
        .context = &service->show,
        .selection = service->selection,
        .capture_path = capture.data,
        .rank = rank.index,
        .read_only = service->role == SERVICE_READS,
    };
    ok = ok && (service->server = dprint_server_create(service->device, &options, error)) != NULL;
    if (ok) {
        configure_server(service);
    }
    return ok;
}

void service_fail(struct service *service, const struct dprint_error *error) {
    if (service->failure.status == DPRINT_OK) {
        service->failure = *error;
    }
}

static void pause_after(struct service *service, uint64_t sweep_ns) {
    const uint64_t usual = server_is_quiet(service->server) ? QUIET_PAUSE_NS : USUAL_PAUSE_NS;
    const uint64_t longest = max_u64(usual, min_u64(sweep_ns * PAUSE_PER_SWEEP, LONGEST_PAUSE_NS));
    service->pause_ns = service->pause_ns == 0 ? SHORTEST_PAUSE_NS : min_u64(2 * service->pause_ns, longest);
    const struct timespec pause = timespec_of(service->pause_ns);
    struct pollfd waits[COUNT_OF(service->wake_fds)];
    for (size_t i = 0; i < COUNT_OF(waits); i++) {
        waits[i] = (struct pollfd){service->wake_fds[i] != 0 ? service->wake_fds[i] : -1, POLLIN, 0};
    }
    if (ppoll(waits, COUNT_OF(waits), &pause, NULL) > 0) {
        service->pause_ns = 0; /* the caller's next words are on their way */
    }
}

enum dprint_poll service_poll(struct service *service) {
    struct dprint_error error;
    enum dprint_poll poll = dprint_server_poll(service->server, &error);
    /* A notice has said what became of the chips. */
    if (poll == DPRINT_POLL_FAILED && error.status != DPRINT_ERROR_DEVICE) {
        service_fail(service, &error);
    }
    return poll;
}

bool service_step(struct service *service) {
    struct dprint_error error;
    uint64_t start = monotonic_ns();
    enum dprint_poll poll = service_poll(service);
    bool idle = !dprint_device_advance(service->device) && poll != DPRINT_POLL_BUSY;
    /* Another program may read its prints as soon as it has closed its chips. */
    bool is_due = idle || (poll != DPRINT_POLL_BUSY && service->role == SERVICE_OBSERVES);
    if (is_due || start - service->flushed_ns >= FLUSH_PERIOD_NS) {
        service->flushed_ns = start;
        if (!show_flush(&service->show, &error)) {
            service_fail(service, &error);
        }
    }
    if (idle) {
        pause_after(service, monotonic_ns() - start);
    } else {
        service->pause_ns = 0;
    }
    return poll != DPRINT_POLL_FAILED && service->failure.status == DPRINT_OK;
}

bool service_choose_core(struct service *service, const core_vector *cores, const char *flag,
                         struct dprint_core *chosen, struct dprint_error *error) {
    size_t count = 0;
    VECTOR_FOR(core, cores) {
        if (selection_riscs(service->selection, service->device, *core) != 0) {
            *chosen = *core;
            count++;
        }
    }
    return count == 1 ||
           dprint_fail(error, DPRINT_ERROR_USAGE,
                       "%s needs one core, and %zu are selected. Choose with " VARIABLE_PREFIX "CORES and _CHIPS", flag,
                       count);
}

static void note_ending(struct service *service) {
    const int *command_status = service->command_status;
    const char *reason = service->show.run_failed ? "failed" : "finished";
    if (stop_timed_out()) {
        reason = "timed out";
    } else if (stop_signal() != 0 && command_status == NULL) {
        reason = stop_reason();
    } else if (service->has_stuck_kernel) {
        reason = "stopped after a hang report";
    }
    char text[96];
    if (command_status != NULL) {
        snprintf(text, sizeof text, "%s; the command's status was %d", reason, *command_status);
        reason = text;
    }
    server_note_fact(service->server, "ending", reason);
}

int service_status(const struct service *service) {
    bool failed = service->failure.status != DPRINT_OK || service->has_stuck_kernel || service->show.run_failed ||
                  service->show.data_failed;
    return failed ? STATUS_FAILED : STATUS_DONE;
}

void service_finish_server(struct service *service) {
    struct dprint_error error;
    note_ending(service);
    service->server_has_finished = dprint_server_finish(service->server, &error);
    if (!service->server_has_finished) {
        service_fail(service, &error);
    }
}

int service_finish_output(struct service *service) {
    struct dprint_error error;
    if (service->server_has_finished && !show_finish(&service->show, &error)) {
        service_fail(service, &error);
    }
    checker_say_totals(&service->checker);
    if (service->options->checks.is_on && variables_narrow(service->selection)) {
        say(DPRINT_NOTE, "--check has seen only the cores and RISCs that the " VARIABLE_PREFIX "* variables select");
    }
    if (service->failure.status != DPRINT_OK) {
        show_flush(&service->show, &error);
        return say_failure(&service->failure);
    }
    return service_status(service);
}

int service_finish(struct service *service) {
    service_finish_server(service);
    return service_finish_output(service);
}

void service_close(struct service *service) {
    checker_close(&service->checker);
    show_close(&service->show);
    dprint_server_destroy(service->server);
    dprint_device_close(service->device);
    dprint_selection_destroy(service->selection);
    *service = (struct service){0};
}
