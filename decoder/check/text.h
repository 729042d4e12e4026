/* A finding in words. */
#pragma once

#include "decoder/check/finding.h"

/* Appends its one line, without a line end. `op` is as op_append() gives it. */
void finding_append_text(struct bytes *out, const struct finding *finding, const char *op, uint32_t process,
                         bool names_chip);

/* Appends as in "NC at reader.cpp:22". */
void finding_append_place(struct bytes *out, const struct finding *finding);
