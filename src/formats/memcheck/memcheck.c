// Memcheck's leak report, as bytes by the stack that allocated them.
#include "base/text.h"
#include "formats/foreign.h"

enum leak_kind {
    DEFINITE,
    INDIRECT,
    POSSIBLE,
    REACHABLE,
    LEAK_KINDS
};

// The columns are all the leaked bytes, then each kind.
static const struct {
    const char *words, *metric;
} kinds[] = {{"definitely lost", "definitely-lost"},
             {"indirectly lost", "indirectly-lost"},
             {"possibly lost", "possibly-lost"},
             {"still reachable", "still-reachable"}};

struct held {
    uint32_t node;
    double bytes;
};

// The lines of several processes may be mixed.
struct process {
    uint32_t series;
    bool in_record, lists_indirect, summed_up;
    enum leak_kind kind;
    double direct, indirect;
    VECTOR(uint32_t) stack;
    VECTOR(struct held) held; // indirect bytes, under the blocks that lead to them
    double listed[LEAK_KINDS], stated[LEAK_KINDS];
};

struct report {
    struct profile *profile;
    struct table *table;
    struct id_map process_of;
    VECTOR(struct process) processes;
    double errors;
};

// Moves past "==123==" or "==00:00:00:01.234 123==".
static bool take_prefix(const char **text, uint64_t *pid) {
    const char *end = text_starts_with(*text, "==") ? strstr(*text + 2, "==") : NULL, *digits = end;
    while (digits && is_digit(digits[-1]))
        digits--;
    if (!end || !take_integer(&digits, pid))
        return false;
    *text = skip_blanks(end + 2);
    return true;
}

static bool recognise(const struct preview *preview) {
    for (size_t i = 0; i < preview->lines.count; i++) {
        const char *text = preview->lines.items[i].text;
        uint64_t pid;
        if (take_prefix(&text, &pid) &&
            (text_starts_with(text, "Memcheck,") || strstr(text, " in loss record ") ||
             text_starts_with(text, "HEAP SUMMARY")))
            return true;
    }
    return false;
}

static bool take_bytes(const char **text, double *bytes) {
    uint64_t group;
    if (!take_integer(text, &group))
        return false;
    for (*bytes = (double)group; **text == ',' && is_digit((*text)[1]) && *bytes < 1e30;) {
        ++*text;
        *bytes = *bytes * 1000 + (take_integer(text, &group) ? (double)group : 0);
    }
    return true;
}

static void add_bytes(struct report *report, struct process *process, uint32_t node,
                      enum leak_kind kind, double bytes) {
    double *cell = table_cell(report->table, process->series, node);
    cell[0] += kind == REACHABLE ? 0 : bytes;
    cell[1 + kind] += bytes;
    process->listed[kind] += bytes;
}

static void end_record(struct report *report, struct process *process) {
    uint32_t node = ROOT_NODE;
    while (process->stack.count)
        node = table_child(report->table, node, process->stack.items[--process->stack.count]);
    add_bytes(report, process, node, process->kind, process->direct);
    if (process->indirect > 0)
        VECTOR_PUSH(process->held, (struct held){node, process->indirect});
    process->lists_indirect |= process->kind == INDIRECT;
    process->in_record = false;
}

static void start_record(struct process *process, const char *text) {
    process->indirect = 0;
    if (!take_bytes(&text, &process->direct))
        return;
    if (take_text(&text, "(") && take_bytes(&text, &process->direct) && take_text(&text, "direct,"))
        take_bytes(&text, &process->indirect);
    for (enum leak_kind kind = 0; kind < LEAK_KINDS; kind++)
        if (strstr(text, kinds[kind].words)) {
            process->kind = kind;
            process->in_record = true;
        }
}

// "name (file.c:12)", "name (in /lib/object.so)" or "???".
static uint32_t frame_of(struct profile *profile, char *text) {
    char *where = ends_with(text, ")") ? strrchr(text, '(') : NULL, *colon = NULL;
    struct frame frame = {0};
    uint32_t module = NO_ID;
    if (where && where > text && where[-1] == ' ') {
        where[-1] = text[strlen(text) - 1] = '\0';
        colon = strrchr(++where, ':');
        module = text_starts_with(where, "in ") ? foreign_module(profile, where + 3) : NO_ID;
    }
    if (colon && module == NO_ID) {
        frame.file = profile_bytes(profile, where, (size_t)(colon - where));
        frame.line = (uint32_t)strtoul(colon + 1, NULL, 10);
    }
    frame.function = foreign_function(profile, text, module);
    return profile_frame(profile, frame);
}

static struct process *process_with(struct report *report, uint64_t pid) {
    uint32_t known = (uint32_t)report->processes.count,
             id = id_map_intern(&report->process_of, pid, known);
    if (id == known) {
        profile_add_thread(report->profile, (struct thread){.number = id, .pid = (uint32_t)pid});
        VECTOR_PUSH(report->processes,
                    (struct process){.series = table_series(report->table, SERIES_THREAD, id)});
    }
    return &report->processes.items[id];
}

static void read_line(struct report *report, struct process *process, const char *text) {
    const char *rest = text;
    uint64_t address;
    double count;
    if (process->in_record && (take_text(&rest, "at ") || take_text(&rest, "by ")) &&
        take_hex(&rest, &address) && take_text(&rest, ":")) {
        char *copy = copy_text(rest);
        VECTOR_PUSH(process->stack, frame_of(report->profile, trim(copy)));
        free(copy);
        return;
    }
    if (process->in_record)
        end_record(report, process);
    rest = text;
    if (strstr(text, " in loss record "))
        start_record(process, text);
    else if (take_text(&rest, "Command:") && !profile_fact(report->profile, FACT_COMMAND))
        profile_set_fact(report->profile, FACT_COMMAND, skip_blanks(rest));
    else if (take_text(&rest, "ERROR SUMMARY:") && take_bytes(&rest, &count))
        profile_set_counter(report->profile, "errors", "count", report->errors += count);
    process->summed_up |= text_starts_with(text, "ERROR SUMMARY") ||
                          text_starts_with(text, "suppressed:") ||
                          text_starts_with(text, "All heap");
    for (enum leak_kind kind = 0; kind < LEAK_KINDS; kind++)
        if (rest = text, take_text(&rest, kinds[kind].words) && take_text(&rest, ":"))
            take_bytes(&rest, &process->stated[kind]);
}

static void end_process(struct report *report, struct process *process) {
    // Indirect bytes stand twice when they have records of their own.
    for (size_t i = 0; !process->lists_indirect && i < process->held.count; i++)
        add_bytes(report, process, process->held.items[i].node, INDIRECT,
                  process->held.items[i].bytes);
    for (enum leak_kind kind = 0; kind < LEAK_KINDS; kind++) {
        double unlisted = process->stated[kind] - process->listed[kind];
        if (unlisted <= 0)
            continue;
        add_bytes(report, process,
                  table_child(report->table, ROOT_NODE,
                              profile_named_frame(report->profile, KIND_LOSS, "[not listed]")),
                  kind, unlisted);
        if (kind != REACHABLE)
            profile_warn(report->profile, "The report gives no stack for some leaks. Run valgrind "
                                          "with --leak-check=full --show-leak-kinds=all.");
    }
    VECTOR_FREE(process->stack);
    VECTOR_FREE(process->held);
}

static struct profile *read_memcheck(struct input *input, struct error *error) {
    struct profile *profile = foreign_profile("memcheck");
    struct report report = {.profile = profile, .table = profile_add_table(profile, SHAPE_TREE)};
    table_column(report.table, profile_metric(profile, "leaked", "bytes", 1, 0), COLUMN_SELF);
    for (enum leak_kind kind = 0; kind < LEAK_KINDS; kind++)
        table_column(report.table, profile_metric(profile, kinds[kind].metric, "bytes", 1, 0),
                     COLUMN_SELF);
    struct line line = {0};
    const char *excess = NULL;
    while (!excess && input_line(input, &line)) {
        const char *text = line.text;
        uint64_t pid;
        if (!take_prefix(&text, &pid) ||
            (line.unfinished && !text_starts_with(text, "ERROR SUMMARY")))
            continue;
        struct process *process = process_with(&report, pid);
        read_line(&report, process, text);
        excess = foreign_excess(report.table, process->stack.count);
    }
    for (size_t i = 0; i < report.processes.count; i++) {
        if (report.processes.items[i].in_record ||
            (report.processes.count == 1 && !report.processes.items[i].summed_up))
            foreign_cut_short(profile, "line", line.number);
        end_process(&report, &report.processes.items[i]);
    }
    VECTOR_FREE(report.processes);
    id_map_free(&report.process_of);
    return foreign_result(profile, !excess || fail_at_line(error, &line, "%s", excess));
}

const struct reader reader_memcheck = {
    .name = "memcheck", .recognise = recognise, .read = read_memcheck, .anywhere = true};
