// The two kinds of line in the output of `perf script`.
#ifndef NESTPROF_FORMATS_PERF_SCRIPT_LINES_H
#define NESTPROF_FORMATS_PERF_SCRIPT_LINES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// `perf script -F` may leave out any field. Text points into the line, and is empty when absent.
struct sample_header {
    const char *command, *event;
    size_t command_size, event_size;
    uint64_t pid, tid, period;
    bool has_tid, has_time, has_period;
    bool is_certain;  // no other text looks like this; else only a frame shows it to be a header
    bool is_record;   // no sample, but a line such as those of --show-mmap-events
    bool unclear_tid; // by its place and width, the thread's id could be a period too
    const char *rest; // with its leading blanks; without call stacks, it holds the one frame
};

bool parse_sample_header(const char *text, struct sample_header *header);

struct frame_line {
    uint64_t address;
    char *symbol, *object; // the object may be ""
    bool inlined;
};

// Cuts the text into the frame's parts.
bool parse_frame_line(char *text, struct frame_line *frame);
// The same for the rest of a header, where other fields may stand around the frame.
bool parse_own_frame(char *rest, struct frame_line *frame);

#endif
