#include "base/progress.h"

static progress_listener *current;

void progress_listen(progress_listener *listener) {
    current = listener;
}

void progress_report(const char *doing, uint64_t done, uint64_t size) {
    if (current)
        current(doing, done, size);
}
