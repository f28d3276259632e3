// Headings and sentences, as terminal text or Markdown. Any text may be passed in.
#ifndef NESTPROF_VIEWS_LAYOUT_PROSE_H
#define NESTPROF_VIEWS_LAYOUT_PROSE_H

#include "base/buffer.h"
#include "views/layout/output.h"

enum tone {
    TONE_PLAIN,
    TONE_STRONG,
    TONE_FAINT,
    TONE_HOT,
    TONE_WARNING,
};

// `text` must be printable already.
void print_toned(const struct output *output, enum tone tone, const char *text);
void print_markdown_text(FILE *stream, const char *text);

void print_gap(const struct output *output); // an empty line, where the format needs one
void print_heading(const struct output *output, const char *text); // after an empty line
// Wraps `text` in a column to the right of `lead`.
void print_paragraph(const struct output *output, const char *lead, const char *text);
size_t paragraph_width(const struct output *output); // with the lead
// An item of a list. `more` starts a line of its own, and may be NULL.
void print_item(const struct output *output, const char *mark, const char *text, const char *more);
void print_selection(const struct output *output, const char *words); // nothing for NULL
void print_warning(const struct output *output, const char *text);
// A line to paste into a shell, so never wrapped.
void print_command(const struct output *output, const char *lead, const char *command);

#endif
