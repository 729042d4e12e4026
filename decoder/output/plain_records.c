/* No text: the caller takes the records that JSON would show. */
#include "decoder/output/output.h"

static bool put(struct output *output, const struct record *record, struct dprint_error *error) {
    if (dprint_record_type_name(&record->view) == NULL || !output_selects(output, record)) {
        return true;
    }
    output->failure.status = DPRINT_OK;
    return output->options.take(output->options.context, &record->view, &output->failure) ||
           output_fail_in_callback(output, "take", error);
}

const struct output_format records_format = {.put = put};
