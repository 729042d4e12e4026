// The hooks of --check, which tt_metal_hooks.hpp includes. tt_metal_checks.hpp defines what this file declares.
#ifndef DPRINT_TT_METAL_CHECK_HOOKS_HPP
#define DPRINT_TT_METAL_CHECK_HOOKS_HPP

// `exec` defines DPRINT_CHECKS_. The math RISC touches neither buffers nor the NoC.
#if DPRINT_HAS_WAIT_SLOT_ && defined(DPRINT_CHECKS_) && ((DPRINT_WITHOUT_ + 0) & 8) == 0 && \
    !(defined(COMPILE_FOR_TRISC) && COMPILE_FOR_TRISC == 1)
#define DPRINT_CHECKS_BUFFERS_ 1
#else
#define DPRINT_CHECKS_BUFFERS_ 0
#endif

#if DPRINT_CHECKS_BUFFERS_ && !defined(COMPILE_FOR_TRISC)
#define DPRINT_CHECKS_TRANSFERS_ 1
#else
#define DPRINT_CHECKS_TRANSFERS_ 0
#endif

#if DPRINT_CHECKS_BUFFERS_

#define DPRINT_HOOK_BEFORE_GO_() dprint_begin_checks_()
#define DPRINT_HOOK_RETURN_() dprint_end_checks_()
#define DPRINT_HOOK_CLAIM_(produces, cb, pages) dprint_check_claim_(produces, cb, pages)
#define DPRINT_HOOK_GRANT_(produces, cb, pages, ...) ((__VA_ARGS__) && (dprint_check_claim_(produces, cb, pages), true))
#define DPRINT_CHECK_RELEASE_(produces, cb, pages) dprint_check_release_(produces, cb, pages)

#else

#define DPRINT_HOOK_BEFORE_GO_() (void)0
#define DPRINT_HOOK_RETURN_() (void)0
#define DPRINT_HOOK_CLAIM_(produces, cb, pages) (void)0
#define DPRINT_HOOK_GRANT_(produces, cb, pages, ...) __VA_ARGS__
#define DPRINT_CHECK_RELEASE_(produces, cb, pages) (void)0

#endif

#if DPRINT_CHECKS_TRANSFERS_

DPRINT_HOOK_FUNCTION_ void dprint_note_status_read_(uint32_t counter);
DPRINT_HOOK_FUNCTION_ void dprint_note_id_(uint32_t queue, uint32_t id);
DPRINT_HOOK_FUNCTION_ void dprint_note_id_wait_(uint32_t id);

// Every barrier and flush reads one of the NoC's counters. These two add no branch to the loop that does so.
#define DPRINT_HOOK_STATUS_READ_(counter) dprint_note_status_read_(counter)
#define DPRINT_HOOK_ID_WAIT_(id) dprint_note_id_wait_(id)

#define DPRINT_HOOK_SET_ID_(queue, id) dprint_note_id_(queue, id)
#define DPRINT_HOOK_SEMAPHORE_WAIT_() dprint_note_handshake_()
#define DPRINT_HOOK_POINTER_(produces, cb) dprint_note_pointer_(produces, cb)

// The rest stand before the watcher's macros of like names, and take their arguments.
#define DPRINT_FUNCTION_HAS_(word) (__builtin_strstr(__func__, word) != nullptr)
#define DPRINT_HOOK_READ_(noc, far, near, bytes) dprint_check_read_(far, near, bytes)
#define DPRINT_HOOK_WRITE_(noc, far, near, bytes) dprint_check_write_(dprint_core_of_(far), uint32_t(far), near, bytes)
#define DPRINT_HOOK_MULTICAST_(count, noc, far, near, bytes) \
    DPRINT_FUNCTION_HAS_("semaphore") ? dprint_note_handshake_() : (void)0; \
    dprint_check_multicast_(noc, far, count, DPRINT_FUNCTION_HAS_("loopback")); \
    dprint_check_write_(dprint_core_of_(far) & dprint_::core_mask, uint32_t(far), near, bytes)
#define DPRINT_HOOK_ATOMIC_(far, is_posted) dprint_check_atomic_(dprint_core_of_(far), uint32_t(far), is_posted)
#define DPRINT_HOOK_MULTICAST_ATOMIC_(noc, far, count) \
    dprint_check_multicast_(noc, far, count, false); \
    dprint_check_atomic_(dprint_core_of_(far) & dprint_::core_mask, uint32_t(far), false)

// Where a transfer's state was set up before, the NoC's registers have its other core, and perhaps its length.
#define DPRINT_HOOK_READ_WITH_ADDR_STATE_(noc, far, near, bytes) \
    dprint_check_set_up_read_(noc, read_cmd_buf, far, near, bytes)
#define DPRINT_HOOK_READ_WITH_ADDR_AND_SIZE_STATE_(noc, far, near) \
    DPRINT_HOOK_READ_WITH_ADDR_STATE_(noc, far, near, dprint_read_state_(noc, read_cmd_buf, NOC_AT_LEN_BE))
#define DPRINT_HOOK_WRITE_WITH_ADDR_STATE_ON_(noc, queue, far, near, bytes) \
    dprint_check_write_(dprint_core_in_state_(noc, queue, NOC_RET_ADDR_COORDINATE), far, near, bytes)
#define DPRINT_HOOK_WRITE_WITH_ADDR_STATE_(noc, far, near, bytes) \
    DPRINT_HOOK_WRITE_WITH_ADDR_STATE_ON_(noc, write_cmd_buf, far, near, bytes)
#define DPRINT_HOOK_WRITE_WITH_ADDR_AND_SIZE_STATE_(noc, far, near) \
    DPRINT_HOOK_WRITE_WITH_ADDR_STATE_(noc, far, near, dprint_read_state_(noc, write_cmd_buf, NOC_AT_LEN_BE))

#else

#define DPRINT_HOOK_STATUS_READ_(...) (void)0
#define DPRINT_HOOK_ID_WAIT_(...) (void)0
#define DPRINT_HOOK_SEMAPHORE_WAIT_() (void)0
#define DPRINT_HOOK_SET_ID_(...) (void)0
#define DPRINT_HOOK_POINTER_(...) (void)0
#define DPRINT_HOOK_READ_(...) (void)0
#define DPRINT_HOOK_WRITE_(...) (void)0
#define DPRINT_HOOK_MULTICAST_(...) (void)0
#define DPRINT_HOOK_ATOMIC_(...) (void)0
#define DPRINT_HOOK_MULTICAST_ATOMIC_(...) (void)0
#define DPRINT_HOOK_READ_WITH_ADDR_STATE_(...) (void)0
#define DPRINT_HOOK_READ_WITH_ADDR_AND_SIZE_STATE_(...) (void)0
#define DPRINT_HOOK_WRITE_WITH_ADDR_STATE_ON_(...) (void)0
#define DPRINT_HOOK_WRITE_WITH_ADDR_STATE_(...) (void)0
#define DPRINT_HOOK_WRITE_WITH_ADDR_AND_SIZE_STATE_(...) (void)0

#endif

#endif
