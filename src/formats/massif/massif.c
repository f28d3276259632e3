// Massif's snapshots of the heap, of which the one at the peak is read.
#include "base/text.h"
#include "formats/valgrind_stack.h"

#include <math.h>

enum {
    DEEPEST_TREE = 2000 // massif's own limit is 200 calls, before inlining
};

enum detail {
    NO_SNAPSHOT,
    TOTALS_ONLY,
    WITH_TREE,
    PEAK
};

// A line of a tree. Its children are its callers.
struct entry {
    uint64_t children;
    double bytes;
    char *text;
    size_t depth;
};

struct snapshot {
    enum detail detail;
    double number, heap, overhead, stacks;
    VECTOR(struct entry) entries;
};

struct massif {
    struct profile *profile;
    struct snapshot current, chosen;
    VECTOR(uint64_t) awaited; // children still to come, at each depth of the current tree
    double most;              // memory in any snapshot
    bool in_snapshot;         // its last line is still to come
};

static bool recognise(const struct preview *preview) {
    bool has_unit = false;
    for (size_t i = 0; i < preview->lines.count; i++) {
        const char *text = preview->lines.items[i].text;
        if (has_unit && take_text(&text, "snapshot="))
            return true;
        has_unit |= take_text(&text, "time_unit:");
    }
    return false;
}

static double memory_of(const struct snapshot *snapshot) {
    return snapshot->heap + snapshot->overhead + snapshot->stacks;
}

static void clear_snapshot(struct snapshot *snapshot) {
    for (size_t i = 0; i < snapshot->entries.count; i++)
        free(snapshot->entries.items[i].text);
    VECTOR_FREE(snapshot->entries);
    *snapshot = (struct snapshot){0};
}

static void end_snapshot(struct massif *massif) {
    struct snapshot current = massif->current, chosen = massif->chosen;
    massif->most = fmax(massif->most, memory_of(&current));
    if (current.detail > chosen.detail ||
        (current.detail == chosen.detail && memory_of(&current) > memory_of(&chosen))) {
        massif->chosen = current;
        massif->current = chosen;
    }
    clear_snapshot(&massif->current);
}

// "n2: 1000 0x4005F1: f (a.c:3)". Returns what is wrong, or NULL.
static const char *read_entry(struct massif *massif, const char *text) {
    struct entry entry = {.depth = massif->awaited.count - 1};
    uint64_t bytes;
    if (!take_text(&text, "n") || !take_integer(&text, &entry.children) || !take_text(&text, ":") ||
        !take_integer(&text, &bytes))
        return "a line of the heap tree, such as 'n1: 100 0x400: f', is missing";
    if (entry.depth > DEEPEST_TREE)
        return "the heap tree is over 2,000 levels deep";
    entry.bytes = (double)bytes;
    entry.text = copy_text(text);
    VECTOR_PUSH(massif->current.entries, entry);
    massif->awaited.items[entry.depth]--;
    VECTOR_PUSH(massif->awaited, entry.children);
    while (massif->awaited.count && !massif->awaited.items[massif->awaited.count - 1])
        massif->awaited.count--;
    massif->in_snapshot = massif->awaited.count;
    return NULL;
}

static const char *read_figure(const char *text, double *value) {
    return is_number(text, value) && *value >= 0 ? NULL : "a figure is not a number from 0 up";
}

// Returns what is wrong, or NULL.
static const char *read_line(struct massif *massif, const char *text) {
    struct snapshot *current = &massif->current;
    if (!*text || *text == '#')
        return NULL;
    if (massif->awaited.count)
        return read_entry(massif, text);
    if (take_text(&text, "snapshot=")) {
        end_snapshot(massif);
        massif->in_snapshot = true;
        return read_figure(text, &current->number);
    }
    if (take_text(&text, "mem_heap_B="))
        return read_figure(text, &current->heap);
    if (take_text(&text, "mem_heap_extra_B="))
        return read_figure(text, &current->overhead);
    if (take_text(&text, "mem_stacks_B="))
        return read_figure(text, &current->stacks);
    if (!current->detail && take_text(&text, "heap_tree=")) {
        current->detail = !strcmp(text, "peak")       ? PEAK
                          : !strcmp(text, "detailed") ? WITH_TREE
                                                      : TOTALS_ONLY;
        massif->in_snapshot = current->detail > TOTALS_ONLY;
        if (massif->in_snapshot)
            VECTOR_PUSH(massif->awaited, 1);
    } else if (take_text(&text, "cmd:")) {
        if (profile_fact(massif->profile, FACT_COMMAND))
            return "another profile starts here. Give each in a file of its own";
        profile_set_fact(massif->profile, FACT_COMMAND, skip_blanks(text));
    }
    return NULL;
}

// The tree of a snapshot, turned over so that callers come first.
struct turning {
    struct profile *profile;
    struct table *table;
    uint32_t series, heap_column, memory_column;
    struct valgrind_stack stack;
    VECTOR(struct entry) open; // the path; each has the bytes and children not yet seen
};

// `caller` stands for the unknown rest of the stack, or is NULL.
static void add_bytes(struct turning *tree, const char *caller, double bytes, bool is_heap) {
    if (bytes <= 0)
        return;
    if (caller)
        VECTOR_PUSH(tree->stack.frames, profile_named_frame(tree->profile, KIND_LOSS, caller));
    double *cell =
        table_cell(tree->table, tree->series, valgrind_stack_node(&tree->stack, tree->table));
    cell[tree->heap_column] += is_heap ? bytes : 0;
    cell[tree->memory_column] += bytes;
}

// The top of the tree is no frame, so an entry's depth is the length of its stack.
static void close_entries(struct turning *tree, size_t depth) {
    while (tree->open.count > depth) {
        struct entry entry = tree->open.items[--tree->open.count];
        valgrind_stack_keep(&tree->stack, entry.depth);
        add_bytes(tree, entry.children || !entry.depth ? "[not listed]" : NULL, entry.bytes, true);
    }
    valgrind_stack_keep(&tree->stack, depth ? depth - 1 : 0);
}

static bool open_entry(struct turning *tree, struct entry entry, struct error *error) {
    close_entries(tree, entry.depth);
    struct entry *callee = &tree->open.items[entry.depth - 1];
    if (entry.bytes > callee->bytes)
        return fail(error, "the parts of an entry hold more bytes than the entry");
    callee->bytes -= entry.bytes;
    callee->children--;
    const char *text = entry.text;
    uint64_t address;
    if (take_text(&text, "in ") && strstr(text, "threshold")) {
        VECTOR_PUSH(tree->stack.frames,
                    profile_named_frame(tree->profile, KIND_LOSS, "[below threshold]"));
    } else {
        bool has_address = take_hex(&text, &address) && take_text(&text, ":");
        valgrind_stack_add(&tree->stack, tree->profile, has_address ? text : entry.text);
    }
    VECTOR_PUSH(tree->open, entry);
    return foreign_fits(tree->table, 0, NULL, error);
}

static uint32_t add_column(struct turning *tree, const char *name) {
    return table_column(tree->table,
                        profile_metric(tree->profile, name, MEANING_PLAIN, UNIT_BYTES, 1, 0),
                        COLUMN_SELF);
}

static bool add_snapshot(struct profile *profile, const struct snapshot *snapshot,
                         struct error *error) {
    struct turning tree = {.profile = profile, .table = profile_add_table(profile, SHAPE_TREE)};
    add_column(&tree, snapshot->heap > 0 ? "heap" : "memory"); // the default
    tree.heap_column = add_column(&tree, "heap");
    tree.memory_column = add_column(&tree, "memory");
    tree.series = foreign_series(profile, tree.table);
    const struct entry *entries = snapshot->entries.items;
    VECTOR_PUSH(tree.open,
                snapshot->entries.count ? entries[0] : (struct entry){.bytes = snapshot->heap});
    bool valid = true;
    for (size_t i = 1; valid && i < snapshot->entries.count; i++)
        valid = open_entry(&tree, entries[i], error);
    close_entries(&tree, 0);
    add_bytes(&tree, "[heap overhead]", snapshot->overhead, false);
    valgrind_stack_keep(&tree.stack, 0);
    add_bytes(&tree, "[stacks]", snapshot->stacks, false);
    VECTOR_FREE(tree.stack.frames);
    VECTOR_FREE(tree.open);
    return valid || fail_in(error, "snapshot %.0f", snapshot->number);
}

static bool finish(struct massif *massif, struct error *error) {
    const struct snapshot *chosen = &massif->chosen;
    if (!chosen->detail || memory_of(chosen) == 0)
        return fail(error, massif->most > 0 ? "no snapshot with memory in use has a heap tree. Run "
                                              "massif with --detailed-freq=1"
                                            : "no snapshot has any memory in use. For a script or "
                                              "a launcher, run massif with --trace-children=yes");
    if (chosen->detail != PEAK)
        profile_warn(massif->profile,
                     "The file marks no peak. This is snapshot %.0f, the largest%s: %.0f bytes, "
                     "where the most in any is %.0f.",
                     chosen->number, chosen->detail == WITH_TREE ? " with a heap tree" : "",
                     memory_of(chosen), massif->most);
    profile_set_counter(massif->profile, "snapshot", "count", chosen->number);
    return add_snapshot(massif->profile, chosen, error);
}

static bool read_massif(struct input *input, struct profile *profile, struct error *error) {
    struct massif massif = {.profile = profile};
    struct line line = {0};
    const char *problem = NULL;
    while (!problem && input_line(input, &line)) {
        char *text = trim(line.text);
        // A snapshot's last line is known to be whole even without its line ending.
        if (!line.unfinished || !strcmp(text, "heap_tree=empty") || ends_with(text, ")"))
            problem = read_line(&massif, text);
    }
    if (massif.in_snapshot)
        foreign_cut_short(massif.profile, "line", line.number);
    end_snapshot(&massif);
    bool valid = problem ? fail_at_line(error, &line, "%s", problem) : finish(&massif, error);
    clear_snapshot(&massif.chosen);
    VECTOR_FREE(massif.awaited);
    return valid;
}

const struct reader reader_massif = {.name = "massif",
                                     .recognise = recognise,
                                     .landmark.texts = {"desc: ", "time_unit: "},
                                     .read = read_massif};
