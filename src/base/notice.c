#include "base/notice.h"

static notice_listener *current;

void notice_listen(notice_listener *listener) {
    current = listener;
}

void notice(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    if (current)
        current(format, arguments);
    va_end(arguments);
}
