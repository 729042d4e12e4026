/* What the commands need of a printer beyond its public calls. */
#pragma once

#include <dprint/printer.h>

/*
 * As dprint_printer_put(), for a caller that need not see every print: the printer may take plain lines that follow
 * this one straight from the ring's words, without a record for each.
 */
bool printer_put_and_following(struct dprint_printer *printer, const struct dprint_record *record,
                               struct dprint_error *error);
