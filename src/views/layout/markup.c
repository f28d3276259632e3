#include "views/layout/markup.h"

#include "base/text.h"

#include <stdlib.h>

void print_markup_text(FILE *stream, const char *text) {
    static const char *const entities[128] = {
        ['<'] = "&lt;", ['>'] = "&gt;", ['&'] = "&amp;", ['"'] = "&quot;", ['\''] = "&apos;"};
    AUTO_FREE char *printable = text_printable(text);
    for (const unsigned char *next = (unsigned char *)printable; *next; next++)
        if (*next < COUNT_OF(entities) && entities[*next])
            fputs(entities[*next], stream);
        else
            fputc(*next, stream);
}
