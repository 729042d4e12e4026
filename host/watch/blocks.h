/* What all RISCs say of themselves in their print blocks. */
#pragma once

#include "host/server/server.h"

typedef VECTOR(struct core_report) report_vector;

/* Appends a report for each block that can be read now. A kernel that only waits for its turn is not in them. */
void blocks_read_reports(struct dprint_server *server, report_vector *reports);

#define FOR_EACH_RISC_REPORT(risc, report) \
    for (__auto_type risc = (report)->reports; (risc) < (report)->reports + DPRINT_MAX_RISCS; (risc)++)
