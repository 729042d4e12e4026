// The macros that host/exec/build/tap_patches.c puts into tt-metal's pushes and pops. Without a tap they are empty.
#ifndef DPRINT_TT_METAL_TAPS_HPP
#define DPRINT_TT_METAL_TAPS_HPP

#if defined(DPRINT_TAPS_) && defined(KERNEL_BUILD) && !defined(DPRINT_SERVICE_KERNEL_) && !defined(FORCE_DPRINT_OFF)
#if defined(COMPILE_FOR_BRISC) || defined(COMPILE_FOR_NCRISC) || defined(UCK_CHLKC_PACK)
#define DPRINT_TAPS_PUSHES_
#endif
#if DPRINT_FINDS_ != 0 && (defined(COMPILE_FOR_BRISC) || defined(COMPILE_FOR_NCRISC) || defined(UCK_CHLKC_UNPACK))
#define DPRINT_SCANS_POPS_
#endif
#endif

#if defined(DPRINT_TAPS_PUSHES_) || defined(DPRINT_SCANS_POPS_)
#include <dprint/tt_metal.hpp>

#include <dprint/kernel/tap.hpp>

namespace dprint_ {

// A compute RISC's own count reaches the shared register late.
DPRINT_SHARED_ void tap_push(uint32_t id, uint32_t cb, uint32_t pages) {
    if (cb < dprint_circular_buffers_()) {
        const uint32_t pushed = DPRINT_IS_COMPUTE_ ? get_local_cb_interface(cb).tiles_received
                                                   : *get_cb_tiles_received_ptr(static_cast<int>(cb));
        const bool is_shown = DPRINT_HAS_CONTEXT_ && (DPRINT_SETTINGS_->tap[cb / 32] >> cb % 32 & 1) != 0;
        tap_pages(id, cb, pages, static_cast<uint16_t>(pushed), is_shown);
    }
}

DPRINT_SHARED_ void scan_pop(uint32_t cb, uint32_t pages) {
    if (cb < dprint_circular_buffers_()) {
        const uint32_t popped =
            DPRINT_IS_COMPUTE_ ? get_local_cb_interface(cb).tiles_acked : *get_cb_tiles_acked_ptr(static_cast<int>(cb));
        scan_popped_pages(cb, pages, static_cast<uint16_t>(popped));
    }
}

} // namespace dprint_
#endif

#ifdef DPRINT_TAPS_PUSHES_
// Each level of the call passes the caller's site down, and is inlined so that the site stays a constant.
#define DPRINT_TAP_INLINE_ __attribute__((always_inline))
#define DPRINT_TAP_PARAMETER_ , [[maybe_unused]] const ::dprint_::push_site &dprint_site_
#define DPRINT_TAP_DEFAULT_ = DPRINT_CALLERS_SITE_
#define DPRINT_TAP_ARGUMENT_ , dprint_site_
#define DPRINT_TAP_(cb, pages) \
    ::dprint_::tap_push(::dprint_::register_push_site(dprint_site_, ::dprint_::count_to<4>{}), cb, pages)
#else
#define DPRINT_TAP_INLINE_
#define DPRINT_TAP_PARAMETER_
#define DPRINT_TAP_DEFAULT_
#define DPRINT_TAP_ARGUMENT_
#define DPRINT_TAP_(cb, pages)
#endif

#ifdef DPRINT_SCANS_POPS_
#define DPRINT_SCAN_POP_(cb, pages) ::dprint_::scan_pop(cb, pages)
#else
#define DPRINT_SCAN_POP_(cb, pages)
#endif

#endif
