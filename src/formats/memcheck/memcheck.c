// Memcheck's report: leaked bytes by the stack that allocated them, and errors by their own.
#include "base/text.h"
#include "formats/memcheck/errors.h"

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
    bool in_record, lists_indirect;
    bool greeted, summed_up; // with --quiet, neither
    enum leak_kind kind;
    double direct, indirect;
    struct valgrind_stack stack;
    struct memcheck_errors errors;
    VECTOR(struct held) held; // indirect bytes, under the blocks that lead to them
    double listed[LEAK_KINDS], stated[LEAK_KINDS];
};

struct report {
    struct profile *profile;
    struct table *table, *error_table;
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

static const char *find_landmark(const char *line) {
    const char *start = strstr(line, "=="), *text = start;
    uint64_t pid;
    bool is_ours = start && take_prefix(&text, &pid) &&
                   (text_starts_with(text, "Memcheck,") || strstr(text, " in loss record ") ||
                    text_starts_with(text, "HEAP SUMMARY") || memcheck_is_error(text));
    return is_ours ? start : NULL;
}

static bool is_landmark(const char *line) {
    return find_landmark(line) == line;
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
    uint32_t node = valgrind_stack_node(&process->stack, report->table);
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

static struct process *process_with(struct report *report, uint64_t pid) {
    uint32_t known = (uint32_t)report->processes.count,
             id = id_map_intern(&report->process_of, pid, known);
    if (id == known) {
        profile_add_thread(report->profile, (struct thread){.number = id, .pid = (uint32_t)pid});
        VECTOR_PUSH(report->processes,
                    (struct process){
                        .series = table_series(report->table, SERIES_THREAD, id),
                        .errors = {.table = report->error_table,
                                   .series = table_series(report->error_table, SERIES_THREAD, id),
                                   .pid = pid}});
    }
    return &report->processes.items[id];
}

static void end_stack(struct report *report, struct process *process) {
    if (process->in_record)
        end_record(report, process);
    memcheck_end_error(&process->errors, report->profile, &process->stack);
    valgrind_stack_keep(&process->stack, 0);
}

static void read_summary(struct report *report, struct process *process, const char *text) {
    double count, contexts = 0;
    if (process->errors.summed_up || !take_bytes(&text, &count)) // --show-error-list repeats it
        return;
    profile_set_counter(report->profile, "errors", "count", report->errors += count);
    if (take_text(&text, "errors from") && take_bytes(&text, &contexts))
        process->errors.repeats = count - contexts;
    process->errors.summed_up = true;
}

static void read_line(struct report *report, struct process *process, const char *text) {
    const char *rest = text;
    uint64_t address;
    if ((process->in_record || process->errors.heading) &&
        (take_text(&rest, "at ") || take_text(&rest, "by ")) && take_hex(&rest, &address) &&
        take_text(&rest, ":")) {
        valgrind_stack_add(&process->stack, report->profile, rest);
        return;
    }
    end_stack(report, process);
    rest = text;
    if (strstr(text, " in loss record "))
        start_record(process, text);
    else if (take_text(&rest, "Command:") && !profile_fact(report->profile, FACT_COMMAND))
        profile_set_fact(report->profile, FACT_COMMAND, skip_blanks(rest));
    else if (take_text(&rest, "ERROR SUMMARY:"))
        read_summary(report, process, rest);
    else if (memcheck_is_error(text))
        memcheck_start_error(&process->errors, report->profile, text);
    if (text_starts_with(text, "Memcheck,")) // again after exec, or in a log of several runs
        process->errors.summed_up = false;
    process->greeted |=
        text_starts_with(text, "Memcheck,") || text_starts_with(text, "HEAP SUMMARY");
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
    memcheck_finish_errors(&process->errors, report->profile);
    VECTOR_FREE(process->stack.frames);
    VECTOR_FREE(process->held);
}

static bool read_memcheck(struct input *input, struct profile *profile, struct error *error) {
    struct report report = {.profile = profile, .table = profile_add_table(profile, SHAPE_TREE)};
    table_column(report.table, profile_metric(profile, "leaked", MEANING_LEAKED, UNIT_BYTES, 1, 0),
                 COLUMN_SELF);
    for (enum leak_kind kind = 0; kind < LEAK_KINDS; kind++)
        table_column(report.table,
                     profile_metric(profile, kinds[kind].metric, MEANING_PLAIN, UNIT_BYTES, 1, 0),
                     COLUMN_SELF);
    report.error_table = profile_add_table(profile, SHAPE_TREE);
    table_column(report.error_table,
                 profile_metric(profile, "errors", MEANING_PLAIN, UNIT_COUNT, 1, 0), COLUMN_SELF);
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
        excess = foreign_excess(report.table, process->stack.frames.count)
                     ?: foreign_excess(report.error_table, 0);
    }
    size_t errors = 0;
    for (size_t i = 0; i < report.processes.count; i++) {
        struct process *process = &report.processes.items[i];
        if (process->in_record || process->errors.heading ||
            (report.processes.count == 1 && (process->greeted || line.unfinished) &&
             !process->summed_up))
            foreign_cut_short(profile, "line", line.number);
        memcheck_end_error(&process->errors, profile, &process->stack);
        end_process(&report, process);
        errors += process->errors.distinct;
    }
    profile_set_counter(profile, COUNTER_MEMORY_ERRORS, "count", (double)errors);
    VECTOR_FREE(report.processes);
    id_map_free(&report.process_of);
    return !excess || fail_at_line(error, &line, "%s", excess);
}

const struct reader reader_memcheck = {.name = "memcheck",
                                       .recognise_line = is_landmark,
                                       .landmark.find = find_landmark,
                                       .read = read_memcheck,
                                       .anywhere = true};
