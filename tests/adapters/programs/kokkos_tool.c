// A user's tool, which prints its calls. It has all callbacks of kernels only with -DWHOLE.
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

#define KERNEL(pattern)                                                                            \
    void kokkosp_begin_##pattern(const char *name, uint32_t device, uint64_t *kernel) {            \
        static uint64_t last;                                                                      \
        *kernel = ++last;                                                                          \
        printf("tool: begin %s on %u\n", name, device);                                            \
    }                                                                                              \
    void kokkosp_end_##pattern(uint64_t kernel) {                                                  \
        printf("tool: end %lu\n", kernel);                                                         \
    }

KERNEL(parallel_reduce)
#ifdef WHOLE
KERNEL(parallel_for)
KERNEL(parallel_scan)
#endif

#ifdef NO_FENCES
void kokkosp_request_tool_settings(uint32_t count, bool *requires_global_fencing) {
    printf("tool: %u settings\n", count);
    *requires_global_fencing = false;
}
#endif

void kokkosp_push_profile_region(const char *name) {
    printf("tool: push %s\n", name);
}

void kokkosp_pop_profile_region(void) {
    puts("tool: pop");
}

void kokkosp_create_profile_section(const char *name, uint32_t *section) {
    printf("tool: section %s\n", name);
    *section = 77;
}

void kokkosp_stop_profile_section(uint32_t section) {
    printf("tool: stop %u\n", section);
}

void kokkosp_profile_event(const char *name) {
    printf("tool: event %s\n", name);
}

void kokkosp_finalize_library(void) {
    puts("tool: done");
}
