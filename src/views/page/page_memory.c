#include "views/page/page_memory.h"

#include "views/tables/memory_view.h"

#include <string.h>

enum {
    MOST_HOLDERS = 500
};

static void write_holder(struct json *json, const struct memory *memory,
                         const struct holder *holder) {
    AUTO_FREE char *fate = fate_in_words(memory, holder);
    AUTO_FREE char *line = holder->file && holder->line
                               ? format_text("%s:%u", text_base_name(holder->file), holder->line)
                               : NULL;
    json_begin_object(json, NULL);
    json_text(json, "name", holder->name);
    json_text(json, "line", line);
    json_number(json, "peak", holder->peak);
    json_number(json, "error", holder->peak_error);
    json_number(json, "at_end", holder->at_end);
    json_number(json, "allocated", holder->allocated);
    json_text(json, "fate", fate);
    json_end_object(json);
}

static bool is_warning_of_run(const struct findings *findings, const char *warning) {
    for (size_t i = 0; i < findings->hottest.warnings.count; i++)
        if (!strcmp(findings->hottest.warnings.items[i], warning))
            return true;
    return false;
}

static void write_notes(struct json *json, const struct findings *findings) {
    const struct memory *memory = &findings->memory;
    json_begin_array(json, "notes");
    if (!memory->known)
        json_text(json, NULL, memory->why_unknown);
    for (size_t i = 0; memory->known && i < memory->texts.warnings.count; i++)
        if (!is_warning_of_run(findings, memory->texts.warnings.items[i]))
            json_text(json, NULL, memory->texts.warnings.items[i]);
    if (memory->holders.count > MOST_HOLDERS) {
        AUTO_FREE char *note =
            format_text("Of %s holders, the page has the %s largest.",
                        in_count((double)memory->holders.count).text, in_count(MOST_HOLDERS).text);
        json_text(json, NULL, note);
    }
    json_end_array(json);
}

void write_page_memory(struct json *json, const struct findings *findings) {
    const struct memory *memory = &findings->memory;
    AUTO_FREE char *headline = memory->known ? memory_headline(memory) : NULL;
    json_text(json, "headline", headline);
    json_number(json, "peak", memory->known ? memory->peak : NAN);
    json_number(json, "unexplained", memory->known ? memory->unexplained : NAN);
    json_bool(json, "running", memory->running);
    json_begin_array(json, "rows");
    for (size_t i = 0; i < memory->holders.count && i < MOST_HOLDERS; i++)
        write_holder(json, memory, &memory->holders.items[i]);
    json_end_array(json);
    write_notes(json, findings);
}
