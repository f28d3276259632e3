#include "views/pictures/lettering.h"

#include "base/quantity.h"
#include "base/text.h"
#include "names/names.h"

#include <math.h>
#include <string.h>

#define FEWEST_LETTERS 4
// With fewer letters, scraps of class and method say less than the method.
#define FEWEST_FOR_BOTH 14

// In ems, rounded up within each group of letters.
static double letter_width(uint32_t letter) {
    static const struct {
        const char *letters;
        double width;
    } groups[] = {{"ijl'", 0.23},
                  {" !,./:;I[\\]ft|", 0.28},
                  {"()-r`{}\"", 0.34},
                  {"Jcksvxyz*^", 0.5},
                  {"ABEFKPSTVXYZ&", 0.67},
                  {"CDHNRUw", 0.73},
                  {"GOQ", 0.78},
                  {"Mm%", 0.86},
                  {"W@", 1},
                  {"<=>+~", 0.59}};
    if (letter >= 0x80)
        return letter < 0x1100 ? 0.7 : 1;
    for (size_t i = 0; i < COUNT_OF(groups); i++)
        if (strchr(groups[i].letters, (int)letter))
            return groups[i].width;
    return 0.56;
}

double lettering_width(const char *text, double size) {
    double width = 0;
    uint32_t letter;
    for (size_t bytes; *text && (bytes = text_decode(text, &letter)); text += bytes)
        width += letter_width(letter);
    return width * size;
}

static char *start_of(const char *printable, double size, double room) {
    if (lettering_width(printable, size) <= room)
        return copy_text(printable);
    size_t end = 0;
    uint32_t letter;
    room -= lettering_width("…", size);
    for (size_t bytes; printable[end] && (bytes = text_decode(printable + end, &letter));
         end += bytes)
        if ((room -= letter_width(letter) * size) < 0)
            break;
    return format_text("%.*s…", (int)end, printable);
}

static char *start_of_method(const char *printable, double size, double room) {
    char *start = start_of(name_own_part(printable), size, room);
    if (text_width(start) < FEWEST_LETTERS && strstr(start, "…"))
        *start = '\0';
    return start;
}

char *lettering_fit(const char *name, double size, double room) {
    char *printable = text_printable(name), *fitted = copy_text(printable);
    size_t letters = (size_t)fmax(fmin((double)text_width(printable), room / size / 0.4), 0);
    for (; lettering_width(fitted, size) > room && *fitted; letters--) {
        free(fitted);
        fitted = letters < FEWEST_FOR_BOTH ? start_of_method(printable, size, room)
                                           : name_shorten(printable, letters);
    }
    free(printable);
    return fitted;
}

char *lettering_fit_difference(const char *name, const char *other, double size, double room) {
    size_t same = 0;
    while (name[same] && name[same] == other[same])
        same++;
    while (same && (!name[same] || (name[same] & 0xc0) == 0x80))
        same--;
    AUTO_FREE char *rest = text_printable(name + same);
    AUTO_FREE char *marked = format_text("%s%s", same ? "…" : "", rest);
    return start_of(marked, size, room);
}

char *describe_listing(const struct listing *listing) {
    struct buffer text = {0};
    buffer_printf(&text, "%s: %s", listing->metric, quantity(listing->total, listing->unit).text);
    if (listing->selection)
        buffer_printf(&text, " selected (%s)", listing->selection);
    if (listing->rank_count > 1)
        buffer_printf(&text, ", %s of %s ranks", statistic_names[listing->statistic],
                      in_count((double)listing->rank_count).text);
    if (listing->samples > 0)
        buffer_printf(&text, ", %s sample%s", in_count(listing->samples).text,
                      plural(listing->samples));
    return buffer_take(&text);
}

char *describe_cost(const struct listing *listing, double value) {
    if (isnan(value))
        return copy_text("unknown");
    return format_text("%s (%s)", quantity(value, listing->unit).text,
                       in_percent(value / listing->total).text);
}

char *describe_row(const struct listing *listing, const struct row *row) {
    struct buffer text = {0};
    AUTO_FREE char *name = text_printable(row->label.name);
    AUTO_FREE char *total = describe_cost(listing, row->total);
    AUTO_FREE char *self = describe_cost(listing, row->self);
    buffer_printf(&text, "%s\ntotal %s, self %s", name, total, self);
    if (row->calls > 0)
        buffer_printf(&text, ", %s call%s", in_count(row->calls).text, plural(row->calls));
    buffer_printf(&text, "%s%s%s", row->inlined ? ", inlined" : "",
                  row->recursive ? ", recursive" : "", row->inferred ? ", inferred" : "");
    if (row->label.module) {
        AUTO_FREE char *module = text_printable(row->label.module);
        buffer_printf(&text, "\n%s", module);
    }
    return buffer_take(&text);
}
