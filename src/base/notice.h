// Tells whoever listens of something that the user should know, but that fails nothing.
#ifndef NESTPROF_BASE_NOTICE_H
#define NESTPROF_BASE_NOTICE_H

#include "base/memory.h"

#include <stdarg.h>

typedef void notice_listener(const char *format, va_list arguments);

void notice_listen(notice_listener *listener); // at first, nobody does
void notice(const char *format, ...) PRINTF_LIKE(1);

#endif
