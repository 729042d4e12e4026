#include "decoder/output/timeline.h"

#include "decoder/events/op_key.h"

struct chip_clock {
    bool is_placed;
    struct clock_sample sample;
};

int64_t timeline_ns(struct timeline *timeline, const struct dprint_record *record) {
    struct op_key key = op_key_of(record);
    key.op = 0;
    struct chip_clock *clock = MAP_SLOT(&timeline->chips, &key, struct chip_clock);
    struct record placed = *record_of(record);
    if (clock != NULL) {
        if (!clock->is_placed) {
            *clock = (struct chip_clock){.is_placed = true, .sample = placed.clock};
        }
        placed.clock = clock->sample;
    }
    return dprint_record_time_ns(&placed.view);
}
