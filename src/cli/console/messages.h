// What nestprof says on standard error. Control characters in a message are made harmless.
#ifndef NESTPROF_CLI_CONSOLE_MESSAGES_H
#define NESTPROF_CLI_CONSOLE_MESSAGES_H

#include "base/notice.h"

enum {
    EXIT_BAD_INPUT = 2
};

void say(const char *format, ...) PRINTF_LIKE(1);           // "nestprof: ..." and a newline
_Noreturn void die(const char *format, ...) PRINTF_LIKE(1); // the same, then EXIT_BAD_INPUT
__attribute__((format(printf, 1, 0))) notice_listener say_list;

#endif
