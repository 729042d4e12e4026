/* What lets the wire headers be both C and C++. */
#ifndef DPRINT_WIRE_LANGUAGE_H
#define DPRINT_WIRE_LANGUAGE_H

#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
#define DPRINT_STATIC_ASSERT static_assert
#define DPRINT_PURE static constexpr inline __attribute__((always_inline))
#else
#define DPRINT_STATIC_ASSERT _Static_assert
#define DPRINT_PURE static inline __attribute__((always_inline))
#endif

#endif
