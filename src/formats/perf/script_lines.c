#include "formats/perf/script_lines.h"

#include "base/words.h"

// perf pads its numbers, and where no time stands between them only the widths tell them apart.
enum {
    OLD_ID_WIDTH = 5,
    ID_WIDTH = 7,
    PERIOD_WIDTH = 10,
    ADDRESS_WIDTH = 16,
    MOST_WORDS = 20, // a command has up to 8
};

struct word {
    const char *start, *end;
    size_t width; // with its padding, but for the blank that ends the field before
};

static inline struct word word_at(const char *text, bool starts_line) {
    struct word word = {.start = skip_blanks(text)};
    for (word.end = word.start; *word.end > ' ' || (*word.end && !is_blank(*word.end));)
        word.end++;
    word.width = (size_t)(word.end - text) - (!starts_line && word.start > text);
    return word;
}

static inline bool is_integer(struct word word, uint64_t *value) {
    return take_integer(&word.start, value) && word.start == word.end;
}

static bool is_address(struct word word) {
    uint64_t address;
    return word.width >= ADDRESS_WIDTH && take_hex(&word.start, &address) && word.start == word.end;
}

static bool consists_of(struct word word, const char *characters) {
    return word.start + strspn(word.start, characters) == word.end;
}

static const char *skip_digits(const char *text) {
    while (is_digit(*text))
        text++;
    return text;
}

static bool is_time(struct word word) {
    if (word.end[-1] != ':' || !is_digit(*word.start))
        return false;
    const char *point = skip_digits(word.start);
    return *point == '.' && skip_digits(point + 1) + 1 == word.end;
}

static bool is_event(struct word word) {
    return word.end - word.start > 1 && word.end[-1] == ':' && !is_digit(*word.start);
}

static bool is_cpu(struct word word) {
    uint64_t number;
    return *word.start == '[' && word.end[-1] == ']' &&
           is_integer((struct word){word.start + 1, word.end - 1, 0}, &number);
}

static inline bool take_id(const char **text, uint64_t *id) {
    *id = 0;
    return take_integer(text, id) || take_text(text, "-1");
}

static bool parse_ids(struct word word, struct sample_header *header) {
    uint64_t pid, tid;
    if (!take_id(&word.start, &pid))
        return false;
    tid = pid;
    if ((*word.start == '/' && (word.start++, !take_id(&word.start, &tid))) ||
        word.start != word.end)
        return false;
    header->pid = pid;
    header->tid = tid;
    return header->has_tid = true;
}

// These come between the thread's id and the time: the CPU, the mode and the time of day. Returns
// how many words are before them.
static size_t skip_back_to_ids(const struct word *words, size_t count) {
    if (count > 1 && words[count - 2].end - words[count - 2].start == sizeof "2000-01-01" - 1 &&
        words[count - 2].start[4] == '-' && consists_of(words[count - 2], "0123456789-") &&
        consists_of(words[count - 1], "0123456789:."))
        count -= 2;
    if (count > 1 && *words[count - 1].start != '[' && !is_digit(*words[count - 1].start) &&
        consists_of(words[count - 1], "KUHGgMESp"))
        count--;
    return count - (count && is_cpu(words[count - 1]));
}

// The command may hold blanks and digits, so the words are read from the right.
static void parse_thread(const struct word *words, size_t count, struct sample_header *header) {
    count = skip_back_to_ids(words, count);
    count -= count && parse_ids(words[count - 1], header);
    if (count) {
        header->command = words[0].start;
        header->command_size = (size_t)(words[count - 1].end - words[0].start);
    }
}

static void take_event(struct word word, struct sample_header *header) {
    header->is_record = *word.start == 'P' && !strncmp(word.start, "PERF_RECORD_", 12);
    if (!header->is_record && !is_event(word))
        return;
    header->event = word.start;
    header->event_size = (size_t)(word.end - word.start) - (word.end[-1] == ':');
    header->rest = word.end;
}

static void parse_after_time(const char *text, struct sample_header *header) {
    struct word word = word_at(text, false);
    header->has_time = true;
    header->rest = text;
    header->has_period = is_integer(word, &header->period) &&
                         (!is_address(word) || is_event(word_at(word.end, false)));
    if (header->has_period) {
        header->rest = word.end;
        word = word_at(word.end, false);
    }
    take_event(word, header);
    header->is_certain = header->event_size;
}

static void parse_without_time(const struct word *words, size_t count,
                               struct sample_header *header) {
    size_t event = 0;
    while (event < count && !is_event(words[event]))
        event++;
    header->rest = words[count - 1].end;
    if (event < count)
        take_event(words[event], header);
    count = event;
    uint64_t number;
    if (count && is_integer(words[count - 1], &header->period)) {
        size_t width = words[count - 1].width;
        header->has_period = width >= PERIOD_WIDTH;
        header->unclear_tid =
            !header->has_period &&
            (width < OLD_ID_WIDTH || width > ID_WIDTH ||
             (count > 1 && (is_integer(words[count - 2], &number) || is_cpu(words[count - 2]))));
    }
    parse_thread(words, count - header->has_period, header);
    header->is_certain = header->event_size && (header->has_tid || header->has_period);
}

bool parse_sample_header(const char *text, struct sample_header *header) {
    *header = (struct sample_header){.command = "", .event = ""};
    struct word words[MOST_WORDS];
    size_t count = 0;
    for (const char *next = text; count < MOST_WORDS; next = words[count++].end) {
        struct word word = words[count] = word_at(next, !count);
        // A command is padded like an address, and "cc1" could be one.
        if (word.start == word.end || (count && is_address(word)))
            break;
        if (is_time(word)) {
            parse_thread(words, count, header);
            parse_after_time(word.end, header);
            return true;
        }
    }
    if (!count)
        return false;
    parse_without_time(words, count, header);
    return header->is_certain || !is_address(words[0]);
}

// The last group in brackets, if a blank comes before it; else NULL.
static char *find_object(char *text, size_t size) {
    size_t depth = 0;
    for (size_t i = size; i-- > 0 && (depth || i + 1 == size);) {
        depth += text[i] == ')';
        if (text[i] == '(' && depth && --depth == 0)
            return i == 0 || text[i - 1] == ' ' ? text + i : NULL;
    }
    return NULL;
}

static bool parse_frame(char *text, bool object_needed, struct frame_line *frame) {
    const char *after = text;
    if (!take_hex(&after, &frame->address) || (*after && !is_blank(*after)))
        return false;
    char *symbol = trim(text + (after - text));
    size_t size = strlen(symbol);
    char *object = find_object(symbol, size);
    if (!object && object_needed)
        return false;
    frame->object = object ? object + 1 : symbol + size;
    if (object)
        *object = symbol[size - 1] = '\0';
    frame->symbol = trim(symbol);
    char *plus = strrchr(frame->symbol, '+');
    uint64_t offset;
    after = plus ? plus + 1 : "";
    if (!strncmp(after, "0x", 2) && take_hex(&after, &offset) && !*after)
        *plus = '\0';
    frame->inlined = !strcmp(frame->object, "inlined");
    return true;
}

bool parse_frame_line(char *text, struct frame_line *frame) {
    return parse_frame(text, text[0] != '\t' && !is_address(word_at(text, true)), frame);
}

// A data address and its symbol come before the frame, and a physical address after it.
bool parse_own_frame(char *rest, struct frame_line *frame) {
    char *start = NULL;
    for (struct word word = word_at(rest, false), next; word.start < word.end; word = next) {
        next = word_at(word.end, false);
        if (is_address(word) && next.start < next.end && !is_address(next))
            start = rest + (word.start - rest);
    }
    if (!start)
        return parse_frame(rest, true, frame);
    char *object = strstr(start, " (/"), *close = strrchr(start, ')');
    object = object ? object : strstr(start, " ([");
    if (object && close && close > object)
        close[1] = '\0';
    return parse_frame(start, false, frame);
}
