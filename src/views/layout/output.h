// Where a view goes, and in what form.
#ifndef NESTPROF_VIEWS_LAYOUT_OUTPUT_H
#define NESTPROF_VIEWS_LAYOUT_OUTPUT_H

#include <stdbool.h>
#include <stdio.h>

enum output_format {
    FORMAT_TEXT,
    FORMAT_CSV,
    FORMAT_JSON,
    FORMAT_MARKDOWN,
};

struct output {
    FILE *stream;
    enum output_format format;
    size_t width; // columns that text may take
    bool colour;
    bool shows_mix;   // gives the instruction mix its columns
    bool whole_names; // let long names overflow rather than shorten them
};

static inline bool is_for_people(const struct output *output) {
    return output->format == FORMAT_TEXT || output->format == FORMAT_MARKDOWN;
}

#endif
