// Users' text may hold any bytes. These helpers keep it text wherever it is shown.
#ifndef NESTPROF_BASE_TEXT_H
#define NESTPROF_BASE_TEXT_H

#include "base/buffer.h"

#include <stdbool.h>
#include <string.h>

// The size of the UTF-8 character at `text`, or 0 if the bytes there are not one.
size_t text_decode(const char *text, uint32_t *character);

// Whether a terminal would act on it: C0, C1, and the marks that reorder text.
bool text_is_control(uint32_t character);

// Valid UTF-8 in which control characters and stray bytes read as \xNN. The caller frees it.
char *text_printable(const char *text);

// Printable text with an apostrophe before what a spreadsheet would run. The caller frees it.
char *text_inert_cell(const char *text);

// Terminal columns that printable text takes.
size_t text_width(const char *text);

// One shell word that means `text`. The caller frees it.
char *text_shell_word(const char *text);
// The same for a file, whose name must not be taken for an option.
char *text_shell_path(const char *path);

// An extended regular expression that matches `text` literally. The caller frees it.
char *text_literal_pattern(const char *text);

void text_add_item(struct buffer *list, const char *item); // to a list separated by commas
const char *text_base_name(const char *path);
int text_folder_size(const char *path); // with the last slash; 0 without one
// Readers ask this of every line, and the first byte mostly answers.
static inline bool text_starts_with(const char *text, const char *prefix) {
    return !*prefix || (*text == *prefix && !strncmp(text, prefix, strlen(prefix)));
}

bool text_starts_with_any(const char *text, const char *const *prefixes, size_t count);

static inline const char *plural(double count) {
    return count == 1 ? "" : "s";
}

#endif
