// The data of the page's first screen, and of its view of waits.
#ifndef NESTPROF_VIEWS_PAGE_PAGE_FINDINGS_H
#define NESTPROF_VIEWS_PAGE_PAGE_FINDINGS_H

#include "analysis/diagnose/findings.h"
#include "views/layout/json.h"

// The fields `budget`, `waits`, `diagnoses` and `remarks`.
void write_page_findings(struct json *json, const struct findings *findings);

#endif
