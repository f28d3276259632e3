#include "cli/options/options.h"

#include "base/duration.h"
#include "base/text.h"
#include "cli/options/command.h"

#include <errno.h>
#include <string.h>

// Finds by long name when `letter` is 0.
static const struct option *find_option(const struct command *command, const char *name,
                                        size_t size, char letter) {
    for (size_t i = 0; i < COUNT_OF(command->groups) && command->groups[i]; i++)
        for (const struct option *option = command->groups[i]->options; option->name; option++)
            if (letter ? option->letter == letter
                       : strlen(option->name) == size && !strncmp(option->name, name, size))
                return option;
    return NULL;
}

static _Noreturn void reject_option(const struct command *command, const char *word) {
    struct buffer valid = {0};
    for (size_t i = 0; i < COUNT_OF(command->groups) && command->groups[i]; i++)
        for (const struct option *option = command->groups[i]->options; option->name; option++)
            buffer_printf(&valid, "--%s, ", option->name);
    die("%s has no option %s. Its options are %s--help", command->name, word, buffer_text(&valid));
}

// Returns how many words it used.
static int parse_option(struct arguments *arguments, const char *word, const char *next) {
    const struct option *option;
    const char *value;
    if (word[1] == '-') {
        size_t size = strcspn(word + 2, "=");
        option = find_option(arguments->command, word + 2, size, 0);
        value = word[2 + size] ? word + 3 + size : NULL;
    } else {
        option = find_option(arguments->command, NULL, 0, word[1]);
        value = word[2] ? word + 2 : NULL;
    }
    if (!option)
        reject_option(arguments->command, word);
    if (!option->value && value)
        die("%s: --%s takes no value", word, option->name);
    bool takes_next = option->value && !value;
    if (takes_next && !next)
        die("%s needs a value: %s %s", word, word, option->value);
    if (!value)
        value = takes_next ? next : "";
    VECTOR_PUSH(arguments->options,
                (struct given_option){option, value, arguments->operands.count});
    return takes_next ? 2 : 1;
}

// After `--with TOOL`, an option that is not ours is the tool's.
static bool is_for_tool(const struct arguments *arguments, const char *word) {
    if (!option_given(arguments, "with"))
        return false;
    return word[1] == '-' ? !find_option(arguments->command, word + 2, strcspn(word + 2, "="), 0)
                          : !find_option(arguments->command, NULL, 0, word[1]);
}

// Returns how many words it used. Only a later "--" tells a separate value from the program.
static int pass_to_tool(struct arguments *arguments, int count, char **words) {
    static const char name[] = "tool-option";
    const struct option *option = find_option(arguments->command, name, strlen(name), 0);
    bool has_value = count > 2 && !strchr(words[0], '=') && words[1][0] != '-', ended = false;
    for (int i = 2; i < count; i++)
        ended |= !strcmp(words[i], "--");
    int used = has_value && ended ? 2 : 1;
    for (int i = 0; i < used; i++)
        VECTOR_PUSH(arguments->options, (struct given_option){option, words[i], 0});
    return used;
}

struct arguments arguments_parse(const struct command *command, int count, char **words) {
    struct arguments arguments = {.command = command};
    bool options_ended = false;
    for (int i = 0; i < count;) {
        const char *word = words[i];
        if (options_ended || word[0] != '-' || !word[1]) {
            VECTOR_PUSH(arguments.operands, word);
            options_ended |= command->options_end_at_operand;
            i++;
        } else if (!strcmp(word, "--")) {
            options_ended = true;
            i++;
        } else if (!strcmp(word, "--help") || !strcmp(word, "-h")) {
            print_command_help(command);
            exit(0);
        } else if (is_for_tool(&arguments, word)) {
            i += pass_to_tool(&arguments, count - i, words + i);
        } else {
            i += parse_option(&arguments, word, i + 1 < count ? words[i + 1] : NULL);
        }
    }
    if (arguments.operands.count < command->least_operands)
        die("usage: nestprof %s %s (see nestprof %s --help)", command->name, command->usage,
            command->name);
    VECTOR_PUSH(arguments.operands, NULL);
    arguments.operands.count--;
    return arguments;
}

void arguments_free(struct arguments *arguments) {
    VECTOR_FREE(arguments->options);
    VECTOR_FREE(arguments->operands);
}

const char *option_next(const struct arguments *arguments, const char *name, size_t *position) {
    while (*position < arguments->options.count) {
        const struct given_option *given = &arguments->options.items[(*position)++];
        if (!strcmp(given->option->name, name))
            return given->value;
    }
    return NULL;
}

const char *option_value(const struct arguments *arguments, const char *name) {
    const char *last = NULL, *value;
    for (size_t position = 0; (value = option_next(arguments, name, &position));)
        last = value;
    return last;
}

bool option_given(const struct arguments *arguments, const char *name) {
    return option_value(arguments, name) != NULL;
}

long option_integer(const struct arguments *arguments, const char *name, long least, long most,
                    long fallback) {
    const char *text = option_value(arguments, name);
    if (!text)
        return fallback;
    char *end;
    errno = 0;
    long value = strtol(text, &end, 10);
    if (errno || end == text || *end || value < least || value > most)
        die("--%s takes a whole number from %ld to %ld, not '%s'", name, least, most, text);
    return value;
}

double option_percent(const struct arguments *arguments, const char *name, double fallback) {
    const char *text = option_value(arguments, name);
    if (!text)
        return fallback;
    char *end;
    double value = strtod(text, &end);
    if (end == text || (*end && strcmp(end, "%") != 0) || !(value >= 0 && value < 1e9))
        die("--%s takes a percentage such as 0.5 or 5%%, not '%s'", name, text);
    return value / 100;
}

double option_seconds(const struct arguments *arguments, const char *name, double fallback) {
    const char *text = option_value(arguments, name);
    double seconds = fallback;
    if (text && !duration_parse(text, &seconds))
        die("--%s takes a time such as 500ms, 90s, 2min or 1.5h, not '%s'", name, text);
    return seconds;
}

int option_choice(const struct arguments *arguments, const char *name, const char *const *choices,
                  int fallback) {
    const char *text = option_value(arguments, name);
    if (!text)
        return fallback;
    for (int i = 0; choices[i]; i++)
        if (!strcmp(choices[i], text))
            return i;
    struct buffer valid = {0};
    for (int i = 0; choices[i]; i++)
        text_add_item(&valid, choices[i]);
    die("--%s takes one of %s; not '%s'", name, buffer_text(&valid), text);
}
