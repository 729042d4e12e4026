/* What {fmt} makes of one value. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

extern const int fmt_oracle_version;

/* `type` is a wire type's code. A string is in `text`, anything else in `bits`. False if {fmt} refuses the format. */
bool fmt_oracle(const char *format, char type, uint64_t bits, const char *text, char *out, size_t room);

#ifdef __cplusplus
}
#endif
