// The ELF objects of another process, from its /proc/PID/maps. This answers the unwinder's
// modules_find.
#ifndef NESTPROF_WATCHER_OBJECTS_H
#define NESTPROF_WATCHER_OBJECTS_H

#include "runtime/unwind/modules.h"
#include "watcher/waits_file.h"

struct object {
    struct address_range range; // from its header to its last mapping of code
    char *path;                 // NULL for generated code
    enum {
        OBJECT_UNREAD,
        OBJECT_KNOWN,
        OBJECT_NOT_ELF
    } state;
    struct module module;
};

// Zero is the list before the first look.
struct objects {
    VECTOR(struct object) list;
    uint64_t listed_ns, listing_cost_ns;
};

// Makes these the objects that the unwinder sees, until the next call. `tid` is a living thread of
// their process, and `file` gives their ids; it may be NULL until a stack is walked.
void objects_select(struct objects *objects, pid_t tid, struct waits_file *file);

// From now until the next objects_select, the unwinder asks about words that are mostly data.
void objects_expect_data(void);

// Whether, since objects_select, an address was not found in a list that was not made anew.
bool objects_may_be_stale(void);

// The runtime among them, or NULL. Valid until the next call of anything here.
const struct object *objects_runtime(void);

void objects_free(struct objects *objects);

#endif
