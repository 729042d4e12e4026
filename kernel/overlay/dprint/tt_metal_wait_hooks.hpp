// The hooks that only a hang report needs: uses, and the fabric's waits. tt_metal_hooks.hpp includes this file.
#ifndef DPRINT_TT_METAL_WAIT_HOOKS_HPP
#define DPRINT_TT_METAL_WAIT_HOOKS_HPP

// ---- Uses: at the start of a function that could end another RISC's wait. They add no instruction.

#if DPRINT_HAS_WAIT_SLOT_ && defined(DPRINT_HANGS_)

template <uint32_t use>
DPRINT_HOOK_FUNCTION_ void dprint_note_use_(uint32_t key) {
    DPRINT_WAIT_ASM_("dprint_use %0, value%i1, %1" : : "n"(use), "rn"(key));
}

#define DPRINT_HOOK_USE_(use, key) dprint_note_use_<DPRINT_USE_##use>(uint32_t(key))
DPRINT_LIST_USES_;

#else
#define DPRINT_HOOK_USE_(use, key) (void)0
#endif

#if DPRINT_MARKS_WAITS_

// Before a loop that never ends.
#define DPRINT_HOOK_GIVE_UP_(kind) dprint_mark_stall_<DPRINT_WAIT_##kind>()

// Around the read barrier of a loop that polls another core. The barrier's own mark would take the loop's away.
#define DPRINT_HOOK_POLL_(kind, barrier) \
    do { \
        if constexpr (noc_mode == DM_DEDICATED_NOC) { \
            while (!ncrisc_noc_reads_flushed(noc_index)) { \
            } \
        } else { \
            barrier; \
            dprint_mark_stall_<DPRINT_WAIT_##kind>(); \
        } \
    } while (false)

#else
#define DPRINT_HOOK_GIVE_UP_(kind) (void)0
#define DPRINT_HOOK_POLL_(kind, barrier) barrier
#endif

#endif
