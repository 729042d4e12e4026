/* largest CAPTURE: finds the largest floating-point argument that any kernel printed, without parsing text. */
#include <dprint/dprint.h>
#include <math.h>
#include <stdio.h>

int main(int argc, char **argv) {
    struct dprint_error error = {0};
    struct dprint_reader *reader = dprint_reader_open((const char *const *)argv + 1, (size_t)argc - 1, NULL, &error);
    const struct dprint_record *record = NULL;
    struct dprint_record where = {0};
    double largest = -INFINITY;

    while (reader != NULL && dprint_reader_next(reader, &record, &error) == DPRINT_NEXT_RECORD) {
        struct dprint_value value;
        for (size_t i = 0; dprint_record_argument(record, i, &value); i++) {
            if ((value.type == DPRINT_VALUE_FLOAT || value.type == DPRINT_VALUE_DOUBLE) && value.as.real > largest) {
                largest = value.as.real;
                where = *record; /* its source and site live as long as the reader */
            }
        }
    }

    if (error.status != DPRINT_OK) {
        fprintf(stderr, "%s\n", error.message);
    } else if (where.site != NULL) {
        printf("%g, on core (%u,%u) at %s:%u\n", largest, where.source->core.x, where.source->core.y, where.site->file,
               where.site->line);
    }
    dprint_reader_close(reader);
    return error.status != DPRINT_OK;
}
