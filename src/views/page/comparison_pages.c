#include "views/page/comparison_pages.h"

#include "views/page/document.h"
#include "views/pictures/scaling_plot.h"
#include "views/tables/diff_view.h"
#include "views/tables/scale_view.h"

static void write_page_change(struct records *records, const void *change) {
    write_change(records, change);
    record_number(records, "relative", change_relative(change));
}

void write_diff_page(FILE *stream, const char *title, const struct diff *diff,
                     const struct diff *timers, const struct diff *tree) {
    struct document page = document_begin(stream, title);
    json_text(&page.json, "page", "diff");
    json_text(&page.json, "metric_words", diff->listing.metric_words);
    json_number(&page.json, "relative", change_relative(&diff->whole));
    json_bool(&page.json, "of_totals", diff->of_totals);
    json_bool(&page.json, "timers_of_totals", timers && timers->of_totals);
    json_diff(&page.json, diff, timers, write_page_change);
    json_changes(&page.json, "tree", tree, write_page_change);
    if (timers)
        document_add_names(&page, &timers->listing);
    if (tree)
        document_add_names(&page, &tree->listing);
    document_end(&page, &diff->listing);
}

void write_scaling_page(FILE *stream, const char *title, const struct scaling *scaling) {
    struct document page = document_begin(stream, title);
    json_text(&page.json, "page", "scale");
    json_scaling(&page.json, scaling);
    AUTO_FREE char *plots = scaling_plots_for_page(scaling);
    json_text(&page.json, "plots", plots);
    document_end(&page, &scaling->listing);
}
