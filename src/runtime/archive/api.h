// libnestprof.a has two parts: a private copy of the runtime that stands in front of nothing in
// libc, and a front that sends each call either there or to libnestprof.so. This is all they share.
#ifndef NESTPROF_RUNTIME_ARCHIVE_API_H
#define NESTPROF_RUNTIME_ARCHIVE_API_H

#include "nestprof.h"

#include <stddef.h>
#include <stdint.h>

// clang-format off
#define API_AMOUNTS(X, kind, type)                                                                 \
    X(void, nestprof_fortran_flops_##kind##_, (const type *flops), (flops))                        \
    X(void, nestprof_fortran_count_##kind##_,                                                      \
      (const char *name, const type *amount, size_t size), (name, amount, size))

// X(result, name, parameters, arguments)
#define API_FORTRAN(X)                                                                             \
    X(void, nestprof_fortran_begin_, (const char *name, size_t size), (name, size))                \
    X(void, nestprof_fortran_end_, (const char *name, size_t size), (name, size))                  \
    X(nestprof_timer, nestprof_fortran_register_, (const char *name, size_t size), (name, size))   \
    X(void, nestprof_fortran_stage_push_, (const char *name, size_t size), (name, size))           \
    X(void, nestprof_fortran_label_,                                                               \
      (const char *key, const char *value, size_t key_size, size_t value_size),                    \
      (key, value, key_size, value_size))                                                          \
    API_AMOUNTS(X, r4, float)                                                                      \
    API_AMOUNTS(X, r8, double)                                                                     \
    API_AMOUNTS(X, i4, int32_t)                                                                    \
    API_AMOUNTS(X, i8, int64_t)

#define API_FUNCTIONS(X)                                                                           \
    X(void, nestprof_begin, (const char *name), (name))                                            \
    X(void, nestprof_end, (const char *name), (name))                                              \
    X(nestprof_timer, nestprof_register, (const char *name), (name))                               \
    X(void, nestprof_enter, (nestprof_timer timer), (timer))                                       \
    X(void, nestprof_leave, (nestprof_timer timer), (timer))                                       \
    X(void, nestprof_stage_push, (const char *name), (name))                                       \
    X(void, nestprof_stage_pop, (void), ())                                                        \
    X(void, nestprof_add_flops, (double flops), (flops))                                           \
    X(void, nestprof_count, (const char *name, double amount), (name, amount))                     \
    X(void, nestprof_label, (const char *key, const char *value), (key, value))                    \
    X(void, nestprof_start, (void), ())                                                            \
    X(void, nestprof_stop, (void), ())                                                             \
    API_FORTRAN(X)
// clang-format on

#define API_DECLARATION(result, name, parameters, arguments) result name parameters;
API_FORTRAN(API_DECLARATION)

#define API_MEMBER(result, name, parameters, arguments) __typeof__(name) *(name);
struct api {
    API_FUNCTIONS(API_MEMBER)
    const int *may_record;
    void (*start)(void); // NULL for a runtime that starts by itself
};

// The private copy's only global symbol.
extern struct api nestprof_private_api;

#endif
