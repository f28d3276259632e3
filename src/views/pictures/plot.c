#include "views/pictures/plot.h"

#include "views/pictures/lettering.h"
#include "views/pictures/svg.h"

#include <math.h>

#define SERIES "#1a62b8"
#define FAINT "class=\"faint\" fill=\"" FAINT_INK "\" "
#define CENTRED "text-anchor=\"middle\""
#define DASHED "class=\"ideal\" stroke=\"" FAINT_INK "\" stroke-dasharray=\"5 4\""

enum {
    TEXT_SIZE = 12,
    LEFT = 68, // the margins around the data
    RIGHT = 28,
    TOP = 56,
    BOTTOM = PLOT_HEIGHT - 46,
    INSET = 14, // keeps the outermost points off the frame
    LABEL_GAP = 8
};

static double x_of(const struct plot *plot, double x) {
    double inset = plot->x.low > 0 ? INSET : 0;
    return LEFT + inset + axis_fraction(&plot->x, x) * (plot->width - LEFT - RIGHT - inset - INSET);
}

static double y_of(const struct plot *plot, double y) {
    return BOTTOM - axis_fraction(&plot->y, y) * (BOTTOM - TOP);
}

static void print_line(const struct plot *plot, double x1, double y1, double x2, double y2,
                       const char *attributes) {
    fprintf(plot->stream, "<line x1=\"%.1f\" y1=\"%.1f\" x2=\"%.1f\" y2=\"%.1f\" %s/>", x1, y1, x2,
            y2, attributes);
}

static void print_x_axis(const struct plot *plot) {
    const char *stroke = "class=\"axis\" stroke=\"" FAINT_INK "\"";
    double taken = INFINITY;
    print_line(plot, LEFT, BOTTOM, plot->width - RIGHT, BOTTOM, stroke);
    for (size_t i = plot->x.tick_count; i--;) { // the last tick matters most
        struct quantity label = axis_label(plot->x.ticks[i]);
        double x = x_of(plot, plot->x.ticks[i]), half = lettering_width(label.text, TEXT_SIZE) / 2;
        print_line(plot, x, BOTTOM, x, BOTTOM + 4, stroke);
        if (x + half > taken - LABEL_GAP)
            continue;
        svg_text(plot->stream, x, BOTTOM + 18, FAINT CENTRED, label.text);
        taken = x - half;
    }
    svg_text(plot->stream, (LEFT + plot->width - RIGHT) / 2, BOTTOM + 38, CENTRED, plot->x_title);
}

static void print_y_axis(const struct plot *plot) {
    for (size_t i = 0; i < plot->y.tick_count; i++) {
        double y = y_of(plot, plot->y.ticks[i]);
        print_line(plot, LEFT, y, plot->width - RIGHT, y, "class=\"grid\" stroke=\"#e1e4ea\"");
        svg_text(plot->stream, LEFT - LABEL_GAP, y + 4, FAINT "text-anchor=\"end\"",
                 axis_label(plot->y.ticks[i]).text);
    }
    svg_text(plot->stream, -(TOP + BOTTOM) / 2.0, SVG_MARGIN + 9,
             CENTRED " transform=\"rotate(-90)\"", plot->y_title);
}

void plot_begin(struct plot *plot) {
    plot->labelled_x = plot->labelled_y = -INFINITY;
    fprintf(plot->stream,
            "<g class=\"plot\" data-plot=\"%s\" transform=\"translate(%.0f)\" font-size=\"%d\" "
            "fill=\"" INK "\">",
            plot->name, plot->left, TEXT_SIZE);
    svg_text(plot->stream, LEFT, 24, "font-size=\"14\" font-weight=\"bold\"", plot->title);
    print_y_axis(plot);
    print_x_axis(plot);
}

void plot_ideal(const struct plot *plot, struct place from, struct place to) {
    double right = plot->width - RIGHT;
    print_line(plot, x_of(plot, from.x), y_of(plot, from.y), x_of(plot, to.x), y_of(plot, to.y),
               DASHED);
    print_line(plot, right - 56, 20, right - 33, 20, DASHED);
    svg_text(plot->stream, right, 24, FAINT "text-anchor=\"end\"", "ideal");
}

void plot_line(const struct plot *plot, struct place from, struct place to) {
    print_line(plot, x_of(plot, from.x), y_of(plot, from.y), x_of(plot, to.x), y_of(plot, to.y),
               "class=\"series\" stroke=\"" SERIES "\" stroke-width=\"2\"");
}

void plot_point(struct plot *plot, struct place place, const char *label, const char *tooltip) {
    double x = x_of(plot, place.x), y = y_of(plot, place.y);
    fprintf(plot->stream, "<circle cx=\"%.1f\" cy=\"%.1f\" r=\"4\" fill=\"" SERIES "\">", x, y);
    svg_tooltip(plot->stream, tooltip);
    fputs("</circle>", plot->stream);
    double width = lettering_width(label, TEXT_SIZE);
    x = fmin(x + (plot->falls ? width / 2 - 4 : 0), plot->width - width / 2);
    if (fabs(x - plot->labelled_x) < width + LABEL_GAP &&
        fabs(y - plot->labelled_y) < TEXT_SIZE + 2)
        return;
    // A halo clears the lines under the label. Not every SVG viewer knows paint-order.
    svg_text(plot->stream, x, y - 10,
             "class=\"halo\" aria-hidden=\"true\" stroke=\"#fff\" stroke-width=\"5\" "
             "stroke-linejoin=\"round\" " CENTRED,
             label);
    svg_text(plot->stream, x, y - 10, "class=\"value\" fill=\"" SERIES "\" " CENTRED, label);
    plot->labelled_x = x;
    plot->labelled_y = y;
}

void plot_end(const struct plot *plot) {
    fputs("</g>\n", plot->stream);
}
