// The two kinds of line in the output of `perf script`.
#ifndef NESTPROF_FORMATS_PERF_SCRIPT_LINES_H
#define NESTPROF_FORMATS_PERF_SCRIPT_LINES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// Text points into the line.
struct sample_header {
    const char *command, *event;
    size_t command_size, event_size;
    uint64_t pid, tid, period;
    bool has_period;
    const char *rest; // without call stacks, the sample's one frame
};

bool parse_sample_header(const char *text, struct sample_header *header);

struct frame_line {
    uint64_t address;
    char *symbol, *object; // the object may be ""
    bool inlined;
};

// Cuts the text into the frame's parts.
bool parse_frame_line(char *text, struct frame_line *frame);

#endif
