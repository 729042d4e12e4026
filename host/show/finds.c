#include "host/show/finds.h"

#include "host/tool/say.h"

bool finds_report(struct dprint_finder *finder, struct dprint_printer *printer, bool *any, struct dprint_error *error) {
    struct dprint_find find;
    size_t count = 0;
    for (; dprint_finder_get(finder, count, &find); count++) {
        if (!dprint_printer_put(printer, find.record, error) || !dprint_printer_flush(printer, error)) {
            return false;
        }
        say(find.made || find.is_first ? DPRINT_RUN_FAILED : DPRINT_NOTE, "%s", find.text);
    }
    if (count != 0) {
        *any = true;
        say(DPRINT_NOTE, "padding may hold anything, and only the first such tile is shown. So positions outside the "
                         "tensor prove neither a fault nor its absence");
        say(DPRINT_NOTE, "an input that is neither pushed nor popped, as some sharded ones are, is not scanned");
    }
    return true;
}
