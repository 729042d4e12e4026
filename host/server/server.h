/* What the commands need of a server beyond its public calls. */
#pragma once

#include <dprint/server.h>

#include "decoder/elf/kernel_file.h"
#include "decoder/records/decoder.h"
#include "decoder/wire/context.h"

struct snapshot;

/* ---- Setting up. Call these before the first ELF file. ---- */

enum presence {
    BLOCK_POSSIBLE, /* the bytes may be someone else's: write only where a RISC has signed them */
    BLOCK_ABSENT,
    BLOCK_RESERVED,
};

/* Any may be null. The three that come before a print is decoded may add ELF files and name ops. */
struct server_hooks {
    enum presence (*presence)(void *context, struct dprint_core core);
    /* Comes once for each site that the server does not know. It makes serving slower. */
    void (*on_unknown_site)(void *context);
    /* Comes once for each kernel id whose ELF file the server has not got. */
    void (*on_unknown_kernel)(void *context, uint32_t id);
    /* Comes before the records of each op, perhaps several times. */
    void (*name_op)(void *context, uint32_t process, uint32_t op);
    /* May add to the message. */
    void (*on_fault)(void *context, const struct dprint_fault *fault, struct bytes *message);
    void *context;
};

void server_set_hooks(struct dprint_server *server, const struct server_hooks *hooks);

/* Who makes the findings of --check. */
struct check_listener {
    piece_listener *on_piece;
    /* Takes the place of the notice that a stack has overflowed. It may hear of one overflow again. */
    void (*on_overflow)(void *context, const struct check_origin *origin);
    /* Comes after each poll, and may put events. If it is urgent, nothing should be held back. */
    void (*settle)(void *context, bool is_urgent);
    void *context;
};

void server_listen_to_checks(struct dprint_server *server, const struct check_listener *listener);

/* Tells that listener, if there is one, of an overflow that the device has reported. */
void server_pass_overflow(struct dprint_server *server, struct dprint_core core, uint32_t risc);

/* Makes the other launches print nothing, as far as a kernel can tell: see settings_set_filter(). */
void server_set_filter(struct dprint_server *server, const struct launch_filter *filter);

/* For a filter that names ops, between polls. While kernels run, both of its ids may only rise. */
void server_skip_ops(struct dprint_server *server, uint32_t index, struct skipped_ops skipped);

/* Drops the prints of an op that may have run before it could be skipped. Call it before the op's records. */
void server_leave_op_out(struct dprint_server *server, uint32_t process, uint32_t op);

/* Sets the two words that a kernel finds in DPRINT_SETTINGS_->tap. */
void server_set_tap(struct dprint_server *server, uint64_t tap);

/* The caller reports the RISCs that are halted or still running, so the server says nothing of them. */
void server_leave_unfinished_to_caller(struct dprint_server *server);

/* ---- Kernels and chips. ---- */

bool server_add_kernel(struct dprint_server *server, const struct kernel_file *file, struct dprint_error *error);

/* Names the kernel that this RISC runs on every core of the type, for kernels that have no id. */
void server_name_kernel(struct dprint_server *server, uint32_t core_type, uint32_t risc, const char *name);

/*
 * Clears the blocks that are new since the last poll. In the reserved ones, it also shares out the rings and sets the
 * filter. No kernel may be running in them. A block on an unused chip is cleared when the chip becomes used.
 */
void server_clear_new_blocks(struct dprint_server *server);

/* An unused chip is neither read nor written. Every chip starts as used. */
void server_set_chip_used(struct dprint_server *server, uint32_t chip, bool used);

/* Gives a chip a selection of its own, or with null the server's again, and clears its blocks. No kernel may run. */
void server_select(struct dprint_server *server, uint32_t chip, const struct dprint_selection *selection);

/* Whether no chip is in use, or nothing has happened on them for a while. Polls may then be further apart. */
bool server_is_quiet(const struct dprint_server *server);

bool server_chip_is_lost(const struct dprint_server *server, uint32_t chip);

/* Whether it has said "later" to the latest access, as a remote chip does while tt-metal has its queue. */
bool server_chip_is_busy(const struct dprint_server *server, uint32_t chip);

/* While it is patient, an access waits for that queue. */
void server_set_patient(struct dprint_server *server, bool is_patient);

/* Takes a failure of the caller's own access to a chip as it would one of the server's. */
void server_access_failed(struct dprint_server *server, uint32_t index, const struct dprint_error *error);

/* ---- Adding to the records and the capture. ---- */

void server_notice(struct dprint_server *server, enum dprint_severity severity, const char *message);

/*
 * Says which process of the command has a chip from now on. Processes count from 1. A launch belongs to the process
 * that has the chip when the launch is read, so show what the earlier process has left first.
 */
void server_set_process(struct dprint_server *server, uint32_t chip, uint32_t process, uint32_t pid);

/* The latest text for an op applies to the records that follow. It may be null. */
void server_set_op_text(struct dprint_server *server, uint32_t process, uint32_t op, enum op_part part,
                        const char *text);

/* For an event that the server itself has no part in, such as a tensor's. */
void server_put_event(struct dprint_server *server, struct event event);

/* Keeps a fact about the run in the capture, such as its "command". A later value replaces an earlier one. */
void server_note_fact(struct dprint_server *server, const char *key, const char *value);

/* Stores the facts of a hang, from which the decoder makes its report, and writes the capture out. */
void server_report_hang(struct dprint_server *server, const struct snapshot *snapshot, enum dprint_severity severity);

/* Says that the kernels of the latest report have gone on. */
void server_report_motion(struct dprint_server *server);

/*
 * Shows all that a stopped RISC has printed, and then why it stopped, unless `reason` is null. The end of the run does
 * not mention the RISC again.
 */
void server_explain(struct dprint_server *server, struct dprint_core core, uint32_t risc, enum dprint_severity severity,
                    const char *reason);

/* Shows all that the rings hold. A ring in `overwrite` mode is read only this once. */
void server_drain(struct dprint_server *server);

/* Shows all that the rings hold, and writes the capture out. It leaves rings in `overwrite` mode alone. */
void server_flush(struct dprint_server *server);

/* ---- Asking. ---- */

/* What one RISC says of itself in the print block. */
struct risc_report {
    enum dprint_risc_state state;
    uint32_t launch;     /* how many kernels it has started; zero if none */
    uint32_t op, kernel; /* of the latest launch, or zero */
    struct {
        uint32_t op, kernel;
    } earlier[DPRINT_MAX_LOG_DEPTH]; /* the launches before that which the log still has, the latest first */
    uint32_t earlier_count;
    uint32_t progress; /* changes when it sends or drops a print */
    /* This is set also for a RISC that has not set its part of the block up. */
    uint32_t wait_slot[DPRINT_WAIT_SLOT_BYTES / 4];
};

struct core_report {
    struct dprint_core core;
    struct risc_report reports[DPRINT_MAX_RISCS]; /* by RISC */
    /* These two are only for a block that this server has cleared. */
    bool shows_firmware; /* it says that its core is idle, or has a ring */
    bool holds_garbage;  /* where a ring's signature belongs */
};

/* Of print blocks. An Ethernet core may have two, of which at most one is in use. */
size_t server_block_count(const struct dprint_server *server);

/* Reads a block with at most one access: a resting core is as the last sweep found it. False if it cannot be read now;
 * `report->core` is always set. */
bool server_read_block(struct dprint_server *server, size_t index, struct core_report *report);

/* Around a pass over all blocks. A shared simulator then reads them together. */
void server_begin_reading_blocks(struct dprint_server *server);
void server_end_reading_blocks(struct dprint_server *server);

/* Whether a poll has seen a RISC, selected or not, that a failed assertion has halted. */
bool server_has_halt(const struct dprint_server *server);

/* As a simulator does at an error. */
bool server_device_has_stopped(const struct dprint_server *server);

/* Lets the hooks supply the names that a launch's records need. Either id may be zero. */
void server_prepare_names(struct dprint_server *server, uint32_t chip, uint32_t op, uint32_t kernel);

/* These ask the hooks first. They return null if nothing is known; a string lives as long as the server. */
const char *server_kernel_path(struct dprint_server *server, uint32_t id);
const char *server_kernel_name(struct dprint_server *server, uint32_t id);
struct op_texts server_op_texts(struct dprint_server *server, uint32_t chip, uint32_t op);

/* The process that has the chip now, or zero. */
uint32_t server_process(const struct dprint_server *server, uint32_t chip);

/* Appends a RISC's last print, as in "reader.cpp:10: waiting". False if none has been shown of its latest launch. */
bool server_last_print(const struct dprint_server *server, struct dprint_core core, uint32_t risc, struct bytes *text);

/* The RISCs of which anything has been shown. */
uint32_t server_ring_count(const struct dprint_server *server);

/* The selected RISCs that were inside a kernel when the server finished. */
uint32_t server_unfinished_count(const struct dprint_server *server);
