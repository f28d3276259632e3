// A listing as the page's script takes it: rows, and the columns to make a table of them.
#ifndef NESTPROF_VIEWS_PAGE_PAGE_ROWS_H
#define NESTPROF_VIEWS_PAGE_PAGE_ROWS_H

#include "views/page/document.h"
#include "views/tables/shown_columns.h"

double page_id_of(const struct label *label); // joins the page's parts; -1 if it is no function

// Writes the rows under `key`, and under "KEY_columns" those that the text's table has.
void write_page_rows(struct document *document, const char *key, const struct listing *listing,
                     enum table_kind kind);

#endif
