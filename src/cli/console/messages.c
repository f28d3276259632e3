#include "cli/console/messages.h"

#include "base/text.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

void say_list(const char *format, va_list arguments) {
    char message[8192];
    vsnprintf(message, sizeof message, format, arguments);
    AUTO_FREE char *printable = text_printable(message);
    fprintf(stderr, "nestprof: %s\n", printable);
}

void say(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    say_list(format, arguments);
    va_end(arguments);
}

void die(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    say_list(format, arguments);
    va_end(arguments);
    exit(EXIT_BAD_INPUT);
}
