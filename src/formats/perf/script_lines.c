#include "formats/perf/script_lines.h"

#include "formats/words.h"

enum {
    LONGEST_COMMAND = 64
};

static inline bool take_id(const char **text, uint64_t *id) {
    *id = 0;
    return take_integer(text, id) || take_text(text, "-1");
}

static void skip_cpu_and_time(const char **text) {
    const char *next = *text;
    uint64_t number;
    if (take_text(&next, "[") && take_integer(&next, &number) && *next == ']')
        *text = next + 1;
    next = *text;
    if (take_integer(&next, &number) && *next++ == '.' && take_integer(&next, &number) &&
        *next == ':')
        *text = next + 1;
}

// From the thread's id to the event.
static bool parse_fields(const char *text, struct sample_header *header) {
    if (!take_id(&text, &header->tid))
        return false;
    header->pid = header->tid;
    if (*text == '/' && (text++, !take_id(&text, &header->tid)))
        return false;
    if (!is_blank(*text))
        return false;
    skip_cpu_and_time(&text);
    const char *after = text;
    header->has_period = take_integer(&after, &header->period) && is_blank(*after);
    const char *event = skip_blanks(header->has_period ? after : text), *end = event;
    while (*end && !is_blank(*end))
        end++;
    header->event = event;
    header->event_size = (size_t)(end - event) - 1;
    header->rest = skip_blanks(end);
    return end - event > 1 && end[-1] == ':' && !is_digit(*event);
}

// The command may hold blanks and digits, so each word is tried as the thread's id.
bool parse_sample_header(const char *text, struct sample_header *header) {
    const char *command = skip_blanks(text);
    for (const char *end = command; *end && end - command < LONGEST_COMMAND; end++) {
        if (!is_blank(*end) || is_blank(end[-1]) || !parse_fields(end, header))
            continue;
        header->command = command;
        header->command_size = (size_t)(end - command);
        return true;
    }
    return false;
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

bool parse_frame_line(char *text, struct frame_line *frame) {
    const char *after = text;
    if (!take_hex(&after, &frame->address) || (*after && !is_blank(*after)))
        return false;
    bool indented = text[0] == '\t';
    char *symbol = trim(text + (after - text));
    size_t size = strlen(symbol);
    char *object = find_object(symbol, size);
    if (!object && !indented)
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
