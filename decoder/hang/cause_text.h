/* Sentences that say why a group of cores does not go on: who should have supplied what, and any deadlock. */
#pragma once

#include "decoder/hang/groups.h"

/* Appends each sentence with a line end. The likeliest cause comes first, and the consequences last: the waits whose
 * suppliers are held up in turn. */
void causes_append(struct bytes *out, const struct snapshot *snapshot, const struct group *group,
                   bool with_consequences);
