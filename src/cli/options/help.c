#include "cli/console/terminal.h"
#include "cli/options/command.h"
#include "views/layout/prose.h"

#include <string.h>

enum {
    OPTION_WIDTH = 26
};

static void print_option(const struct output *output, const struct option *option) {
    AUTO(buffer_free) struct buffer lead = {0};
    buffer_add_text(&lead, "  ");
    if (option->letter)
        buffer_printf(&lead, "-%c, ", option->letter);
    buffer_printf(&lead, "--%s %s", option->name, option->value ? option->value : "");
    do
        buffer_add_char(&lead, ' ');
    while (lead.size < OPTION_WIDTH);
    print_paragraph(output, lead.data, option->help);
}

void print_command_help(const struct command *command) {
    struct output output = output_to(stdout);
    printf("usage: nestprof %s %s\n\n", command->name, command->usage);
    print_paragraph(&output, "", command->summary);
    if (command->description) {
        putchar('\n');
        print_paragraph(&output, "", command->description);
    }
    for (size_t i = 0; i < COUNT_OF(command->groups) && command->groups[i]; i++) {
        print_heading(&output, command->groups[i]->title);
        for (const struct option *option = command->groups[i]->options; option->name; option++)
            print_option(&output, option);
    }
    print_heading(&output, "Example");
    for (const char *line = command->example; *line;) {
        size_t size = strcspn(line, "\n");
        printf("  %.*s\n", (int)size, line);
        line += size + (line[size] == '\n');
    }
}
