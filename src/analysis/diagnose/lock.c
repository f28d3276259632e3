// A lock at which the working threads queue.
#include "analysis/diagnose/threads.h"
#include "names/activity.h"
#include "names/python.h"
#include "names/regions.h"

#include <string.h>

static bool is_of_openmp(const char *call) {
    return is_openmp_runtime(call, NULL);
}

// Native stacks have the interpreter's own names for it.
static bool is_gil(const char *call) {
    struct role role = role_of_function(call);
    return role.owner == OWNER_INTERPRETER && role.activity == ACTIVITY_LOCK &&
           strcmp(call, PYTHON_LOCK) != 0;
}

static const char *advice_for(const char *call) {
    if (is_gil(call))
        return "Python runs one thread at a time: use processes, or native code that releases the "
               "GIL.";
    if (role_of_function(call).activity == ACTIVITY_ALLOCATING || !strcmp(call, "free"))
        return "Allocate once for each thread, and use that memory again.";
    if (is_of_openmp(call))
        return "Do less in the critical section, or give each thread its own data, as a reduction "
               "does.";
    return "Do less while holding the lock, or give each thread its own data.";
}

void find_lock(struct inquiry *inquiry) {
    for (size_t i = 0; inquiry->threads && i < inquiry->threads->locks.count; i++) {
        const struct section_row *row = &inquiry->threads->locks.items[i];
        if (!loss_is_notable(inquiry, row->lost))
            continue;
        const char *call = row->call ? listing_short_name(inquiry->texts, row->call) : "";
        bool is_known = *call && *call != '[' && !is_of_openmp(call); // to the user
        struct finding *finding =
            add_finding(inquiry, "The threads wait for %s in %s%s%s, for %s of their time.",
                        is_gil(call) ? "Python's GIL" : "a lock", section_in_words(inquiry, row),
                        is_known ? ", at " : "", is_known ? call : "",
                        in_percent(row->time / inquiry->threads->wall).text);
        place_finding(finding, row, row->lost, advice_for(call));
    }
}
