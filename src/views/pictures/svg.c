#include "views/pictures/svg.h"

#include "base/text.h"
#include "views/layout/embed.h"
#include "views/layout/markup.h"
#include "views/pictures/lettering.h"

#include <string.h>

EMBED_FILE(pasted_name_script, "web/pasted_name.js");
EMBED_FILE(matcher_script, "web/matcher.js");
EMBED_FILE(controls_script, "web/svg/controls.js");

enum {
    NOTE_SIZE = 12,
    NOTE_HEIGHT = 17,
    BOLD_TITLE_SIZE = 20 // takes as much room as the title's bold 18
};

void svg_draft_open(struct svg_draft *draft) {
    draft->stream = open_memstream(&draft->text, &draft->size);
    if (!draft->stream)
        abort();
}

char *svg_draft_close(struct svg_draft *draft) {
    if (fclose(draft->stream) != 0)
        abort();
    return draft->text;
}

void svg_text(FILE *stream, double x, double y, const char *attributes, const char *text) {
    fprintf(stream, "<text x=\"%.1f\" y=\"%.1f\"%s%s>", x, y, *attributes ? " " : "", attributes);
    print_markup_text(stream, text);
    fputs("</text>", stream);
}

void svg_lines(FILE *stream, const char *tag, const char *lines) {
    AUTO_FREE char *copy = copy_text(lines);
    fprintf(stream, "<%s>", tag);
    for (char *rest = copy; rest;) {
        print_markup_text(stream, strsep(&rest, "\n"));
        fputs(rest ? "\n" : "", stream);
    }
    fprintf(stream, "</%s>", tag);
}

void svg_tooltip(FILE *stream, const char *lines) {
    svg_lines(stream, "title", lines);
}

void svg_heading(FILE *stream, const char *title, const struct listing *listing, double room) {
    AUTO_FREE char *fitted = lettering_fit(title, BOLD_TITLE_SIZE, room);
    AUTO_FREE char *facts = describe_listing(listing);
    svg_text(stream, SVG_MARGIN, 30, "font-size=\"18\" font-weight=\"bold\" fill=\"" INK "\"",
             fitted);
    svg_text(stream, SVG_MARGIN, 49, "font-size=\"13\" fill=\"" FAINT_INK "\"", facts);
    fputc('\n', stream);
}

static double print_note(FILE *stream, const char *note, const char *attributes, double top,
                         double room) {
    AUTO_FREE char *words = text_printable(note);
    AUTO(buffer_free) struct buffer line = {0};
    for (char *rest = words; rest;) {
        const char *word = strsep(&rest, " ");
        double width = lettering_width(buffer_text(&line), NOTE_SIZE);
        if (line.size && width + lettering_width(word, NOTE_SIZE) > room) {
            top += NOTE_HEIGHT;
            svg_text(stream, SVG_MARGIN, top, attributes, line.data);
            buffer_truncate(&line, 0);
        }
        buffer_printf(&line, "%s%s", word, rest ? " " : "");
    }
    svg_text(stream, SVG_MARGIN, top + NOTE_HEIGHT, attributes, buffer_text(&line));
    return top + NOTE_HEIGHT;
}

double svg_notes(FILE *stream, const char *explanation, const struct listing *listing, double top,
                 double room) {
    fprintf(stream, "<g class=\"notes\" font-size=\"%d\" fill=\"" FAINT_INK "\">", NOTE_SIZE);
    top = print_note(stream, explanation, "", top, room);
    for (size_t i = 0; i < listing->warnings.count; i++) {
        AUTO_FREE char *warning = format_text("Warning: %s", listing->warnings.items[i]);
        top = print_note(stream, warning, "fill=\"#9a4a00\"", top, room);
    }
    fputs("</g>\n", stream);
    return top;
}

void svg_script(FILE *stream, const char *const *parts) {
    fputs("<script><![CDATA[\n\"use strict\";\n", stream);
    fprintf(stream, "%s%s%s", pasted_name_script, matcher_script, controls_script);
    while (*parts)
        fputs(*parts++, stream);
    fputs("]]></script>\n", stream);
}
