#include "views/page/comparison_pages.h"

#include "analysis/diagnose/findings.h"
#include "views/page/document.h"
#include "views/pictures/scaling_plot.h"
#include "views/tables/diff_view.h"
#include "views/tables/scale_view.h"

void write_diff_page(FILE *stream, const char *title, const struct diff *diff,
                     const struct diff *timers, const struct diff *tree) {
    struct json json = page_begin(stream, title);
    json_text(&json, "page", "diff");
    json_text(&json, "metric_words", metric_in_words(diff->listing.metric));
    json_diff(&json, diff, timers);
    json_changes(&json, "tree", tree);
    page_end(&json, diff->listing.warnings.items, diff->listing.warnings.count);
}

void write_scaling_page(FILE *stream, const char *title, const struct scaling *scaling) {
    struct json json = page_begin(stream, title);
    json_text(&json, "page", "scale");
    json_scaling(&json, scaling);
    char *plots = scaling_plots_for_page(scaling);
    json_text(&json, "plots", plots);
    free(plots);
    page_end(&json, scaling->listing.warnings.items, scaling->listing.warnings.count);
}
