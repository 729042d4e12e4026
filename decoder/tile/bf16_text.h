/* The commonest tile format has only 65,536 values, so each one's text is made once. */
#pragma once

#include "util/bytes.h"

/* Appends `count` values as `{}` shows them, each with a space after it. Any thread may call this. */
void bf16_append_values(struct bytes *out, const uint8_t *values, uint32_t count);
