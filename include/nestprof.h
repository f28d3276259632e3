/* Nested timers for C99 and C++. Link with -lnestprof.
 *
 * A program records nothing until it runs under `nestprof run`, or with NESTPROF_OUTPUT=FILE set.
 * -DNESTPROF_DISABLE compiles every call away, and needs no library.
 *
 * Every call may be made from any thread at any time, and leaves errno alone. Names are copied,
 * and may hold any bytes. A slip, such as an end without a begin, becomes a warning in the profile.
 */
#ifndef NESTPROF_H
#define NESTPROF_H

/* Stands for a name, on every thread and in forked children. */
typedef int nestprof_timer;

#ifndef NESTPROF_DISABLE

#ifdef __cplusplus
extern "C" {
#endif

/* Spares the busiest calls a jump. */
#if defined(__GNUC__) && !defined(__clang__) && __GNUC__ >= 6
#define NESTPROF_DIRECT_ __attribute__((noplt))
#else
#define NESTPROF_DIRECT_
#endif

/* For names made at run time. */
void nestprof_begin(const char *name) NESTPROF_DIRECT_;
void nestprof_end(const char *name) NESTPROF_DIRECT_;

/* The same, with the name looked up once. */
nestprof_timer nestprof_register(const char *name);
void nestprof_enter(nestprof_timer timer) NESTPROF_DIRECT_;
void nestprof_leave(nestprof_timer timer) NESTPROF_DIRECT_;

/* A stage is a timer that also groups the flat table. */
void nestprof_stage_push(const char *name);
void nestprof_stage_pop(void);

/* Charged to the open timer, and so to those around it. */
void nestprof_add_flops(double flops);
void nestprof_count(const char *counter, double amount);

/* Describes the run. */
void nestprof_label(const char *key, const char *value);

/* Resume and pause sampling on all threads; see `nestprof run --paused`. Timers go on. */
void nestprof_start(void);
void nestprof_stop(void);

/* For the macros alone: 0 once it is known that nothing will be recorded. */
extern int nestprof_may_record;

#ifdef __cplusplus
}
#endif

/* NESTPROF_BEGIN(name) and NESTPROF_END(name) look a literal name up once per call site.
 * NESTPROF_SCOPE(name) times the rest of the block. Any other name is looked up on each call. */
#define NESTPROF_BEGIN(name) NESTPROF_CALL_(nestprof_enter, name)
#define NESTPROF_END(name) NESTPROF_CALL_(nestprof_leave, name)
#define NESTPROF_SCOPE(name) NESTPROF_SCOPE_(name, NESTPROF_JOIN_(nestprof_scope_, __COUNTER__))

/* The rest is private. */

#define NESTPROF_PASTE_(a, b) a##b
#define NESTPROF_JOIN_(a, b) NESTPROF_PASTE_(a, b)
#define NESTPROF_INLINE_ static __inline__ __attribute__((always_inline, artificial, unused))

/* Negative for a name that is no literal. In a static's initialiser the compiler must decide
 * before inlining, when one call site could still serve several names. */
#define NESTPROF_SITE_(site, name) static nestprof_timer site = __builtin_constant_p(name) ? 0 : -1

/* The hint keeps jumps out of an unrecorded run; in a recorded one the clock hides them. */
#define NESTPROF_CALL_(function, name)                                                             \
    do {                                                                                           \
        NESTPROF_SITE_(nestprof_site_, name);                                                      \
        if (__builtin_expect(nestprof_may_record, 0))                                              \
            (function)(nestprof_at_site_(&nestprof_site_, name));                                  \
    } while (0)

NESTPROF_INLINE_ nestprof_timer nestprof_at_site_(nestprof_timer *site, const char *name) {
    nestprof_timer known = __atomic_load_n(site, __ATOMIC_ACQUIRE), timer;
    if (__builtin_expect(known > 0, 1))
        return known;
    timer = nestprof_register(name);
    if (known == 0)
        __atomic_store_n(site, timer, __ATOMIC_RELEASE);
    return timer;
}

NESTPROF_INLINE_ nestprof_timer nestprof_open_scope_(nestprof_timer *site, const char *name) {
    nestprof_timer timer = nestprof_may_record ? nestprof_at_site_(site, name) : 0;
    if (timer)
        nestprof_enter(timer);
    return timer;
}

NESTPROF_INLINE_ void nestprof_close_scope_(const nestprof_timer *timer) {
    if (*timer)
        nestprof_leave(*timer);
}

/* In C++ the clean-up also runs when an exception passes. */
#define NESTPROF_SCOPE_(name, scope)                                                               \
    NESTPROF_SITE_(NESTPROF_JOIN_(scope, _site), name);                                            \
    const nestprof_timer scope __attribute__((cleanup(nestprof_close_scope_), unused)) =           \
        nestprof_open_scope_(&NESTPROF_JOIN_(scope, _site), name)

/* While nothing is recorded, these four cost a test and no call. */
#define NESTPROF_GUARD_(function, type)                                                            \
    NESTPROF_INLINE_ void function##_if_recording_(type argument) {                                \
        if (__builtin_expect(nestprof_may_record, 0))                                              \
            function(argument);                                                                    \
    }
NESTPROF_GUARD_(nestprof_begin, const char *)
NESTPROF_GUARD_(nestprof_end, const char *)
NESTPROF_GUARD_(nestprof_enter, nestprof_timer)
NESTPROF_GUARD_(nestprof_leave, nestprof_timer)
#define nestprof_begin(...) nestprof_begin_if_recording_(__VA_ARGS__)
#define nestprof_end(...) nestprof_end_if_recording_(__VA_ARGS__)
#define nestprof_enter(...) nestprof_enter_if_recording_(__VA_ARGS__)
#define nestprof_leave(...) nestprof_leave_if_recording_(__VA_ARGS__)

#else

/* Arguments count as used, but are never evaluated. */
#define NESTPROF_DROP_(argument) ((void)(0 ? (void)(argument) : (void)0))

#define NESTPROF_BEGIN(name) NESTPROF_DROP_(name)
#define NESTPROF_END(name) NESTPROF_DROP_(name)
#define NESTPROF_SCOPE(name) NESTPROF_DROP_(name)
#define nestprof_begin(name) NESTPROF_DROP_(name)
#define nestprof_end(name) NESTPROF_DROP_(name)
#define nestprof_register(name) (0 ? ((void)(name), 0) : 0)
#define nestprof_enter(timer) NESTPROF_DROP_(timer)
#define nestprof_leave(timer) NESTPROF_DROP_(timer)
#define nestprof_stage_push(name) NESTPROF_DROP_(name)
#define nestprof_stage_pop() ((void)0)
#define nestprof_add_flops(flops) NESTPROF_DROP_(flops)
#define nestprof_count(counter, amount) NESTPROF_DROP_(((void)(counter), (amount)))
#define nestprof_label(key, value) NESTPROF_DROP_(((void)(key), (value)))
#define nestprof_start() ((void)0)
#define nestprof_stop() ((void)0)

#endif
#endif
