#include "formats/input.h"

#include "base/buffer.h"
#include "base/inputs.h"
#include "formats/margin.h"

#include <errno.h>
#include <fcntl.h>
#include <iconv.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define NO_CONVERTER ((iconv_t)-1) // NOLINT(performance-no-int-to-ptr): iconv's own convention

// Real text expands most where one deep stack repeats, and costs little as it streams past. The
// search for a format is slow, and what is held whole takes memory.
static const struct expansion while_searching = {16, 200}, while_streaming = {128, 5000},
                              while_holding = {128, 200};

struct input {
    char *path;
    int descriptor; // to close, or -1
    const struct read_options *options;
    struct byte_stream *stream;
    bool ended, failed, lines_held;
    struct error failure;

    VECTOR(char) raw; // the first stretch; later the whole input, or what awaits conversion
    iconv_t converter;

    VECTOR(char) text; // UTF-8, with room for a NUL after it
    size_t next;       // in `text`, of the first byte that no line has taken
    size_t line_number;
    char line_end;
    struct margin margin, common_margin;

    struct preview preview;
    struct buffer shown;             // the preview's text
    VECTOR(struct line) whole_lines; // its lines, with their margins
    size_t previews, shown_end;
};

// Appends up to a stretch to the vector.
#define READ_MORE(input, vector)                                                                   \
    do {                                                                                           \
        VECTOR_RESERVE(vector, (vector).count + PREVIEW_SIZE + 1);                                 \
        size_t got =                                                                               \
            byte_stream_read((input)->stream, (vector).items + (vector).count, PREVIEW_SIZE);      \
        (vector).count += got;                                                                     \
        (input)->ended = got < PREVIEW_SIZE;                                                       \
    } while (0)

static void convert_raw(struct input *input) {
    VECTOR_RESERVE(input->text, input->text.count + 2 * input->raw.count + 1);
    char *from = input->raw.items, *to = input->text.items + input->text.count;
    size_t left = input->raw.count, room = 2 * input->raw.count;
    if (iconv(input->converter, &from, &left, &to, &room) == (size_t)-1 && errno == EILSEQ) {
        input->failed = input->ended = true;
        error_set(&input->failure, "the file starts as UTF-16 text, but does not go on as such");
    }
    input->text.count = (size_t)(to - input->text.items);
    memmove(input->raw.items, from, left);
    input->raw.count = left;
}

static void start_text(struct input *input) {
    const char *raw = input->raw.items;
    size_t size = input->raw.count;
    if (size >= 2 && (!memcmp(raw, "\xff\xfe", 2) || !memcmp(raw, "\xfe\xff", 2)))
        input->converter = iconv_open("UTF-8", "UTF-16");
    if (input->converter != NO_CONVERTER) {
        convert_raw(input);
    } else {
        VECTOR_RESERVE(input->text, size + 1);
        memcpy(input->text.items, raw, size);
        input->text.count = size;
        input->next = size >= 3 && !memcmp(raw, "\xef\xbb\xbf", 3) ? 3 : 0;
    }
    bool has_feed = memchr(input->text.items, '\n', input->text.count);
    input->line_end = !has_feed && memchr(input->text.items, '\r', input->text.count) ? '\r' : '\n';
}

struct input *input_from(int descriptor, const struct read_options *options) {
    struct stat status;
    if (!fstat(descriptor, &status))
        inputs_add(&status);
    struct input *input = allocate(1, sizeof *input);
    input->descriptor = -1;
    input->options = options;
    input->converter = NO_CONVERTER;
    input->stream = byte_stream_new(descriptor);
    byte_stream_limit(input->stream, while_searching);
    READ_MORE(input, input->raw);
    start_text(input);
    return input;
}

struct input *input_open(const char *path, const struct read_options *options,
                         struct error *error) {
    if (!strcmp(path, "-"))
        return input_from(STDIN_FILENO, options);
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) {
        error_set(error, "%s", strerror(errno));
        return NULL;
    }
    struct input *input = input_from(descriptor, options);
    input->descriptor = descriptor;
    input->path = copy_text(path);
    return input;
}

void input_close(struct input *input) {
    byte_stream_free(input->stream);
    if (input->descriptor >= 0)
        close(input->descriptor);
    if (input->converter != NO_CONVERTER)
        iconv_close(input->converter);
    VECTOR_FREE(input->raw);
    VECTOR_FREE(input->text);
    VECTOR_FREE(input->preview.lines);
    VECTOR_FREE(input->whole_lines);
    buffer_free(&input->shown);
    free(input->path);
    free(input);
}

const char *input_path(const struct input *input) {
    return input->path;
}

const struct read_options *input_options(const struct input *input) {
    return input->options;
}

int input_plain_file(const struct input *input) {
    struct stat status;
    bool plain = input->descriptor >= 0 && !byte_stream_is_compressed(input->stream) &&
                 fstat(input->descriptor, &status) == 0 && S_ISREG(status.st_mode);
    return plain ? input->descriptor : -1;
}

static size_t number_of_last_line(const struct input *input) {
    size_t number = input->line_number + 1;
    for (size_t i = input->next; i < input->text.count; i++)
        number += input->text.items[i] == input->line_end;
    return number;
}

// Drops the text that lines have taken, and adds a stretch. False if there is no more.
static bool read_more_text(struct input *input) {
    if (input->ended)
        return false;
    input->text.count -= input->next;
    if (input->next)
        memmove(input->text.items, input->text.items + input->next, input->text.count);
    input->next = 0;
    if (input->text.count > LONGEST_LINE) {
        input->failed = input->ended = true;
        return fail(&input->failure, "line %zu is longer than %d MiB", number_of_last_line(input),
                    LONGEST_LINE >> 20);
    }
    if (input->converter == NO_CONVERTER) {
        READ_MORE(input, input->text);
    } else {
        READ_MORE(input, input->raw);
        convert_raw(input);
    }
    return true;
}

static struct line make_line(char *start, char *end, size_t number, bool unfinished) {
    while (end > start && end[-1] == '\r') {
        end--;
        unfinished = false;
    }
    *end = '\0';
    return (struct line){start, (size_t)(end - start), number, -1, unfinished};
}

static char *find_line_end(const struct input *input, size_t from) {
    return memchr(input->text.items + from, input->line_end, input->text.count - from);
}

// The first line ending from `from` on, for which it reads as far as needed; or NULL.
static char *reach_line_end(struct input *input, size_t from) {
    char *end = find_line_end(input, from);
    if (!end)
        byte_stream_limit(input->stream, input->lines_held ? while_holding : while_streaming);
    for (size_t searched; !end; end = find_line_end(input, searched)) {
        searched = input->text.count - input->next;
        if (!read_more_text(input))
            return NULL;
    }
    return end;
}

void input_hold_lines(struct input *input, bool held) {
    input->lines_held = held;
}

bool input_line(struct input *input, struct line *line) {
    char *end = find_line_end(input, input->next) ?: reach_line_end(input, input->text.count);
    char *start = input->text.items + input->next, *limit = input->text.items + input->text.count;
    if (!end && (start == limit || input->failed))
        return false;
    input->next = (size_t)((end ? end + 1 : limit) - input->text.items);
    *line = make_line(start, end ? end : limit, ++input->line_number, !end);
    if (*input->margin.sample)
        margin_strip(&input->margin, line);
    return true;
}

static void show_lines(struct input *input, const struct margin *margin) {
    input->margin = *margin;
    input->preview.lines.count = 0;
    for (size_t i = 0; i < input->whole_lines.count; i++) {
        struct line line = input->whole_lines.items[i];
        if (*margin->sample)
            margin_strip(margin, &line);
        VECTOR_PUSH(input->preview.lines, line);
    }
}

void input_follow_landmark(struct input *input, const struct landmark *landmark) {
    struct margin margin = input->common_margin;
    // One search of the whole stretch is much quicker than one of each line.
    bool may_be_there = landmark->find;
    for (size_t i = 0; !may_be_there && i < COUNT_OF(landmark->texts) && landmark->texts[i]; i++)
        may_be_there = memmem(buffer_text(&input->shown), input->shown.size, landmark->texts[i],
                              strlen(landmark->texts[i]));
    if (may_be_there)
        margin_at_landmark(&margin, input->whole_lines.items, input->whole_lines.count, landmark);
    if (strcmp(margin.sample, input->margin.sample) != 0)
        show_lines(input, &margin);
}

static void split_preview(struct input *input) {
    input->whole_lines.count = 0;
    buffer_truncate(&input->shown, 0);
    buffer_add(&input->shown, input->text.items + input->next, input->text.count - input->next);
    char *start = input->shown.data, *limit = start + input->shown.size;
    while (start < limit) {
        char *end = memchr(start, input->line_end, (size_t)(limit - start));
        if (!end && !input->ended)
            break;
        size_t number = input->line_number + input->whole_lines.count + 1;
        VECTOR_PUSH(input->whole_lines, make_line(start, end ? end : limit, number, !end));
        start = end ? end + 1 : limit;
    }
    input->shown_end = input->next + (size_t)(start - input->shown.data);
    input->preview.is_last = input->ended;
    input->common_margin = margin_in_common(input->whole_lines.items, input->whole_lines.count);
    show_lines(input, &input->common_margin);
}

bool input_opens_with(const struct input *input, const char *opening) {
    return input->text.count - input->next >= strlen(opening) &&
           !memcmp(input->text.items + input->next, opening, strlen(opening));
}

const struct preview *input_preview(struct input *input) {
    struct preview *preview = &input->preview;
    bool first = input->previews++ == 0;
    if (!first) {
        input->next = input->shown_end;
        input->line_number += preview->lines.count;
        byte_stream_limit(input->stream, while_searching);
        if (read_more_text(input))
            reach_line_end(input, input->next);
    }
    bool has_bytes = first && input->converter == NO_CONVERTER;
    preview->bytes = (const uint8_t *)(has_bytes ? input->raw.items : "");
    preview->size = has_bytes ? input->raw.count : 0;
    split_preview(input);
    return preview;
}

bool input_lengthen_preview(struct input *input) {
    if (input->ended || input->text.count - input->shown_end < PREVIEW_SIZE / 2)
        return false;
    reach_line_end(input, input->shown_end);
    input->preview.size = 0;
    split_preview(input);
    return true;
}

const struct preview *input_last_preview(const struct input *input) {
    return &input->preview;
}

bool input_bytes(struct input *input, const uint8_t **bytes, size_t *size, struct error *error) {
    byte_stream_limit(input->stream, while_holding);
    while (!input->ended) {
        if (input->raw.count > LARGEST_WHOLE_INPUT)
            return fail(error, "it holds over %d GiB, which is the limit for this format",
                        (int)(LARGEST_WHOLE_INPUT >> 30));
        READ_MORE(input, input->raw);
    }
    *bytes = (const uint8_t *)input->raw.items;
    *size = input->raw.count;
    return input_check(input, error);
}

bool input_check(const struct input *input, struct error *error) {
    if (input->failed)
        *error = input->failure;
    return !input->failed && byte_stream_check(input->stream, error);
}

bool input_was_cut(const struct input *input) {
    return byte_stream_was_cut(input->stream);
}
