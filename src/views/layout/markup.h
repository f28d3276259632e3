// Users' text inside XML, SVG and HTML.
#ifndef NESTPROF_VIEWS_LAYOUT_MARKUP_H
#define NESTPROF_VIEWS_LAYOUT_MARKUP_H

#include <stdio.h>

// Any bytes, as printable text that is safe in an element or a quoted attribute.
void print_markup_text(FILE *stream, const char *text);

#endif
