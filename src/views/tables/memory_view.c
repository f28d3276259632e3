#include "views/tables/memory_view.h"

#include "base/text.h"
#include "names/activity.h"
#include "views/layout/grid.h"
#include "views/layout/records.h"

#include <math.h>

#define UNEXPLAINED "[not on the heap]"
#define SMALLEST_SHOWN 0.001 // of the peak, or of all that was allocated
#define NOTABLE 0.1
#define WIDE 100 // columns that leave names room beside two figures and the words

// A row for programs. The last may stand for what is not on the heap.
struct record {
    struct holder holder;
    const struct memory *memory; // NULL for that one
};

static void write_record(struct records *records, const void *item) {
    const struct record *record = item;
    const struct holder *holder = &record->holder;
    bool grew = holder->growth > 0;
    AUTO_FREE char *words = record->memory ? fate_in_words(record->memory, holder) : NULL;
    record_text(records, "name", holder->name);
    record_text(records, "module", holder->module);
    record_number(records, "peak", holder->peak);
    record_number(records, "at_end", holder->at_end);
    record_number(records, "allocated", holder->allocated);
    record_number(records, "growth", holder->growth);
    record_text(records, "kind", record->memory ? "heap" : "unexplained");
    record_text(records, "fate", record->memory ? fate_name(holder->fate) : NULL);
    record_text(records, "text", words);
    record_text(records, "file", holder->file);
    record_line(records, holder->line);
    record_text(records, "call", holder->call);
    record_number(records, "mapped", holder->mapped);
    record_number(records, "peak_error", holder->peak_error);
    record_number(records, "at_end_error", holder->at_end_error);
    record_number(records, "allocated_error", holder->allocated_error);
    record_number(records, "growth_began", grew ? holder->growth_began : NAN);
    record_number(records, "growth_ended", grew ? holder->growth_ended : NAN);
    record_number(records, "growth_steps", holder->growth_steps > 0 ? holder->growth_steps : NAN);
}

static bool shows_unexplained(const struct memory *memory) {
    return memory->unexplained > 0 && !memory->filtered;
}

// The caller frees the items.
static struct record_list records_of(const struct memory *memory, size_t limit) {
    size_t count = at_most(memory->holders.count, limit);
    struct record *records = allocate(count + 1, sizeof *records);
    for (size_t i = 0; i < count; i++)
        records[i] = (struct record){memory->holders.items[i], memory};
    if (shows_unexplained(memory)) {
        struct holder *rest = &records[count++].holder;
        *rest = (struct holder){.name = UNEXPLAINED, .peak = memory->unexplained};
        rest->at_end = rest->allocated = rest->growth = rest->mapped = NAN;
        rest->at_end_error = rest->allocated_error = NAN;
        rest->peak_error = memory->peak_error;
    }
    return (struct record_list){records, count, sizeof *records, write_record};
}

static void json_memory(struct json *json, const struct memory *memory, size_t limit) {
    json_text(json, "selection", memory->texts.selection);
    json_number(json, "peak", memory->peak);
    json_number(json, "peak_error", memory->peak_error);
    json_number(json, "peak_time", memory->peak_time);
    json_number(json, "rank", memory->known ? (double)memory->rank : NAN);
    json_number(json, "pid", memory->pid ? (double)memory->pid : NAN);
    json_text(json, "process", memory->process);
    json_bool(json, "running", memory->running);
    json_number(json, "at_end", memory->at_end);
    json_number(json, "allocated", memory->allocated);
    json_number(json, "unexplained", memory->unexplained);
    json_number(json, "untouched", memory->untouched);
    json_number(json, "peak_memory", memory->peak_memory);
    json_number(json, "job_peak_memory", memory->job_peak_memory);
    struct record_list rows = records_of(memory, limit);
    json_records(json, "rows", rows);
    free((void *)rows.items);
}

static void add_peak(struct buffer *text, const struct memory *memory) {
    bool of_part = memory->texts.selection && isnan(memory->unexplained) && memory->resident > 0;
    buffer_printf(text, of_part ? "Selected %s of the heap's peak" : "Peak %s of heap",
                  in_bytes(memory->peak).text);
    if (memory->ranks > 1)
        buffer_printf(text, ", on rank %u", memory->rank);
    if (memory->processes > memory->ranks)
        buffer_printf(text, ", in %s (the largest of %s processes)", memory->process ?: "one",
                      in_count(memory->processes).text);
    buffer_printf(text, ", at %s.", in_seconds(memory->peak_time).text);
}

char *memory_headline(const struct memory *memory) {
    struct buffer text = {0};
    if (memory->known)
        add_peak(&text, memory);
    if (memory->job_peak_memory > 0)
        buffer_printf(&text, "%sThe whole job held %s%s.", text.size ? " " : "",
                      memory->job_at_least ? "at least " : "",
                      in_bytes(memory->job_peak_memory).text);
    else if (memory->peak_memory > 0)
        buffer_printf(&text, "%sThe largest process held %s.", text.size ? " " : "",
                      in_bytes(memory->peak_memory).text);
    return text.size ? buffer_take(&text) : copy_text("Nothing is known of the memory.");
}

static void add_bytes(struct grid *grid, const char *title, enum grid_style style, double bytes) {
    grid_add(grid, title, style, bytes > 0 ? in_bytes(bytes).text : "");
}

static bool holds_little(const struct memory *memory, const struct holder *holder) {
    return fmax(holder->peak, holder->at_end) < SMALLEST_SHOWN * memory->peak;
}

static bool churns(const struct memory *memory, const struct holder *holder) {
    return holder->allocated > 0 && holder->allocated >= NOTABLE * memory->allocated;
}

static void add_figures(struct grid *grid, size_t width, const struct memory *memory,
                        const struct holder *holder) {
    bool keeps_end = width >= WIDE && memory->at_end > NOTABLE * memory->peak;
    add_bytes(grid, "at the peak", GRID_NUMBER, holder->peak);
    if (memory->peak_error > 0)
        add_bytes(grid, "+/-", GRID_MINOR_NUMBER, holder->peak_error);
    add_bytes(grid, memory->running ? "now" : "at the end",
              keeps_end ? GRID_NUMBER : GRID_MINOR_NUMBER, holder->at_end);
    add_bytes(grid, "allocated", GRID_MINOR_NUMBER, holder->allocated);
}

static void add_holder(struct grid *grid, size_t width, const struct memory *memory,
                       const struct holder *holder) {
    add_figures(grid, width, memory, holder);
    struct grid_cell *name = grid_add(grid, "holder", GRID_NAME, holder->name);
    if (holder_is_uncertain(holder))
        name->tone = TONE_FAINT;
    if (holder->line)
        grid_note(name, "(%s:%u)", text_base_name(holder->file), holder->line);
    else if (holder->call && mpi_routine(holder->call))
        grid_note(name, "(in %s)", holder->call);
    // A narrow terminal has no column for what was allocated.
    AUTO_FREE char *fate =
        holder->fate == FATE_FREED && holds_little(memory, holder) && churns(memory, holder)
            ? format_text("allocated and freed %s", in_bytes(holder->allocated).text)
            : fate_in_words(memory, holder);
    bool may_be_untouched = holder->mapped > 0.5 * holder->peak && memory->untouched != 0;
    AUTO_FREE char *words = format_text("%s%s", may_be_untouched ? "mapped; " : "", fate);
    grid_add(grid, "", GRID_TEXT, words);
    grid_end_row(grid);
}

static bool is_worth_a_row(const struct memory *memory, const struct holder *holder) {
    return memory->filtered || !holds_little(memory, holder) || churns(memory, holder);
}

// Returns how many holders it left out.
static size_t print_table(const struct output *output, const struct memory *memory, size_t limit) {
    struct grid grid = {.margin = 2};
    size_t shown = 0;
    for (size_t i = 0; i < memory->holders.count && (!limit || shown < limit); i++)
        if (!limit || is_worth_a_row(memory, &memory->holders.items[i])) {
            add_holder(&grid, output->width, memory, &memory->holders.items[i]);
            shown++;
        }
    if (shows_unexplained(memory)) {
        add_figures(&grid, output->width, memory, &(struct holder){.peak = memory->unexplained});
        grid_add(&grid, "holder", GRID_NAME, UNEXPLAINED)->tone = TONE_FAINT;
        grid_add(&grid, "", GRID_TEXT, "code, stacks, files, free space");
        grid_end_row(&grid);
    }
    grid_print(&grid, output);
    return memory->holders.count - shown;
}

void print_holders(const struct output *output, const struct memory *memory, size_t limit) {
    print_table(output, memory, limit);
}

static void print_footer(const struct output *output, const struct memory *memory, size_t more) {
    AUTO(buffer_free) struct buffer text = {0};
    if (more)
        buffer_printf(&text, "%s more holder%s; -n 0 shows all. ", in_count((double)more).text,
                      plural((double)more));
    if (memory->peak_error > 0)
        buffer_printf(&text,
                      "Small blocks are sampled, which leaves the peak a standard error of %s. ",
                      in_bytes(memory->peak_error).text);
    if (memory->untouched > NOTABLE * memory->peak)
        buffer_printf(&text,
                      "At most %s was resident, so %s of the peak took no memory: it was "
                      "not touched, or was swapped out. ",
                      in_bytes(memory->resident).text, in_bytes(memory->untouched).text);
    if (!text.size)
        return;
    buffer_truncate(&text, text.size - 1);
    print_gap(output);
    print_paragraph(output, "", buffer_text(&text));
}

void view_memory(const struct output *output, const struct memory *memory, size_t limit) {
    if (output->format == FORMAT_CSV) {
        struct record_list rows = records_of(memory, limit);
        csv_records(output->stream, rows);
        free((void *)rows.items);
    } else if (output->format == FORMAT_JSON) {
        struct json json = json_begin_document(output->stream);
        json_memory(&json, memory, limit);
        json_end_document(&json, memory->texts.warnings.items, memory->texts.warnings.count);
    } else {
        AUTO_FREE char *headline = memory_headline(memory);
        print_paragraph(output, "", headline);
        print_selection(output, memory->texts.selection);
        if (!memory->known)
            return;
        print_gap(output);
        print_footer(output, memory, print_table(output, memory, limit));
    }
}
