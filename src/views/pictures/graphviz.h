// Runs Graphviz's `dot`, as found on PATH.
#ifndef NESTPROF_VIEWS_PICTURES_GRAPHVIZ_H
#define NESTPROF_VIEWS_PICTURES_GRAPHVIZ_H

#include "base/buffer.h"
#include "base/error.h"

enum graphviz_result {
    GRAPHVIZ_DONE,
    GRAPHVIZ_MISSING,
    GRAPHVIZ_FAILED,
};

// Adds the graph in one of dot's formats ("pdf") to `output`, or else sets the error.
enum graphviz_result graphviz_run(const char *source, const char *format, struct buffer *output,
                                  struct error *error);

#endif
