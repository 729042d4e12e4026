// The hooks at the start of every push and pop of a circular buffer. They are apart from tt_metal_hooks.hpp because
// their bodies may print, which only the headers that come late can afford.
#ifndef DPRINT_TT_METAL_BUFFER_HOOKS_HPP
#define DPRINT_TT_METAL_BUFFER_HOOKS_HPP

#include <dprint/tt_metal_hooks.hpp>

#if DPRINT_CHECKS_BUFFERS_
#include <dprint/tt_metal_checks.hpp>
#endif
#include <dprint/tt_metal_taps.hpp>

#define DPRINT_HOOK_PUSH_(cb, pages) \
    DPRINT_HOOK_USE_(PUSH, cb); \
    DPRINT_CHECK_RELEASE_(true, cb, pages); \
    DPRINT_TAP_(cb, pages)

#define DPRINT_HOOK_POP_(cb, pages) \
    DPRINT_HOOK_USE_(POP, cb); \
    DPRINT_CHECK_RELEASE_(false, cb, pages)

// A further parameter of each function on the way to a push, which tells a tap the caller's line.
#define DPRINT_HOOK_INLINE_ DPRINT_TAP_INLINE_
#define DPRINT_HOOK_CALLERS_SITE_ DPRINT_TAP_PARAMETER_ DPRINT_TAP_DEFAULT_
#define DPRINT_HOOK_GIVEN_SITE_ DPRINT_TAP_PARAMETER_
#define DPRINT_HOOK_SITE_ARGUMENT_ DPRINT_TAP_ARGUMENT_

#endif
