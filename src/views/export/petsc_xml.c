// PETSc's nested log, as `-log_view :FILE:ascii_xml` writes it, but always well formed.
#include "analysis/engine/abilities.h"
#include "analysis/engine/columns.h"
#include "analysis/engine/transfers.h"
#include "analysis/listings/globals.h"
#include "analysis/listings/top.h"
#include "analysis/listings/tree.h"
#include "base/quantity.h"
#include "base/text.h"
#include "views/export/export.h"
#include "views/layout/markup.h"

#include <math.h>
#include <string.h>

#define NOTABLE_SPREAD 1.02

enum {
    DEEPEST_INDENT = 60
};

struct xml {
    FILE *stream;
    int depth;
    double run_time; // of the longest rank; times are percentages of it
    bool unrated;    // some event has amounts but no rate to carry them
    bool renamed;
};

static void start_line(const struct xml *xml) {
    fprintf(xml->stream, "%*s", 2 * (xml->depth < DEEPEST_INDENT ? xml->depth : DEEPEST_INDENT),
            "");
}

static void start_tag(const struct xml *xml, const char *tag, const char *description) {
    start_line(xml);
    if (description)
        fprintf(xml->stream, "<%s desc=\"%s\">", tag, description);
    else
        fprintf(xml->stream, "<%s>", tag);
}

static void open_element(struct xml *xml, const char *tag, const char *description) {
    start_tag(xml, tag, description);
    fputc('\n', xml->stream);
    xml->depth++;
}

static void close_element(struct xml *xml, const char *tag) {
    xml->depth--;
    start_line(xml);
    fprintf(xml->stream, "</%s>\n", tag);
}

static void put_text(struct xml *xml, const char *tag, const char *description, const char *text) {
    start_tag(xml, tag, description);
    print_markup_text(xml->stream, text ? text : "");
    fprintf(xml->stream, "</%s>\n", tag);
}

// XSLT 1.0 knows no exponents.
static void put_number(struct xml *xml, const char *tag, const char *description, double value) {
    if (!isfinite(value))
        return;
    int decimals = value == round(value) ? 0 : (int)fmin(fmax(8 - log10(fabs(value)), 1), 20);
    put_text(xml, tag, description, in_fixed(value, decimals).text);
}

static void put_value(struct xml *xml, const char *tag, double value) {
    if (!(value > 0 && isfinite(value)))
        return;
    open_element(xml, tag, NULL);
    put_number(xml, "value", NULL, value);
    close_element(xml, tag);
}

static void put_time(struct xml *xml, double mean, const struct row *spread) {
    double to_percent = 100 / xml->run_time;
    open_element(xml, "time", NULL);
    if (spread && spread->max > NOTABLE_SPREAD * spread->min) {
        put_number(xml, "avgvalue", NULL, mean * to_percent);
        put_number(xml, "minvalue", NULL, spread->min * to_percent);
        put_number(xml, "maxvalue", NULL, spread->max * to_percent);
        put_number(xml, "minloc", NULL, spread->min_rank);
        put_number(xml, "maxloc", NULL, spread->max_rank);
    } else {
        put_number(xml, "value", NULL, mean * to_percent);
    }
    close_element(xml, "time");
}

static void put_name(struct xml *xml, const struct label *label) {
    bool reserved = label->kind != ROW_OTHER &&
                    (!strcmp(label->name, "self") || !strcmp(label->name, "other") ||
                     strstr(label->name, "other-timed"));
    AUTO_FREE char *name = format_text("%s%s", label->name, reserved ? "_" : "");
    xml->renamed |= reserved;
    put_text(xml, "name", NULL, name);
}

static void put_run(struct xml *xml, const struct query *query) {
    const struct profile *profile = query->profile;
    open_element(xml, "runspecification", "Run Specification");
    put_text(xml, "executable", "Executable", profile_fact(profile, FACT_PROGRAM));
    put_text(xml, "architecture", "Architecture", profile_fact(profile, FACT_ARCHITECTURE));
    put_text(xml, "hostname", "Host", text_of(profile, profile->ranks.items[0].host));
    put_number(xml, "nprocesses", "Number of processes", (double)query->ranks.count);
    put_text(xml, "user", "Run by user", profile_fact(profile, FACT_USER));
    put_text(xml, "date", "Started at", profile_fact(profile, FACT_DATE));
    put_text(xml, "petscrelease", "Petsc Release", "written by nestprof " NESTPROF_VERSION);
    close_element(xml, "runspecification");
}

static void put_globals(struct xml *xml, const struct global_figures *globals) {
    static const struct {
        const char *name, *tag, *description;
        double scale;
        bool has_total;
    } elements[] = {
        {"time", "time", "Time (sec)", 1, false},
        {"objects", "objects", "Objects", 1, false},
        {"flops", "mflop", "MFlop", 1e-6, true},
        {"MFlop/s", "mflops", "MFlop/sec", 1, true},
        {"memory", "memory", "Memory (MiB)", 0x1p-20, true},
        {"messages", "messagetransfers", "MPI Message Transfers", 1, true},
        {"volume", "messagevolume", "MPI Message Volume (MiB)", 0x1p-20, true},
        {"reductions", "reductions", "MPI Reductions", 1, false},
    };
    open_element(xml, "globalperformance", "Global performance");
    for (size_t i = 0; i < COUNT_OF(elements); i++) {
        const struct global_figure *figure = global_figure_named(globals, elements[i].name);
        if (!figure)
            continue;
        open_element(xml, elements[i].tag, elements[i].description);
        put_number(xml, "max", NULL, figure->max * elements[i].scale);
        put_number(xml, "maxrank", "rank at which max was found", figure->max_rank);
        put_number(xml, "ratio", NULL, figure->min == 0 ? 0 : figure->max / figure->min);
        put_number(xml, "average", NULL, figure->mean * elements[i].scale);
        put_number(xml, "total", NULL,
                   elements[i].has_total ? figure->total * elements[i].scale : NAN);
        close_element(xml, elements[i].tag);
    }
    close_element(xml, "globalperformance");
}

static void open_event(struct xml *xml, const struct row *row, const struct row *parent) {
    open_element(xml, "event", NULL);
    if (parent && row_is_gathered(row)) {
        AUTO_FREE char *name = format_text("%s: other-timed", parent->label.name);
        put_text(xml, "name", NULL, name);
    } else {
        put_name(xml, &row->label);
    }
    put_time(xml, row->total, row);
    double per_call = row->calls / (parent ? parent->calls : 1);
    put_value(xml, "ncalls", per_call == 1 ? NAN : per_call);
    put_value(xml, "mflops", row_amount(row, MEANING_FLOPS) * 1e-6 / row->total);
    xml->unrated |= row->only_starts;
    put_value(xml, "mbps",
              transfer_rate(row, 2 * row_amount(row, MEANING_MESSAGE_BYTES) *
                                     0x1p-20)); // sent and received
    put_value(xml, "nreductsps", transfer_rate(row, row_amount(row, MEANING_REDUCTIONS)));
}

static void close_parent(struct xml *xml, const struct row *row) {
    open_element(xml, "event", NULL);
    put_text(xml, "name", NULL, "self");
    put_time(xml, row->self, NULL);
    close_element(xml, "event");
    close_element(xml, "events");
    close_element(xml, "event");
}

static void put_tree(struct xml *xml, const struct listing *tree, double threshold) {
    open_element(xml, "timertree", "Timings tree");
    put_number(xml, "totaltime", NULL, xml->run_time);
    put_number(xml, "timethreshold", NULL, 100 * threshold);
    AUTO_FREE const struct row **parents = allocate(tree->rows.count, sizeof *parents);
    size_t open = 0;
    for (size_t i = 0; i < tree->rows.count; i++) {
        const struct row *row = &tree->rows.items[i];
        while (open > row->depth)
            close_parent(xml, parents[--open]);
        if (!strcmp(row->label.name, OUTSIDE_TIMERS))
            continue;
        open_event(xml, row, open ? parents[open - 1] : NULL);
        if (i + 1 < tree->rows.count && row[1].depth > row->depth) {
            open_element(xml, "events", NULL);
            parents[open++] = row;
        } else {
            close_element(xml, "event");
        }
    }
    while (open)
        close_parent(xml, parents[--open]);
    close_element(xml, "timertree");
}

static void put_self_times(struct xml *xml, const struct listing *top, double threshold) {
    open_element(xml, "selftimertable", "Self-timings");
    put_number(xml, "totaltime", NULL, xml->run_time);
    for (size_t i = 0; i < top->rows.count; i++) {
        const struct row *row = &top->rows.items[i];
        if (row->self < threshold * xml->run_time || !strcmp(row->label.name, OUTSIDE_TIMERS))
            continue;
        bool is_leaf = row->self == row->total;
        open_element(xml, "event", NULL);
        put_name(xml, &row->label);
        put_time(xml, row->self, is_leaf ? row : NULL);
        put_value(xml, "mflops", is_leaf ? row_amount(row, MEANING_FLOPS) * 1e-6 / row->self : NAN);
        close_element(xml, "event");
    }
    close_element(xml, "selftimertable");
}

static void put_document(struct xml *xml, const struct export *export,
                         const struct global_figures *globals) {
    AUTO(listing_free) struct listing tree, top;
    list_tree(export->query, (struct tree_options){.threshold = export->threshold}, &tree);
    list_top_over_stages(export->query, &top);
    fputs("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
          "<?xml-stylesheet type=\"text/xsl\" href=\"performance_xml2html.xsl\"?>\n",
          xml->stream);
    open_element(xml, "root", NULL);
    fputs("<!-- PETSc Performance Summary: -->\n", xml->stream);
    open_element(xml, "petscroot", NULL);
    put_run(xml, export->query);
    put_globals(xml, globals);
    put_tree(xml, &tree, export->threshold);
    put_self_times(xml, &top, export->threshold);
    close_element(xml, "petscroot");
    close_element(xml, "root");
}

static bool write_petsc_xml(struct export *export, struct error *error) {
    const struct query *query = export->query;
    if (!need_paths(query, error) || !export_need_seconds(export, error))
        return false;
    if (query->statistic != STAT_MEAN)
        return fail(error, "the format has its own mean, minimum and maximum, so leave --stat out");
    struct global_figures globals = global_figures_of(query);
    const struct global_figure *time = global_figure_named(&globals, "time");
    struct xml xml = {.stream = export->stream, .run_time = time ? fmax(time->max, time->mean) : 0};
    if (xml.run_time > 0)
        put_document(&xml, export, &globals);
    VECTOR_FREE(globals.list);
    export_note_losses(export, KEEPS_PATHS | KEEPS_RUN_DETAILS | KEEPS_PETSC_METRICS);
    if (export->threshold > 0)
        export_note(export,
                    "Events under %s of the run are gathered as `other`; --threshold 0 keeps them.",
                    in_percent(export->threshold).text);
    if (xml.unrated)
        export_note(export, "The format has only rates, so calls that merely start a transfer, "
                            "such as MPI_Isend, lose their bytes and reductions.");
    if (xml.renamed)
        export_note(export,
                    "A name that means something to PETSc, such as `self`, got an underscore.");
    return xml.run_time > 0 || fail(error, "the selection holds no time");
}

const struct exporter exporter_petsc_xml = {
    .name = "petsc-xml", .preferred_metric = METRIC_TIME, .write = write_petsc_xml};
