#include "views/pictures/flame.h"

#include "base/quantity.h"
#include "base/text.h"
#include "names/names.h"
#include "views/layout/embed.h"
#include "views/layout/markup.h"
#include "views/pictures/flame_boxes.h"
#include "views/pictures/lettering.h"
#include "views/pictures/svg.h"

#include <math.h>

EMBED_FILE(labels_script, "web/labels.js");
EMBED_FILE(cursor_script, "web/svg/flame_cursor.js");
EMBED_FILE(flame_script, "web/svg/flame.js");

enum {
    LEVEL_HEIGHT = 19
};

static char *describe_trunk(const struct listing *tree, size_t trunk) {
    struct buffer text = {0};
    for (size_t i = 0; i < trunk; i++) {
        AUTO_FREE char *name = text_printable(tree->rows.items[i].label.name);
        buffer_printf(&text, "%s%s", i ? " › " : "", name);
    }
    AUTO_FREE char *total = describe_cost(tree, tree->rows.items[0].total);
    buffer_printf(&text, "\ntotal %s", total);
    return buffer_take(&text);
}

// data-place has the level, left and width exactly, and the metadata the name's forms, for zooming.
static void print_box(FILE *stream, const struct flame_box *box, const char *tooltip,
                      const char *colour) {
    double top = box->level * LEVEL_HEIGHT;
    fprintf(stream, "<g class=\"box%s\" data-place=\"%u %.9g %.9g\" data-total=\"%s\">",
            box->is_trunk               ? " trunk"
            : row_is_gathered(box->row) ? " gathered"
                                        : "",
            box->level, box->left, box->width, in_full(box->row->total).text);
    svg_tooltip(stream, tooltip);
    fprintf(stream,
            "<rect x=\"%.2f\" y=\"%.0f\" width=\"%.2f\" height=\"%d\" rx=\"2\" fill=\"%s\"/>",
            box->left, top, box->width - fmin(1, box->width / 4), LEVEL_HEIGHT - 1, colour);
    svg_text(stream, box->left + BOX_PADDING, top + 13, "", box->label);
    AUTO_FREE char *name = text_printable(box->row->label.name), *forms = name_forms(name);
    if (forms && !box->is_trunk)
        svg_lines(stream, "metadata", forms);
    fputs("</g>\n", stream);
}

static void print_functions(FILE *stream, const struct listing *functions) {
    fprintf(stream, "<metadata id=\"functions\" data-whole=\"%s\">\n",
            functions->rows_left_out ? "false" : "true");
    for (size_t i = 0; i < functions->rows.count && functions->total > 0; i++) {
        const struct row *row = &functions->rows.items[i];
        fprintf(stream, "<desc data-shares=\"%.6g %.6g\">", fmax(row->self / functions->total, 0),
                fmax(row->total / functions->total, 0));
        print_markup_text(stream, row->label.name);
        fputs("</desc>\n", stream);
    }
    fputs("</metadata>\n", stream);
}

static char *explain(const struct listing *tree, const struct flame_boxes *flame,
                     const struct flame_options *options) {
    struct buffer text = {0};
    if (!flame->boxes.count)
        return copy_text("There is no cost to show.");
    buffer_add_text(&text, options->tree.inverted
                               ? "The top row is self cost; below each box are its callers."
                               : "Width is total cost; below each box are its callees.");
    if (tree_has_gathered(tree))
        buffer_printf(&text, " Branches under %g%% are gathered as “other”.",
                      100 * options->tree.threshold);
    if (flame->narrowed)
        buffer_add_text(&text,
                        " Boxes that add up to more than the one above are narrowed to fit.");
    return buffer_take(&text);
}

// Returns the height of what it drew.
static double print_body(FILE *stream, const struct listing *tree,
                         const struct flame_options *options) {
    double room = options->width - 2 * SVG_MARGIN;
    struct flame_boxes flame = flame_boxes_of(tree, options->trunk, room);
    const struct palette *palette = &options->palette;
    svg_heading(stream, options->title, tree, room - SVG_SEARCH_ROOM);
    double top = palette_legend(stream, palette, SVG_HEADING_HEIGHT, room) + 4;
    // Shares of the whole can be added up only where the boxes themselves add up.
    bool adds_up = listing_adds_up(tree) && !flame.narrowed;
    fprintf(stream,
            "<g id=\"boxes\" transform=\"translate(%d %.0f)\" font-size=\"%d\" fill=\"" INK "\" "
            "data-room=\"%.0f\" data-adds-up=\"%s\">\n",
            SVG_MARGIN, top, BOX_LABEL_SIZE, room, adds_up ? "true" : "false");
    for (size_t i = 0; i < flame.boxes.count; i++) {
        const struct flame_box *box = &flame.boxes.items[i];
        AUTO_FREE char *tooltip =
            box->is_trunk ? describe_trunk(tree, options->trunk) : describe_row(tree, box->row);
        const char *colour = palette->swatches[palette_swatch(palette, &box->row->label)].colour;
        print_box(stream, box, tooltip, box->is_trunk ? NEUTRAL_COLOUR : colour);
    }
    fputs("</g>\n", stream);
    AUTO_FREE char *explanation = explain(tree, &flame, options);
    double bottom =
        svg_notes(stream, explanation, tree, top + flame.levels * LEVEL_HEIGHT + 4, room);
    flame_boxes_free(&flame);
    return bottom + SVG_MARGIN;
}

void write_flame(FILE *stream, const struct listing *tree, const struct flame_options *options) {
    struct svg_draft draft;
    svg_draft_open(&draft);
    double height = print_body(draft.stream, tree, options);
    AUTO_FREE char *body = svg_draft_close(&draft);
    fprintf(stream,
            SVG_PROLOG "<svg xmlns=\"" SVG_NAMESPACE "\" width=\"%.0f\" height=\"%.0f\" "
                       "viewBox=\"0 0 %.0f %.0f\" font-family=\"" PICTURE_FONTS "\">\n",
            options->width, height, options->width, height);
    svg_tooltip(stream, options->title);
    fprintf(stream, "<rect width=\"100%%\" height=\"100%%\" fill=\"#fff\"/>\n%s", body);
    if (options->functions)
        print_functions(stream, options->functions);
    svg_script(stream, (const char *[]){labels_script, cursor_script, flame_script, NULL});
    fputs("</svg>\n", stream);
}
