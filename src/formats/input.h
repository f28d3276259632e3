// What a reader reads: whole bytes, or lines that are the same however the file was kept. Gone from
// a line are compression, UTF-16, a byte-order mark, any line ending, and the margin (margin.h).
#ifndef NESTPROF_FORMATS_INPUT_H
#define NESTPROF_FORMATS_INPUT_H

#include "base/byte_stream.h"
#include "base/vector.h"

// How the user wants files read. Zero is the default; the text is borrowed.
struct read_options {
    bool as_ranks;
    const char *binary; // stands for the main executable of gperftools' or gprof's data
    VECTOR(const char *) search_path; // folders in which to look for moved binaries
    bool skim; // a large .nprof file's blocks are checked when they are needed, and not all at once
};

enum {
    PREVIEW_SIZE = 1 << 20,
    LONGEST_LINE = 64 << 20,
};

#define LARGEST_WHOLE_INPUT (UINT64_C(4) << 30) // bytes, after decompression

struct line {
    char *text; // NUL-terminated, and the reader's to change until it asks for the next line
    size_t size;
    size_t number;   // from 1
    int rank;        // from the prefix of `srun --label` or `mpirun --tag-output`; else -1
    bool unfinished; // the file's last line, without a line ending: it may have been cut
};

// A stretch of the input, for recognising its format. Its lines are whole, and must not be changed.
struct preview {
    const uint8_t *bytes; // as they are after decompression; none past the first stretch
    size_t size;
    VECTOR(struct line) lines;
    bool is_last;
};

struct input;

// "-" is standard input. Errors here give the cause alone: the caller names the file.
struct input *input_open(const char *path, const struct read_options *options, struct error *error);
// For the output of another program. The descriptor stays the caller's.
struct input *input_from(int descriptor, const struct read_options *options);
void input_close(struct input *input);

const char *input_path(const struct input *input); // NULL for standard input or a descriptor
const struct read_options *input_options(const struct input *input);
int input_plain_file(const struct input *input); // its descriptor if named and plain; else -1

// Whether the text has that at its very start. Ask before the first preview, and the first line.
bool input_opens_with(const struct input *input, const char *opening);

// The first call shows the start. Each later one gives up the lines shown, and shows the next.
const struct preview *input_preview(struct input *input);
const struct preview *input_last_preview(const struct input *input); // the same stretch again
// If most of the stretch is the start of a line, goes on to show that line too, but no bytes.
bool input_lengthen_preview(struct input *input);

// Where a format's own text starts, in a line by which the format is known. Zero is none.
struct landmark {
    const char *texts[4];                  // at the first of these that the line holds,
    const char *(*find)(const char *line); // or else here, unless that is NULL
};

// From the stretch on, takes off the margin that its first landmark shows. Without one, and in
// each new stretch, that is the margin which most lines have.
void input_follow_landmark(struct input *input, const struct landmark *landmark);

// Use one of these two. Lines start at the latest preview. The bytes last until the input closes.
bool input_line(struct input *input, struct line *line); // false at the end, or on a failure
bool input_bytes(struct input *input, const uint8_t **bytes, size_t *size, struct error *error);

// While a reader keeps every line, compressed data may expand no further than for whole bytes.
void input_hold_lines(struct input *input, bool held);

// After the last line: whether it ended by a failure, and whether compressed data stopped midway.
bool input_check(const struct input *input, struct error *error);
bool input_was_cut(const struct input *input);

#endif
