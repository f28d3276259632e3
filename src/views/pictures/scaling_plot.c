#include "views/pictures/scaling_plot.h"

#include "base/text.h"
#include "views/pictures/lettering.h"
#include "views/pictures/plot.h"
#include "views/pictures/svg.h"

#include <math.h>

enum {
    WIDE_RANGE = 16, // a ratio of values that takes a logarithmic axis
    PLOT_WIDTH = 380,
    PAGE_WIDTH = 1200,
    TITLE_HEIGHT = 40
};

struct study {
    const struct scaled_run *runs, *last;
    size_t count;
    bool weak, of_threads;
    bool comparable; // false for a fixed problem whose sizes differ
    bool has_sizes;
};

struct range {
    double least, most;
};

typedef struct place (*place_of_run)(const struct scaled_run *run);

static struct place speedup_place(const struct scaled_run *run) {
    return (struct place){run->workers, run->speedup};
}

static struct place efficiency_place(const struct scaled_run *run) {
    return (struct place){run->workers, 100 * run->efficiency};
}

static struct place throughput_place(const struct scaled_run *run) {
    return (struct place){run->time, run->throughput};
}

static bool is_known(struct place place) {
    return isnormal(place.x) && isnormal(place.y);
}

static struct study study_of(const struct scaling *scaling) {
    const struct scaled_run *runs = scaling->runs.items, *last = runs + scaling->runs.count - 1;
    struct study study = {runs, last, scaling->runs.count, .weak = scaling->weak};
    bool sizes_differ = false;
    for (const struct scaled_run *run = runs; run <= last; run++) {
        study.of_threads |= run->workers != run->ranks;
        study.has_sizes |= is_known(throughput_place(run));
        sizes_differ |= islessgreater(run->size, runs->size);
    }
    study.comparable = scaling->weak || !sizes_differ;
    return study;
}

static struct range range_of(const struct study *study, place_of_run place_of, bool of_x) {
    struct range range = {INFINITY, 0};
    for (const struct scaled_run *run = study->runs; run <= study->last; run++) {
        struct place place = place_of(run);
        double value = of_x ? place.x : place.y;
        if (is_known(place))
            range = (struct range){fmin(range.least, value), fmax(range.most, value)};
    }
    return range;
}

static struct axis axis_over(struct range range) {
    return range.most >= WIDE_RANGE * range.least ? axis_of_powers(range.least, range.most, 10)
                                                  : axis_from_zero(range.most);
}

// The ticks are at the runs, unless there are too many.
static void set_worker_axis(struct plot *plot, const struct study *study) {
    double least = study->runs->workers, most = study->last->workers;
    bool wide = most >= WIDE_RANGE * least;
    plot->x_title = study->of_threads ? (wide ? "Busy threads (log scale)" : "Busy threads")
                                      : (wide ? "Ranks (log scale)" : "Ranks");
    if (study->count > AXIS_MOST_TICKS) {
        plot->x = wide ? axis_of_powers(least, most, 2) : axis_from_zero(most);
        return;
    }
    plot->x = (struct axis){.low = least, .high = fmax(most, least + 1), .logarithmic = wide};
    for (const struct scaled_run *run = study->runs; run <= study->last; run++)
        plot->x.ticks[plot->x.tick_count++] = run->workers;
}

static struct quantity workers_label(const struct study *study, const struct scaled_run *run) {
    struct quantity label;
    snprintf(label.text, sizeof label.text, "%.0f %s%s", run->workers,
             study->of_threads ? "thread" : "rank", run->workers == 1 ? "" : "s");
    return label;
}

// Mark runs from the largest down, so that its label is the one that stays in a crowd.
static void mark_run(struct plot *plot, const struct study *study, const struct scaled_run *run,
                     struct place place, const char *label) {
    AUTO_FREE char *name = text_printable(run->run.name);
    AUTO(buffer_free) struct buffer tooltip = {0};
    buffer_printf(&tooltip, "%s\n%s on %s", name, in_seconds(run->time).text,
                  workers_label(study, run).text);
    if (study->comparable)
        buffer_printf(&tooltip, "\nspeed-up %.2f, efficiency %s", run->speedup,
                      in_percent(run->efficiency).text);
    if (!isnan(run->size))
        buffer_printf(&tooltip, "\nsize %s, %s per second", in_count(run->size).text,
                      in_count(run->throughput).text);
    if (is_known(place))
        plot_point(plot, place, label, buffer_text(&tooltip));
}

// Where several sizes ran on the same workers, each number of workers has a line of its own.
static void join_runs(const struct plot *plot, const struct study *study, place_of_run place_of) {
    bool by_workers = false;
    for (const struct scaled_run *run = study->runs; run < study->last; run++)
        by_workers |= !study->comparable && run[0].workers == run[1].workers;
    for (const struct scaled_run *run = study->runs; run < study->last; run++)
        if (is_known(place_of(run)) && is_known(place_of(run + 1)) &&
            (!by_workers || run[0].workers == run[1].workers))
            plot_line(plot, place_of(run), place_of(run + 1));
}

static void draw_speedup(struct plot plot, const struct study *study) {
    struct place ideal = {study->last->workers, study->last->workers / study->runs->workers};
    struct range range = range_of(study, speedup_place, false);
    double most = fmax(range.most, ideal.y);
    AUTO_FREE char *against = format_text("Relative to %s", workers_label(study, study->runs).text);
    set_worker_axis(&plot, study);
    plot.name = "speedup";
    plot.title = study->weak ? "Scaled speed-up" : "Speed-up";
    plot.y_title = against;
    plot.y = plot.x.logarithmic ? axis_of_powers(range.least, most, 2) : axis_from_zero(most);
    plot_begin(&plot);
    plot_ideal(&plot, (struct place){study->runs->workers, 1}, ideal);
    join_runs(&plot, study, speedup_place);
    for (size_t i = study->count; i--;) {
        const struct scaled_run *run = &study->runs[i];
        mark_run(&plot, study, run, speedup_place(run),
                 in_fixed(run->speedup, run->speedup < 10 ? 2 : run->speedup < 100).text);
    }
    plot_end(&plot);
}

static void draw_efficiency(struct plot plot, const struct study *study) {
    set_worker_axis(&plot, study);
    plot.name = "efficiency";
    plot.title = "Efficiency";
    plot.falls = true;
    plot.y_title = "Percent of ideal";
    plot.y = axis_from_zero(fmax(100, range_of(study, efficiency_place, false).most));
    plot_begin(&plot);
    plot_ideal(&plot, (struct place){study->runs->workers, 100},
               (struct place){study->last->workers, 100});
    join_runs(&plot, study, efficiency_place);
    for (size_t i = study->count; i--;) {
        const struct scaled_run *run = &study->runs[i];
        AUTO_FREE char *label = format_text("%.0f%%", 100 * run->efficiency);
        mark_run(&plot, study, run, efficiency_place(run), label);
    }
    plot_end(&plot);
}

static void draw_throughput(struct plot plot, const struct study *study) {
    plot.name = "throughput";
    plot.title = "Throughput";
    plot.falls = study->comparable;
    plot.x = axis_over(range_of(study, throughput_place, true));
    plot.y = axis_over(range_of(study, throughput_place, false));
    plot.x_title = plot.x.logarithmic ? "Time in seconds (log scale)" : "Time in seconds";
    plot.y_title = plot.y.logarithmic ? "Size per second (log scale)" : "Size per second";
    plot_begin(&plot);
    join_runs(&plot, study, throughput_place);
    for (size_t i = study->count; i--;) {
        const struct scaled_run *run = &study->runs[i];
        mark_run(&plot, study, run, throughput_place(run), workers_label(study, run).text);
    }
    plot_end(&plot);
}

static int count_plots(const struct study *study) {
    return 2 * study->comparable + study->has_sizes;
}

static void draw_plots(FILE *stream, const struct study *study, double width) {
    struct plot plot = {.stream = stream, .width = width / fmax(1, count_plots(study))};
    if (study->comparable) {
        draw_speedup(plot, study);
        plot.left += plot.width;
        draw_efficiency(plot, study);
        plot.left += plot.width;
    }
    if (study->has_sizes)
        draw_throughput(plot, study);
}

static void open_svg(FILE *stream, double width, double height) {
    fprintf(stream,
            "<svg xmlns=\"" SVG_NAMESPACE "\" width=\"%.0f\" height=\"%.0f\" "
            "viewBox=\"0 0 %.0f %.0f\" font-family=\"" PICTURE_FONTS "\">\n",
            width, height, width, height);
}

void write_scaling_svg(FILE *stream, const char *title, const struct scaling *scaling) {
    struct study study = study_of(scaling);
    double width = PLOT_WIDTH * fmax(2, count_plots(&study));
    AUTO(buffer_free) struct buffer findings = {0};
    for (size_t i = 0; study.comparable && i < scaling->sentences.count; i++)
        buffer_printf(&findings, "%s%s", i ? " " : "", scaling->sentences.items[i]);
    struct svg_draft draft;
    svg_draft_open(&draft);
    double bottom = svg_notes(draft.stream, buffer_text(&findings), &scaling->listing,
                              TITLE_HEIGHT + PLOT_HEIGHT + 4, width - 2 * SVG_MARGIN);
    AUTO_FREE char *notes = svg_draft_close(&draft);
    fputs(SVG_PROLOG, stream);
    open_svg(stream, width, bottom + SVG_MARGIN);
    svg_tooltip(stream, title);
    fputs("<rect width=\"100%\" height=\"100%\" fill=\"#fff\"/>\n", stream);
    svg_text(stream, SVG_MARGIN, 30, "font-size=\"18\" font-weight=\"bold\" fill=\"" INK "\"",
             title);
    fprintf(stream, "<g transform=\"translate(0 %d)\">\n", TITLE_HEIGHT);
    draw_plots(stream, &study, width);
    fprintf(stream, "</g>\n%s</svg>\n", notes);
}

char *scaling_plots_for_page(const struct scaling *scaling) {
    struct study study = study_of(scaling);
    struct svg_draft draft;
    svg_draft_open(&draft);
    open_svg(draft.stream, PAGE_WIDTH, PLOT_HEIGHT);
    draw_plots(draft.stream, &study, PAGE_WIDTH);
    fputs("</svg>\n", draft.stream);
    return svg_draft_close(&draft);
}
