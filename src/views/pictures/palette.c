#include "views/pictures/palette.h"

#include "names/activity.h"
#include "names/python.h"
#include "views/pictures/lettering.h"
#include "views/pictures/svg.h"

#include <math.h>
#include <string.h>

// After Paul Tol's "light" scheme, which colour-blind readers can tell apart under black text.
static const char *const colours[PALETTE_SIZE] = {"#88b6e4", "#eedd88", "#66c7aa", "#ffaabb",
                                                  "#bbe8ff", "#bbcc33", "#c4aee0", "#ccddaa"};
#define MPI_COLOUR "#ee8866" // as in the page's bars
#define MPI_FAMILY "MPI calls"

// Beside self cost: a library that only calls others still fills the picture.
#define AREA_WORTH 0.05

struct family {
    const char *name;
    double weight;
};

// A Python function's module is its file, and a key of "__init__.py" and "core.py" says nothing.
static const char *library_of(const struct label *label) {
    if (label->is_python && label->file && python_path_in_library(label->file))
        return "Python libraries";
    if (label->module)
        return label->module;
    return label->name[0] == '[' ? NULL : "functions"; // as [import] is none
}

static const char *family_of(const struct label *label, bool by_kind) {
    static const char *const kinds[] = {[ROW_FUNCTION] = "functions",
                                        [ROW_TIMER] = "timers",
                                        [ROW_STAGE] = "stages",
                                        [ROW_MPI] = MPI_FAMILY,
                                        [ROW_OTHER] = NULL};
    if (label->kind == ROW_FUNCTION && mpi_routine(label->name))
        return MPI_FAMILY;
    return !by_kind && label->kind == ROW_FUNCTION ? library_of(label) : kinds[label->kind];
}

static int by_falling_weight(const void *left, const void *right) {
    const struct family *a = left, *b = right;
    int order = (a->weight < b->weight) - (a->weight > b->weight);
    return order ? order : strcmp(a->name, b->name);
}

struct palette palette_for(const struct listing *ranking, bool by_kind) {
    AUTO_FREE struct family *families = allocate(ranking->rows.count, sizeof *families);
    size_t count = 0;
    for (size_t i = 0; i < ranking->rows.count; i++) {
        const struct row *row = &ranking->rows.items[i];
        const char *name = family_of(&row->label, by_kind);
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
    struct palette palette = {.by_kind = by_kind};
    for (size_t i = 0, used = 0; i < count; i++)
        if (!strcmp(families[i].name, MPI_FAMILY))
            palette.swatches[palette.count++] = (struct swatch){MPI_FAMILY, MPI_COLOUR};
        else if (used < PALETTE_SIZE)
            palette.swatches[palette.count++] = (struct swatch){families[i].name, colours[used++]};
    palette.swatches[palette.count++] = (struct swatch){"other", NEUTRAL_COLOUR};
    return palette;
}

size_t palette_swatch(const struct palette *palette, const struct label *label) {
    const char *name = family_of(label, palette->by_kind);
    for (size_t i = 0; name && i < palette->count; i++)
        if (!strcmp(palette->swatches[i].family, name))
            return i;
    return palette->count - 1;
}

double palette_legend(FILE *stream, const struct palette *palette, double top, double room) {
    const double size = 12, line_height = 18, gap = 16;
    double x = 0;
    if (palette->count <= 2)
        return top;
    fprintf(stream, "<g class=\"legend\" font-size=\"%.0f\" fill=\"" INK "\">", size);
    for (size_t i = 0; i < palette->count; i++) {
        AUTO_FREE char *name = lettering_fit(palette->swatches[i].family, size, room / 5);
        double width = size + 4 + lettering_width(name, size);
        if (x + width > room) {
            x = 0;
            top += line_height;
        }
        fprintf(stream,
                "<rect x=\"%.1f\" y=\"%.1f\" width=\"%.0f\" height=\"%.0f\" rx=\"2\" fill=\"%s\"/>",
                SVG_MARGIN + x, top, size, size, palette->swatches[i].colour);
        svg_text(stream, SVG_MARGIN + x + size + 4, top + size - 2, "", name);
        x += width + gap;
    }
    fputs("</g>\n", stream);
    return top + line_height;
}
