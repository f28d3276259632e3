// The procedures of include/nestprof.f90 that take text or an amount. Fortran compilers append an
// underscore to a procedure's name, and pass the length of each text after the other arguments.
//
// Those that begin a timer do so in a tail call, so that the program's frame counts as its opener.
#include "nestprof.h"
#include "runtime/arch/quiet_math.h"
#include "runtime/core/kernel.h"
#include "runtime/life/timers.h"
#include "runtime/timers/names.h"

#include <errno.h>
#include <string.h>

#define ENTRY(name) __attribute__((visibility("default"))) nestprof_fortran_##name##_

enum {
    SHORT_NAME = 256
};

static size_t trimmed_length(const char *text, size_t length) {
    while (length >= 8 && memcmp(text + length - 8, "        ", 8) == 0)
        length -= 8;
    while (length && text[length - 1] == ' ')
        length--;
    return length;
}

static uint32_t intern_long(const char *text, size_t length) {
    int saved_errno = errno;
    uint32_t id = NAME_OVERFLOW;
    char *copy = kernel_allocate(length + 1);
    if (copy) {
        id = timer_name_intern(memcpy(copy, text, length));
        kernel_unmap(copy, length + 1);
    }
    errno = saved_errno;
    return id;
}

static uint32_t intern_short(const char *text, size_t length) {
    char copy[SHORT_NAME];
    memcpy(copy, text, length);
    copy[length] = '\0';
    return timer_name_intern(copy);
}

// A terminated copy that lasts for ever.
static __attribute__((noinline)) const char *lasting_copy(const char *text, size_t length) {
    length = text && timers_are_recorded() ? trimmed_length(text, length) : 0;
    if (!length || !*text)
        return "";
    const struct timer_name *name =
        timer_name_of(length < SHORT_NAME ? intern_short(text, length) : intern_long(text, length));
    return name ? name->text : "[overflow]";
}

static const char *c_text(const char *text, size_t length) {
    return nestprof_may_record ? lasting_copy(text, length) : "";
}

void ENTRY(begin)(const char *name, size_t length) {
    nestprof_begin(c_text(name, length));
}

void ENTRY(end)(const char *name, size_t length) {
    nestprof_end(c_text(name, length));
}

nestprof_timer ENTRY(register)(const char *name, size_t length) {
    return nestprof_register(c_text(name, length));
}

void ENTRY(stage_push)(const char *name, size_t length) {
    nestprof_stage_push(c_text(name, length));
}

void ENTRY(label)(const char *key, const char *value, size_t key_length, size_t value_length) {
    nestprof_label(c_text(key, key_length), c_text(value, value_length));
}

#define AMOUNT_ENTRIES(kind, type, to_double)                                                      \
    void ENTRY(flops_##kind)(const type *flops) {                                                  \
        nestprof_add_flops(to_double(*flops));                                                     \
    }                                                                                              \
    void ENTRY(count_##kind)(const char *counter, const type *amount, size_t length) {             \
        nestprof_count(c_text(counter, length), to_double(*amount));                               \
    }

AMOUNT_ENTRIES(r4, float, quiet_from_float)
AMOUNT_ENTRIES(r8, double, (double))
AMOUNT_ENTRIES(i4, int32_t, quiet_from_integer)
AMOUNT_ENTRIES(i8, int64_t, quiet_from_integer)
