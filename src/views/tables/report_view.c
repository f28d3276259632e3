#include "views/tables/report_view.h"

#include "analysis/diagnose/cures.h"
#include "analysis/engine/arrange.h"
#include "base/quantity.h"
#include "base/text.h"
#include "views/tables/info_view.h"
#include "views/tables/listing_cells.h"
#include "views/tables/listing_data.h"
#include "views/tables/memory_view.h"
#include "views/tables/waits_view.h"

#include <math.h>
#include <string.h>

enum {
    DIAGNOSES_SHOWN = 3,
    HOLDERS_SHOWN = 5,
    HOT_SPOTS_SHOWN = 5,
    MPI_CALLS_SHOWN = 3,
};

#define SMALLEST_SHARE 0.01 // of a row that nobody asked for, after the first

static void print_command_line(const struct output *output, const struct findings *findings,
                               const char *source) {
    const char *command = profile_fact(findings->profile, FACT_COMMAND);
    AUTO_FREE char *title = text_printable(command ? command : source);
    if (output->format == FORMAT_MARKDOWN) {
        print_heading(output, title);
    } else {
        size_t end = output->width - 3;
        if (text_width(title) > output->width) {
            while ((title[end] & 0xc0) == 0x80)
                end--;
            memcpy(title + end, "...", 4);
        }
        print_toned(output, TONE_STRONG, title);
        fputc('\n', output->stream);
    }
}

static void add_figure(struct buffer *line, double value, struct quantity text, const char *noun,
                       const char *ending) {
    if (!isnan(value))
        buffer_printf(line, "%s%s %s%s", line->size ? ", " : "", text.text, noun, ending);
}

// Without a budget, the threads that work cannot be told from libraries' helpers.
static void add_ranks_and_threads(struct buffer *line, const struct findings *findings) {
    double ranks = (double)findings->overview.ranks, threads = (double)findings->overview.threads;
    add_figure(line, ranks > 1 ? ranks : NAN, in_count(ranks), "ranks", "");
    if (!findings->budgets.known) {
        add_figure(line, threads > ranks ? threads : NAN, in_count(threads), "threads", "");
        return;
    }
    double most = findings->budgets.run.threads, fewest = most;
    for (size_t i = 0; i < findings->budgets.ranks.count; i++)
        fewest = fmin(fewest, findings->budgets.ranks.items[i].budget.threads);
    if (most > 1 && ranks > 1)
        buffer_printf(line, " x %s%s threads", fewest < most ? "up to " : "", in_count(most).text);
    else if (most > 1)
        add_figure(line, most, in_count(most), "threads", "");
}

static void print_figures(const struct output *output, const struct findings *findings) {
    const struct overview *overview = &findings->overview;
    AUTO(buffer_free) struct buffer line = {0};
    add_figure(&line, overview->wall, in_seconds(overview->wall), "wall time", "");
    add_ranks_and_threads(&line, findings);
    add_figure(&line, overview->cpu, in_seconds(overview->cpu), "CPU time", "");
    if (findings->peak_memory)
        text_add_item(&line, findings->peak_memory);
    if (line.size)
        print_paragraph(output, "", line.data);
}

static void print_memory_kill(const struct output *output, const struct findings *findings) {
    const struct memory *memory = &findings->memory;
    print_paragraph(output, "", findings->memory_kill);
    if (memory->known) {
        print_gap(output);
        print_holders(output, memory, HOLDERS_SHOWN);
    } else if (memory->why_unknown) {
        print_paragraph(output, "", memory->why_unknown);
    }
    print_gap(output);
}

static int by_falling_part(const void *left, const void *right, void *parts) {
    enum budget_part a = *(const enum budget_part *)left, b = *(const enum budget_part *)right;
    return compare_falling(((double *)parts)[a], ((double *)parts)[b]) ?: (int)a - (int)b;
}

// "compute 41% | waiting for threads 30%", broken only between parts.
static void print_budget_line(const struct output *output, const struct budget *budget) {
    enum budget_part order[PART_COUNT];
    for (enum budget_part part = 0; part < PART_COUNT; part++)
        order[part] = part;
    qsort_r(order, PART_COUNT, sizeof *order, by_falling_part, (void *)budget->parts);
    AUTO(buffer_free) struct buffer line = {0};
    for (size_t i = 0; i < PART_COUNT && budget->wall > 0; i++) {
        double percent = round(100 * budget->parts[order[i]] / budget->wall);
        AUTO_FREE char *part = format_text("%s %.0f%%", budget_part_words(order[i]), percent);
        if (percent < 1)
            break;
        if (line.size && output->format == FORMAT_TEXT &&
            line.size + strlen(" | ") + strlen(part) > paragraph_width(output)) {
            print_paragraph(output, "", line.data);
            buffer_truncate(&line, 0);
        }
        buffer_printf(&line, "%s%s", line.size ? " | " : "", part);
    }
    if (line.size)
        print_paragraph(output, "", line.data);
}

// Returns how many there are, apart from a hot spot.
static size_t print_diagnoses(const struct output *output, const struct findings *findings) {
    size_t count = 0;
    AUTO(buffer_free) struct buffer others = {0};
    AUTO_FREE char *growth = NULL; // has no seconds to compete with, and may yet end the job
    for (; count < findings->diagnoses.count; count++) {
        const struct finding *cure = &findings->diagnoses.items[count];
        if (is_hot_spot(cure))
            break;
        if (count >= DIAGNOSES_SHOWN && !growth && !strcmp(cure->kind, "memory-growth")) {
            growth = diagnosis_with_place(cure);
            continue;
        }
        if (count >= DIAGNOSES_SHOWN) {
            text_add_item(&others, cure->kind);
            if (cure->seconds > 0)
                buffer_printf(&others, " (%s)", in_seconds(cure->seconds).text);
            continue;
        }
        AUTO_FREE char *number = format_text("%zu. ", count + 1);
        AUTO_FREE char *text = diagnosis_with_saving(cure);
        if (!count)
            print_gap(output);
        print_item(output, number, text, cure->advice);
    }
    if (others.size) {
        buffer_add_text(&others, ". --format json has them all.");
        print_paragraph(output, "   Smaller: ", others.data);
    }
    if (growth)
        print_paragraph(output, "   ", growth);
    return count;
}

static void print_remarks(const struct output *output, const struct findings *findings,
                          size_t diagnoses) {
    // Beside a diagnosis, the table says enough of the hot spot.
    bool names_hot_spot = !diagnoses && findings->diagnoses.count;
    if (names_hot_spot || findings->remarks.count > (findings->standstill != NULL))
        print_gap(output);
    if (names_hot_spot) {
        AUTO_FREE char *text = diagnosis_with_place(findings->diagnoses.items);
        print_paragraph(output, "", text);
    }
    for (size_t i = 0; i < findings->remarks.count; i++)
        if (findings->remarks.items[i].text != findings->standstill)
            print_paragraph(output, "", findings->remarks.items[i].text);
}

enum rows_shown {
    ROWS_OF_OUTLINE,
    ROWS_OF_WORK,
    ROWS_OF_MPI,
    ROWS_OF_WAITING, // MPI's among them
};

static bool is_among(const struct row *row, enum rows_shown which) {
    if (which == ROWS_OF_MPI)
        return row->label.kind == ROW_MPI;
    return which == ROWS_OF_OUTLINE || row->waits == (which == ROWS_OF_WAITING);
}

// Work is set against all work, since spinning can dwarf it.
static double smallest_shown(const struct listing *listing, enum rows_shown which) {
    double whole = listing->total;
    for (size_t i = 0; which == ROWS_OF_WORK && i < listing->rows.count; i++)
        whole -= listing->rows.items[i].waits ? fmax(listing->rows.items[i].self, 0) : 0;
    return SMALLEST_SHARE * whole;
}

// `most` is 0 for all rows, however small.
static void print_rows(const struct output *output, const struct listing *listing,
                       const char *heading, enum rows_shown which, size_t most) {
    if (!(listing->total > 0))
        return;
    struct listing_table table = table_begin(output, listing);
    table.grid.untitled = true;
    table.grid.margin = 2;
    bool ranks = which != ROWS_OF_OUTLINE, own = ranks && table.has_self;
    double smallest = smallest_shown(listing, which);
    size_t shown = 0;
    for (size_t i = 0; i < listing->rows.count && !(most && shown == most); i++) {
        const struct row *row = &listing->rows.items[i];
        double value = own ? row->self : row->total;
        bool minor = most && value < smallest && (shown || row->waits);
        // Time that was not sampled is no place to look, and has a warning if it is notable.
        minor |= most && row->label.kind == ROW_OTHER && !isnan(listing->samples);
        if (value == 0 || isnan(value) || minor || !is_among(row, which))
            continue;
        if (!shown++)
            print_heading(output, heading);
        add_share(&table, "share", GRID_NUMBER, value);
        add_value(&table, which == ROWS_OF_WORK && own ? "self" : "total", GRID_NUMBER, value);
        add_name(&table, row)->depth = row->depth;
        if (ranks && table.has_stages)
            grid_add(&table.grid, "stage", GRID_MINOR_TEXT, row->label.stage)->tone = TONE_FAINT;
        if (table.has_python && which <= ROWS_OF_WORK)
            add_module(&table, row);
        else if (which == ROWS_OF_WORK && table.has_modules)
            grid_add(&table.grid, "module", GRID_MINOR_TEXT,
                     row->label.nameless ? "no symbols" : row->label.module)
                ->tone = TONE_FAINT;
        grid_end_row(&table.grid);
    }
    table_print(&table);
}

static char *next_command(const struct findings *findings, const char *source) {
    struct buffer command = {0};
    AUTO_FREE char *options = selection_as_options(findings->selection);
    buffer_printf(&command, "nestprof %s %s%s", findings->next_command, source, options);
    if (findings->next_operand) {
        AUTO_FREE char *pattern = text_literal_pattern(findings->next_operand);
        AUTO_FREE char *word = text_shell_word(pattern);
        buffer_printf(&command, " %s%s", *pattern == '-' ? "-- " : "", word);
    }
    return buffer_take(&command);
}

static char *hot_spots_heading(const struct findings *findings) {
    const struct listing *hottest = &findings->hottest;
    bool has_self = !hottest->rows.count || !isnan(hottest->rows.items[0].self);
    double samples = hottest->unit == UNIT_SECONDS ? findings->overview.samples : hottest->samples;
    struct buffer heading = {0};
    buffer_printf(&heading, "Hot spots (%s, %s", hottest->metric_words,
                  has_self ? "each by itself" : "each with what it calls");
    if (hottest->rank_count > 1)
        buffer_printf(&heading, "; %s over ranks", statistic_names[hottest->statistic]);
    if (!isnan(samples))
        buffer_printf(&heading, "; %s sample%s", in_count(samples).text, plural(samples));
    buffer_add_text(&heading, ")");
    return buffer_take(&heading);
}

static bool has_mpi(const struct listing *listing) {
    for (size_t i = 0; i < listing->rows.count; i++)
        if (listing->rows.items[i].label.kind == ROW_MPI)
            return true;
    return false;
}

static void print_tables(const struct output *output, const struct findings *findings,
                         bool rows_chosen) {
    const struct listing *hottest = &findings->hottest;
    AUTO_FREE char *hot_spots = hot_spots_heading(findings);
    print_rows(output, hottest, hot_spots, ROWS_OF_WORK, rows_chosen ? 0 : HOT_SPOTS_SHOWN);
    // A budget tells the other kinds of waiting better, since it leaves out idle helper threads.
    bool mpi_alone =
        findings->budgets.known && !rows_chosen && hottest->meaning == MEANING_CPU_TIME;
    AUTO_FREE char *waiting = format_text("%s (%s inside each call)",
                                          mpi_alone          ? "In MPI"
                                          : has_mpi(hottest) ? "MPI and waiting"
                                                             : "Waiting",
                                          hottest->metric_words);
    print_rows(output, hottest, waiting, mpi_alone ? ROWS_OF_MPI : ROWS_OF_WAITING,
               rows_chosen ? 0 : MPI_CALLS_SHOWN);
    const char *last_s = strrchr(hottest->metric_words, 's');
    bool is_plural = last_s && !last_s[1];
    AUTO_FREE char *outline = format_text("Where the %s %s (each with what it calls)",
                                          hottest->metric_words, is_plural ? "go" : "goes");
    print_rows(output, &findings->outline, outline, ROWS_OF_OUTLINE, 0);
    print_rows(output, &findings->timers, "Timers (wall time, each with those inside it)",
               ROWS_OF_OUTLINE, 0);
}

static void print_for_people(const struct output *output, const struct findings *findings,
                             const struct report_options *options, const char *next) {
    const struct listing *hottest = &findings->hottest;
    print_command_line(output, findings, options->source);
    print_selection(output, hottest->selection);
    if (findings->memory_kill)
        print_memory_kill(output, findings);
    if (findings->standstill) {
        print_paragraph(output, "", findings->standstill);
        print_gap(output);
    }
    print_figures(output, findings);
    if (findings->budgets.known)
        print_budget_line(output, &findings->budgets.run);
    if (findings->memory_line)
        print_paragraph(output, "", findings->memory_line);
    print_remarks(output, findings, print_diagnoses(output, findings));
    if (hottest->metric)
        print_tables(output, findings, options->rows_chosen);
    fputc('\n', output->stream);
    if (findings->own_cost)
        print_paragraph(output, "", findings->own_cost);
    for (size_t i = 0; i < hottest->warnings.count; i++)
        print_warning(output, hottest->warnings.items[i]);
    print_command(output, "Next: ", next);
}

static void write_diagnosis(struct records *records, const void *item) {
    const struct finding *finding = item;
    record_text(records, "kind", finding->kind);
    record_text(records, "name", finding->place.name);
    record_text(records, "file", finding->place.file);
    record_line(records, finding->place.line);
    record_number(records, "rank", finding->rank);
    record_number(records, "seconds", finding->seconds);
    record_text(records, "text", finding->text);
    record_text(records, "advice", finding->advice);
}

static void print_json(FILE *stream, const struct findings *findings, const char *next) {
    const struct listing *hottest = &findings->hottest;
    struct json json = json_begin_document(stream);
    json_run(&json, findings);
    json_listing_header(&json, hottest);
    json_number(&json, "working_threads",
                findings->budgets.known ? findings->budgets.run.threads : NAN);
    if (findings->budgets.known)
        json_budget(&json, &findings->budgets.run);
    else
        json_text(&json, "budget", NULL);
    json_records(&json, "diagnoses", RECORDS_OF(findings->diagnoses, write_diagnosis));
    json_texts(&json, "findings", findings->sentences.items, findings->sentences.count);
    json_records(&json, "outline", RECORDS_OF(findings->outline.rows, write_tree_row));
    json_records(&json, "timers", RECORDS_OF(findings->timers.rows, write_tree_row));
    json_records(&json, "rows", RECORDS_OF(hottest->rows, write_top_row));
    json_text(&json, "next", next);
    json_end_document(&json, hottest->warnings.items, hottest->warnings.count);
}

void view_report(const struct output *output, const struct findings *findings,
                 const struct report_options *options) {
    AUTO_FREE char *next = next_command(findings, options->source);
    if (is_for_people(output))
        print_for_people(output, findings, options, next);
    else if (output->format == FORMAT_JSON)
        print_json(output->stream, findings, next);
    else
        print_listing_data(output, &findings->hottest, write_top_row);
}
