#include "formats/folded/stacks.h"

// Keeping a stack costs as much as splitting it, and in a merged file none comes again. So beyond
// the first bytes, stacks are kept only as far as those kept have been found again.
enum {
    FEWEST_KEPT_BYTES = 1 << 20,
    MOST_KEPT_BYTES = 64 << 20
};

struct folded_step {
    uint32_t end; // of its name, in the stack's text
    uint32_t node;
};

struct kept_cell {
    uint32_t node;
    uint32_t series, cell; // where it was last
};

static uint32_t frame_named(struct folded_stacks *stacks, const char *name, size_t size) {
    uint32_t id = dictionary_intern(&stacks->names, name, size);
    if (id < stacks->name_frames.count)
        return stacks->name_frames.items[id];
    // stackcollapse-perf marks kernel, generated and inlined code.
    bool marked = size > 4 && !memcmp(name + size - 4, "_[", 2) && name[size - 1] == ']' &&
                  strchr("kjiw", name[size - 2]);
    AUTO_FREE char *plain = copy_bytes(name, marked ? size - 4 : size);
    const char *trimmed = trim(plain);
    VECTOR_PUSH(stacks->name_frames,
                foreign_frame(stacks->profile, *trimmed ? trimmed : "[unknown]", NO_ID,
                              marked && name[size - 2] == 'i' ? FRAME_INLINED : 0));
    return stacks->name_frames.items[id];
}

static size_t common_start(const char *one, const char *other, size_t size) {
    size_t same = 0;
    while (same + 32 <= size && !memcmp(one + same, other + same, 32))
        same += 32;
    while (same < size && one[same] == other[same])
        same++;
    return same;
}

// Leaves the steps that the text shares with the last stack, and makes it the last.
static void keep_shared_steps(struct folded_stacks *stacks, const char *text, size_t size) {
    struct buffer *last = &stacks->last;
    size_t same = common_start(last->data, text, size < last->size ? size : last->size);
    while (stacks->steps.count && stacks->steps.items[stacks->steps.count - 1].end >= same)
        stacks->steps.count--;
    buffer_truncate(last, same);
    buffer_add(last, text + same, size - same);
}

static uint32_t split(struct folded_stacks *stacks, const char *text, size_t size) {
    keep_shared_steps(stacks, text, size);
    struct folded_step step = {.node = ROOT_NODE};
    if (stacks->steps.count)
        step = stacks->steps.items[stacks->steps.count - 1];
    for (const char *name = text + step.end, *limit = text + size, *end;
         name < limit && !stacks->excess; name = end + 1) {
        end = memchr(name, ';', (size_t)(limit - name)) ?: limit;
        if (end == name)
            continue;
        step.end = (uint32_t)(end - text);
        step.node =
            table_child(stacks->table, step.node, frame_named(stacks, name, (size_t)(end - name)));
        VECTOR_PUSH(stacks->steps, step);
        stacks->excess = foreign_excess(stacks->table, stacks->steps.count);
    }
    return step.node;
}

static double *cell_of_kept(struct table *table, uint32_t series, struct kept_cell *kept) {
    if (kept->series != series) {
        const double *cell = table_cell(table, series, kept->node);
        kept->series = series;
        kept->cell = (uint32_t)(cell - table->series.items[series].values.items);
    }
    return table->series.items[series].values.items + kept->cell;
}

double *folded_stack_cell(struct folded_stacks *stacks, uint32_t series, const char *text,
                          size_t size) {
    uint32_t id = dictionary_find(&stacks->kept, text, size);
    if (id != NO_ID) {
        stacks->found_bytes += size;
        return cell_of_kept(stacks->table, series, &stacks->kept_cells.items[id]);
    }
    uint32_t node = split(stacks, text, size);
    if (stacks->kept_bytes < FEWEST_KEPT_BYTES + stacks->found_bytes &&
        stacks->kept_bytes < MOST_KEPT_BYTES) {
        dictionary_intern(&stacks->kept, text, size);
        VECTOR_PUSH(stacks->kept_cells, (struct kept_cell){.node = node, .series = NO_ID});
        stacks->kept_bytes += size;
    }
    return table_cell(stacks->table, series, node);
}

void folded_stacks_free(struct folded_stacks *stacks) {
    dictionary_free(&stacks->names);
    dictionary_free(&stacks->kept);
    VECTOR_FREE(stacks->name_frames);
    VECTOR_FREE(stacks->kept_cells);
    buffer_free(&stacks->last);
    VECTOR_FREE(stacks->steps);
}
