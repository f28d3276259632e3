#include "views/layout/prose.h"

#include "base/text.h"
#include "base/vector.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum {
    READABLE_WIDTH = 100
};

void print_toned(const struct output *output, enum tone tone, const char *text) {
    static const char *const codes[] = {
        [TONE_STRONG] = "1", [TONE_FAINT] = "2", [TONE_HOT] = "1;31", [TONE_WARNING] = "33"};
    if (output->colour && tone != TONE_PLAIN && *text)
        fprintf(output->stream, "\033[%sm%s\033[0m", codes[tone], text);
    else
        fputs(text, output->stream);
}

void print_markdown_text(FILE *stream, const char *text) {
    AUTO_FREE char *printable = text_printable(text);
    for (const char *next = printable; *next; next++) {
        if (*next == '<')
            fputs("&lt;", stream);
        else if (strchr("\\`*_[]>|&~$#@", *next))
            fprintf(stream, "\\%c", *next);
        else
            fputc(*next, stream);
    }
}

void print_gap(const struct output *output) {
    if (output->format == FORMAT_TEXT)
        fputc('\n', output->stream);
}

void print_heading(const struct output *output, const char *text) {
    fputc('\n', output->stream);
    if (output->format == FORMAT_MARKDOWN) {
        fputs("### ", output->stream);
        print_markdown_text(output->stream, text);
        fputs("\n\n", output->stream);
        return;
    }
    AUTO_FREE char *printable = text_printable(text);
    print_toned(output, TONE_STRONG, printable);
    fputc('\n', output->stream);
}

// Whether this blank, which is not the first of its text, stands between a number and its unit.
static bool is_before_unit(const char *blank) {
    static const char *const units[] = {"s", "ms", "us", "ns", "B", "KiB", "MiB", "GiB", "Hz"};
    size_t size = strcspn(blank + 1, " ,.:;)");
    for (size_t i = 0; isdigit((unsigned char)blank[-1]) && i < COUNT_OF(units); i++)
        if (strlen(units[i]) == size && !strncmp(blank + 1, units[i], size))
            return true;
    return false;
}

// How many bytes of `text` go on a line: up to a blank if there is one, else as many as fit.
static size_t line_size(const char *text, size_t room) {
    size_t size = 0, at_blank = 0;
    for (size_t width = 0; text[size];) {
        uint32_t character;
        char letter[5] = "";
        size_t step = text_decode(text + size, &character);
        memcpy(letter, text + size, step);
        if (character == ' ' && !(size && is_before_unit(text + size)))
            at_blank = size;
        width += text_width(letter);
        if (width > room)
            return at_blank ? at_blank : size;
        size += step;
    }
    return size;
}

size_t paragraph_width(const struct output *output) {
    return output->width < READABLE_WIDTH ? output->width : READABLE_WIDTH;
}

static void print_wrapped(const struct output *output, enum tone tone, const char *lead,
                          const char *text) {
    if (output->format == FORMAT_MARKDOWN) {
        print_markdown_text(output->stream, lead + strspn(lead, " "));
        print_markdown_text(output->stream, text);
        fputs("\n\n", output->stream);
        return;
    }
    size_t width = paragraph_width(output);
    size_t indent = text_width(lead), room = width > indent + 10 ? width - indent : 10;
    AUTO_FREE char *printable = text_printable(text);
    print_toned(output, tone, lead);
    for (const char *next = printable;;) {
        size_t size = line_size(next, room);
        fprintf(output->stream, "%.*s\n", (int)size, next);
        next += size + strspn(next + size, " ");
        if (!*next)
            break;
        fprintf(output->stream, "%*s", (int)indent, "");
    }
}

void print_paragraph(const struct output *output, const char *lead, const char *text) {
    print_wrapped(output, TONE_PLAIN, lead, text);
}

void print_item(const struct output *output, const char *mark, const char *text, const char *more) {
    if (output->format == FORMAT_MARKDOWN) {
        AUTO_FREE char *both = format_text("%s%s%s", text, more ? " " : "", more ?: "");
        print_wrapped(output, TONE_PLAIN, mark, both);
        return;
    }
    print_wrapped(output, TONE_STRONG, mark, text);
    AUTO_FREE char *indent = format_text("%*s", (int)text_width(mark), "");
    if (more)
        print_wrapped(output, TONE_PLAIN, indent, more);
}

void print_selection(const struct output *output, const char *words) {
    if (words)
        print_paragraph(output, "Selection: ", words);
}

void print_warning(const struct output *output, const char *text) {
    print_wrapped(output, TONE_WARNING, "Warning: ", text);
}

void print_command(const struct output *output, const char *lead, const char *command) {
    AUTO_FREE char *printable = text_printable(command);
    if (output->format == FORMAT_MARKDOWN) {
        fprintf(output->stream, "%s\n\n    %s\n\n", lead + strspn(lead, " "), printable);
    } else {
        print_toned(output, TONE_STRONG, lead);
        fprintf(output->stream, "%s\n", printable);
    }
}
