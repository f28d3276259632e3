#include "rundir/facts/unfit_notes.h"

#include "base/text.h"
#include "base/words.h"
#include "layout/unfit.h"

#include <stdlib.h>
#include <string.h>

enum {
    MOST_NAMED = 4
};

static bool is_valid(const char *note) {
    return note[0] > '0' + UNFIT_NOT && note[0] < '0' + UNFIT_COUNT && note[1] == '-';
}

static int by_name(const void *left, const void *right) {
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

void describe_unfit_programs(struct profile *profile, const struct inventory *inventory) {
    VECTOR(const char *) notes = {0};
    for (size_t i = 0; i < inventory->leftovers.count; i++) {
        const char *name = text_base_name(inventory->leftovers.items[i]);
        if (ends_with(name, RUN_UNFIT_SUFFIX) && is_valid(name))
            VECTOR_PUSH(notes, name);
    }
    if (!notes.count)
        return;
    qsort((void *)notes.items, notes.count, sizeof *notes.items, by_name);
    AUTO(buffer_free) struct buffer list = {0};
    for (size_t i = 0; i < notes.count && i < MOST_NAMED; i++) {
        const char *program = notes.items[i] + 2;
        buffer_printf(&list, "%s%.*s %s", i ? "; " : "",
                      (int)(strlen(program) - strlen(RUN_UNFIT_SUFFIX)), program,
                      unfit_words((enum unfit)(notes.items[i][0] - '0')));
    }
    if (notes.count > MOST_NAMED)
        buffer_printf(&list, "; and %zu more", notes.count - MOST_NAMED);
    profile_warn(profile, UNFIT_WARNING_START ", as did what they started: %s.",
                 buffer_text(&list));
    VECTOR_FREE(notes);
}
