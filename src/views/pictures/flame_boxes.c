#include "views/pictures/flame_boxes.h"

#include "analysis/engine/arrange.h"
#include "base/buffer.h"
#include "views/pictures/lettering.h"

#include <math.h>
#include <string.h>

#define ROUNDING 1.001 // files round their figures, so children may seem a little too large

// A row, or the whole tree, as the holder of other rows.
struct holder {
    double size, inside; // its own cost and its children's
    double next, scale;  // where the next child goes, and pixels for a unit of its cost
    uint32_t level;      // of its children
};

static double room_in(const struct flame_box *box) {
    return box->width - 2 * BOX_PADDING;
}

// As many of the last calls as fit, after the first.
static char *label_trunk(const struct row *rows, size_t trunk, double room) {
    for (size_t skipped = trunk > 12 ? trunk - 12 : 0;; skipped++) {
        struct buffer text = {0};
        for (size_t i = 0; i < trunk; i += i ? 1 : skipped + 1) {
            AUTO_FREE char *name = lettering_fit(rows[i].label.name, BOX_LABEL_SIZE, room / 3);
            buffer_printf(&text, "%s%s", i ? " › " : "", name);
            if (!i && skipped)
                buffer_printf(&text, " › %zu more", skipped);
        }
        if (skipped + 2 >= trunk || lettering_width(text.data, BOX_LABEL_SIZE) <= room)
            return buffer_take(&text);
        buffer_free(&text);
    }
}

static void label_by_difference(struct flame_box *box, const struct flame_box *other) {
    free(box->label);
    box->label = lettering_fit_difference(box->row->label.name, other->row->label.name,
                                          BOX_LABEL_SIZE, room_in(box));
}

static void tell_neighbours_apart(struct flame_boxes *flame) {
    struct neighbour {
        struct flame_box *box;
        char *first_label;
    } *last = allocate(flame->levels, sizeof *last);
    for (size_t i = 0; i < flame->boxes.count; i++) {
        struct flame_box *box = &flame->boxes.items[i];
        struct neighbour before = last[box->level];
        if (!*box->label)
            continue;
        last[box->level] = (struct neighbour){box, copy_text(box->label)};
        if (before.box && !strcmp(before.first_label, box->label) &&
            strcmp(before.box->row->label.name, box->row->label.name) != 0) {
            label_by_difference(before.box, box);
            label_by_difference(box, before.box);
        }
        free(before.first_label);
    }
    for (size_t i = 0; i < flame->levels; i++)
        free(last[i].first_label);
    free(last);
}

// Holder 0 is the whole tree, and holder i + 1 is row i. The trunk's first row holds for all of it.
static size_t holder_of(uint32_t parent, size_t trunk) {
    return parent == NO_ID ? 0 : parent < trunk ? 1 : parent + 1;
}

static bool is_folded(size_t row, size_t trunk) {
    return row > 0 && row < trunk;
}

static void open_holder(struct flame_boxes *flame, struct holder *holder, double left,
                        double width) {
    holder->next = left;
    holder->scale = width / fmax(holder->size, holder->inside);
    flame->narrowed |= holder->inside > ROUNDING * holder->size;
}

struct flame_boxes flame_boxes_of(const struct listing *tree, size_t trunk, double room) {
    struct flame_boxes flame = {0};
    const struct row *rows = tree->rows.items;
    AUTO_FREE uint32_t *parents = parents_of_rows(tree);
    AUTO_FREE struct holder *holders = allocate(tree->rows.count + 1, sizeof *holders);
    for (size_t i = tree->rows.count; i--;) {
        struct holder *own = &holders[i + 1];
        own->size = is_folded(i, trunk) ? 0 : rows[i].total > 0 ? rows[i].total : own->inside;
        holders[holder_of(parents[i], trunk)].inside += own->size;
    }
    holders[0].size = tree->total > 0 ? tree->total : holders[0].inside;
    open_holder(&flame, &holders[0], 0, room);
    for (size_t i = 0; i < tree->rows.count; i++) {
        struct holder *own = &holders[i + 1], *above = &holders[holder_of(parents[i], trunk)];
        if (own->size == 0)
            continue;
        struct flame_box box = {.row = &rows[i],
                                .is_trunk = i < trunk,
                                .level = above->level,
                                .left = above->next,
                                .width = own->size * above->scale};
        box.label = box.is_trunk ? label_trunk(rows, trunk, room_in(&box))
                                 : lettering_fit(rows[i].label.name, BOX_LABEL_SIZE, room_in(&box));
        VECTOR_PUSH(flame.boxes, box);
        above->next += box.width;
        own->level = box.level + 1;
        open_holder(&flame, own, box.left, box.width);
        if (own->level > flame.levels)
            flame.levels = own->level;
    }
    tell_neighbours_apart(&flame);
    return flame;
}

void flame_boxes_free(struct flame_boxes *flame) {
    for (size_t i = 0; i < flame->boxes.count; i++)
        free(flame->boxes.items[i].label);
    VECTOR_FREE(flame->boxes);
}
