// Reads an arena, which is untrusted and may still be growing. Errors give the cause alone.
#ifndef NESTPROF_RUNDIR_FILES_ARENA_FILE_H
#define NESTPROF_RUNDIR_FILES_ARENA_FILE_H

#include "base/error.h"
#include "base/vector.h"
#include "layout/generated.h"
#include "layout/heap.h"
#include "layout/lateness.h"
#include "layout/messages.h"
#include "layout/positions.h"
#include "layout/python.h"
#include "layout/timeline.h"
#include "layout/timers.h"
#include "layout/waits.h"

// A copy of the records. Those listed are whole, their texts end, and their references are sound.
struct arena_file {
    uint8_t *bytes;
    size_t size;
    const struct arena_command *command;   // or NULL
    const struct arena_python *python;     // or NULL
    const struct arena_heap *heap;         // or NULL
    const struct arena_timeline *timeline; // or NULL; read it by arena_timeline_of
    VECTOR(const struct arena_timeline_page *) timeline_pages;
    const struct arena_lateness *lateness;          // or NULL; its references are not checked
    VECTOR(const struct arena_meetings *) meetings; // nor are theirs
    const struct arena_messages *messages;          // or NULL
    VECTOR(const struct arena_peers *) peers;
    VECTOR(const struct arena_module *) modules;
    VECTOR(const struct arena_thread *) threads; // in order of creation
    VECTOR(const struct arena_thread_name *) thread_names;
    VECTOR(const struct arena_generated *) generated;
    VECTOR(const struct arena_origin *) origins;
    VECTOR(const struct arena_source *) sources;     // a tally's is the one before its number
    VECTOR(const struct arena_tally *) tallies;      // all but the heap's
    VECTOR(const struct arena_tally *) heap_tallies; // each has HEAP_VALUES; none without `heap`
    VECTOR(const struct arena_share *) shares;
    VECTOR(const struct arena_wait *) waits;         // their threads and timers are another file's
    VECTOR(const struct arena_position *) positions; // their live references are not checked,
    VECTOR(const struct arena_sighting *) sightings; // nor are these
    VECTOR(const struct arena_timer *) timers;
    VECTOR(const struct arena_misuse *) misuses;
    VECTOR(const struct arena_label *) labels;
    VECTOR(const struct arena_dismissal *) dismissals;
};

// A file that holds nothing yet succeeds, with a magic of zero.
bool arena_read_header(const char *path, struct arena_header *header, struct error *error);
// The same for a header in memory, of which `size` bytes were present.
bool arena_check_header(struct arena_header *header, size_t size, struct error *error);

// Reads as far as `header` says. After a failure the file lists the records before the damage.
// Free it either way.
bool arena_file_read(struct arena_file *file, const char *path, const struct arena_header *header,
                     struct error *error);
// The same from memory, which must hold as much as `header` says.
bool arena_file_copy(struct arena_file *file, const void *bytes, const struct arena_header *header,
                     struct error *error);
void arena_file_free(struct arena_file *file);

bool arena_source_is_heap(const struct arena_source *source);

// "" for 0. The caller frees it.
char *arena_name_text(const struct arena_file *file, arena_ref name);

// For timeline_next. The places in its bins are not checked: look them up among what is listed.
static inline struct timeline_cursor arena_timeline_of(const struct arena_file *file) {
    return (struct timeline_cursor){.head = file->timeline,
                                    .pages = file->timeline_pages.items,
                                    .page_count = file->timeline_pages.count};
}

static inline const struct arena_node *arena_node_at(const struct arena_file *file, arena_ref ref) {
    return (const void *)(file->bytes + ref);
}

static inline arena_ref arena_ref_of(const struct arena_file *file, const void *record) {
    return (arena_ref)((const uint8_t *)record - file->bytes);
}

#endif
