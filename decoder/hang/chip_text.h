/* Words for how far each chip has come. */
#pragma once

#include "decoder/hang/place_text.h"
#include "decoder/hang/progress.h"

/* Appends as in "Chip 3 (mesh 1,1) is behind: ...", with a line end, if other chips are stuck in later ops. */
void chips_append_lag(struct bytes *out, const struct snapshot *snapshot, const struct hang_core *core,
                      enum core_naming naming);

/* Appends a sentence for each way in which other chips have not run this core's op. Returns whether there are any. */
bool chips_append_absent(struct bytes *out, const struct snapshot *snapshot, const struct hang_core *core,
                         enum core_naming naming);

/* The same for the chips that have left the op behind, and from which this core still needs a signal. */
void chips_append_finished(struct bytes *out, const struct snapshot *snapshot, const struct hang_core *core,
                           enum core_naming naming);

/* Whether the report has a line for this chip: it has run an op, or is in the mesh. */
bool chip_is_listed(const struct snapshot *snapshot, const struct hang_chip *chip);

/* Appends a line, after a line end, for each set of like chips. `lead` is a core of the op to compare with, or null. */
void chips_append_table(struct bytes *out, const struct snapshot *snapshot, const struct hang_core *lead,
                        enum core_naming naming);

/* Appends a line, after a line end, on the fabric's routers, if any were read. */
void links_append_summary(struct bytes *out, const struct snapshot *snapshot, enum core_naming naming);
