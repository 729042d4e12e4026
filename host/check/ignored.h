/* The findings that --check-ignore silences. */
#pragma once

#include "decoder/check/finding.h"
#include "host/tool/option_values.h"
#include "util/error.h"

struct ignored_finding {
    uint32_t check;
    char *file;    /* the end of a path; or null for any */
    uint32_t line; /* or zero for any */
};
typedef VECTOR(struct ignored_finding) ignored_findings;

/* Each text is a list of CHECK[:FILE[:LINE]]. `ignored` starts zeroed, and is the caller's to free. */
bool ignored_findings_parse(ignored_findings *ignored, const text_vector *texts, struct dprint_error *error);

/* Any of a finding's lines will do. */
bool ignored_findings_have(const ignored_findings *ignored, const struct finding *finding);

void ignored_findings_free(ignored_findings *ignored);
