#include "formats/memcheck/errors.h"

#include "base/text.h"

#include <inttypes.h>

enum {
    PLACES_NAMED = 3
};

bool memcheck_is_error(const char *text) {
    static const char *const headings[] = {"Invalid ",
                                           "Conditional jump or move",
                                           "Use of uninitialised",
                                           "Syscall param ",
                                           "Mismatched ",
                                           "Source and destination overlap",
                                           "Argument '",
                                           "Jump to the invalid",
                                           "Uninitialised byte(s) found",
                                           "Unaddressable byte(s) found",
                                           "Illegal memory pool",
                                           "realloc() with size 0",
                                           "Unsafe allocation"};
    return text_starts_with_any(text, headings, COUNT_OF(headings)) ||
           ends_with(text, " contains unaddressable byte(s)");
}

void memcheck_start_error(struct memcheck_errors *errors, struct profile *profile,
                          const char *text) {
    if (!errors->summed_up)
        errors->heading = profile_text(profile, text);
}

static void name_place(struct memcheck_errors *errors, const struct profile *profile,
                       uint32_t frame) {
    struct frame place = profile->frames.items[frame];
    buffer_printf(&errors->places, "%s%s in %s", errors->places.size ? "; " : "",
                  text_of(profile, errors->heading), frame_name(profile, frame));
    if (place.file)
        buffer_printf(&errors->places, " at %s:%u", text_of(profile, place.file), place.line);
}

void memcheck_end_error(struct memcheck_errors *errors, struct profile *profile,
                        const struct valgrind_stack *stack) {
    if (errors->heading && stack->frames.count) {
        uint32_t node = valgrind_stack_node(stack, errors->table);
        table_cell(errors->table, errors->series, node)[0]++;
        if (errors->distinct++ < PLACES_NAMED)
            name_place(errors, profile, errors->table->nodes.items[node].frame);
    }
    errors->heading = NO_TEXT;
}

void memcheck_finish_errors(struct memcheck_errors *errors, struct profile *profile) {
    double distinct = (double)errors->distinct;
    if (errors->distinct > PLACES_NAMED)
        buffer_printf(&errors->places, "; and %zu more", errors->distinct - PLACES_NAMED);
    AUTO_FREE char *repeats = errors->repeats > 0
                                  ? format_text(" (%.0f with repeats)", distinct + errors->repeats)
                                  : copy_text("");
    if (errors->distinct)
        profile_warn(profile,
                     "Memcheck found %zu memory error%s%s in process %" PRIu64
                     ": %s. See `nestprof top --metric errors --by line`.",
                     errors->distinct, plural(distinct), repeats, errors->pid,
                     buffer_text(&errors->places));
    buffer_free(&errors->places);
}
