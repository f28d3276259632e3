// Answers questions on standard input, one a line:
//   lines MINOR FIRST_LINE UNITS HEX   the line of each instruction, for a table of Python 3.MINOR
//   name FIRST_LINE NAME PATH          the qualified name
#include "symbols/python_lines.h"
#include "symbols/python_scopes.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void print_lines(char *question) {
    long minor = strtol(question, &question, 10);
    int32_t first_line = (int32_t)strtol(question, &question, 10);
    long units = strtol(question, &question, 10);
    uint8_t *bytes = (uint8_t *)question;
    size_t size = 0;
    for (const char *hex = question + 1; *hex; hex += 2)
        bytes[size++] = (uint8_t)strtol((char[]){hex[0], hex[1], 0}, NULL, 16);
    for (uint32_t index = 0; index < units; index++)
        printf("%u ", (minor == 9    ? python_line_in_lnotab
                       : minor == 10 ? python_line_in_ranges
                                     : python_line_in_locations)(cursor_over(bytes, size),
                                                                 first_line, index));
    puts("");
}

static void print_name(struct python_scopes *scopes, char *question) {
    uint32_t first_line = (uint32_t)strtol(question, &question, 10);
    char *path = question + 1;
    const char *name = strsep(&path, " ");
    char *qualified = python_qualified_name(scopes, path, first_line, name);
    puts(qualified);
    free(qualified);
}

int main(void) {
    struct python_scopes scopes = {0};
    char *line = NULL;
    for (size_t room = 0; getline(&line, &room, stdin) > 0;) {
        line[strcspn(line, "\n")] = 0;
        if (*line == 'l')
            print_lines(line + strlen("lines"));
        else
            print_name(&scopes, line + strlen("name"));
    }
    free(line);
    python_scopes_free(&scopes);
    return 0;
}
