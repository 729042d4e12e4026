/* The tensors of a comparison: as the caller gets them, and as a table. */
#pragma once

#include <dprint/tensor.h>

#include "decoder/diff/result.h"

/* Its texts are the result's. */
struct dprint_tensor_maker diff_describe_maker(struct dprint_diff *diff, const struct dprint_record *record,
                                               const struct dprint_recorded_tensor *tensor);

/* As in "op 12 (Add, ttnn.add at model.py:41)", or "input 1 of ttnn.add at model.py:41". */
void tensor_append_name(struct bytes *out, const struct dprint_record *record,
                        const struct dprint_recorded_tensor *tensor);

/* The result's tensors, and then an empty line. A long table is cut down to its ends and the rows around the first. */
void diff_append_table(struct dprint_diff *diff, bool shows_equal_tensors);
