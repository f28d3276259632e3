#include "views/pictures/palette.h"

#include "views/pictures/lettering.h"
#include "views/pictures/svg.h"

#include <math.h>
#include <string.h>

// After Paul Tol's "light" scheme, which colour-blind readers can tell apart under black text.
static const char *const colours[PALETTE_SIZE] = {"#f2a085", "#8fb9e3", "#eedd88", "#69c9ad",
                                                  "#ffc4d0", "#b3e5ff", "#c4d24f"};
#define OTHERS_COLOUR "#d3d5d8"

#define AREA_WORTH                                                                                 \
    0.05 // beside self cost: a library that only calls others still fills the picture

struct family {
    const char *name;
    double weight;
};

static const char *family_of(const struct label *label) {
    static const char *const kinds[] = {[ROW_FUNCTION] = "functions",
                                        [ROW_TIMER] = "timers",
                                        [ROW_STAGE] = "stages",
                                        [ROW_MPI] = "MPI calls",
                                        [ROW_OTHER] = NULL};
    return label->kind == ROW_FUNCTION && label->module ? label->module : kinds[label->kind];
}

static int by_falling_weight(const void *left, const void *right) {
    const struct family *a = left, *b = right;
    int order = (a->weight < b->weight) - (a->weight > b->weight);
    return order ? order : strcmp(a->name, b->name);
}

struct palette palette_for(const struct listing *listing) {
    struct family *families = allocate(listing->rows.count, sizeof *families);
    size_t count = 0;
    for (size_t i = 0; i < listing->rows.count; i++) {
        const struct row *row = &listing->rows.items[i];
        const char *name = family_of(&row->label);
        if (!name || !(row->total > 0))
            continue;
        size_t at = 0;
        while (at < count && strcmp(families[at].name, name) != 0)
            at++;
        count += at == count;
        families[at].name = name;
        families[at].weight += fmax(row->self, 0) + AREA_WORTH * row->total;
    }
    qsort(families, count, sizeof *families, by_falling_weight);
    struct palette palette = {.has_others = count > PALETTE_SIZE};
    for (; palette.count < count && palette.count < PALETTE_SIZE; palette.count++)
        palette.families[palette.count] = families[palette.count].name;
    free(families);
    return palette;
}

const char *palette_colour(const struct palette *palette, const struct label *label) {
    const char *name = family_of(label);
    for (size_t i = 0; name && i < palette->count; i++)
        if (!strcmp(palette->families[i], name))
            return colours[i];
    return name ? OTHERS_COLOUR : NEUTRAL_COLOUR;
}

double palette_legend(FILE *stream, const struct palette *palette, double top, double room) {
    const double size = 12, line_height = 18, gap = 16;
    double x = 0;
    if (palette->count < 2)
        return top;
    fprintf(stream, "<g class=\"legend\" font-size=\"%.0f\" fill=\"" INK "\">", size);
    for (size_t i = 0; i < palette->count + palette->has_others; i++) {
        bool own = i < palette->count;
        char *name = lettering_fit(own ? palette->families[i] : "other libraries", size, room / 5);
        double width = size + 4 + lettering_width(name, size);
        if (x + width > room) {
            x = 0;
            top += line_height;
        }
        fprintf(stream,
                "<rect x=\"%.1f\" y=\"%.1f\" width=\"%.0f\" height=\"%.0f\" rx=\"2\" fill=\"%s\"/>",
                SVG_MARGIN + x, top, size, size, own ? colours[i] : OTHERS_COLOUR);
        svg_text(stream, SVG_MARGIN + x + size + 4, top + size - 2, "", name);
        x += width + gap;
        free(name);
    }
    fputs("</g>\n", stream);
    return top + line_height;
}
