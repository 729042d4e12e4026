/* Reports what --find has found, live or from a capture. */
#pragma once

#include <dprint/find.h>
#include <dprint/printer.h>

/* Prints each op's first tile, and says who made the value. `*any` is set if there is such an op. */
bool finds_report(struct dprint_finder *finder, struct dprint_printer *printer, bool *any, struct dprint_error *error);
