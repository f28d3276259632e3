// Writes the file of layout/waits.h. It is built in memory and saved by plain writes, which a full
// disk can only refuse.
#ifndef NESTPROF_WATCHER_WAITS_FILE_H
#define NESTPROF_WATCHER_WAITS_FILE_H

#include "base/buffer.h"
#include "base/dictionary.h"
#include "base/id_map.h"
#include "layout/positions.h"
#include "layout/waits.h"
#include "runtime/core/bins.h"

enum {
    WAITS_BLOCK = 4096
};

struct waits_file {
    char *path;
    int descriptor; // -1 while it is closed
    struct buffer bytes;
    size_t saved_size;
    bool is_remote; // on a network filesystem, where others see the file only once it is closed
    bool has_news;
    uint64_t made_ns, saved_ns;
    uint64_t changed[WAITS_MAX_SIZE / WAITS_BLOCK / 64]; // a bit for each block
    struct dictionary keys;                              // records, without their live fields
    VECTOR(arena_ref) refs;                              // by key
    struct id_map codes;                                 // Python's, by their hash
    uint16_t module_count;
    size_t path_count;
    struct bins bins;
    uint64_t resident_ns; // until when the bins have the resident memory
};

// NULL when it cannot be made, or another watcher has made it: the first owns the image.
struct waits_file *waits_file_create(const char *directory, const struct arena_header *image);
// Call after each look. `ends_soon` says that the run may be packed before the file is closed.
void waits_file_save_if_due(struct waits_file *file, uint64_t now_ns, bool ends_soon);
void waits_file_close(struct waits_file *file); // saves and frees it; takes NULL

// These return 0 when there is no room. The last two find what is already there.
// `fields` start with room for a struct arena_record.
arena_ref waits_file_append(struct waits_file *file, enum arena_kind kind, const void *fields,
                            size_t size, const void *tail, size_t tail_size);
uint16_t waits_file_module(struct waits_file *file, struct arena_module module, const char *path);
arena_ref waits_file_stack(struct waits_file *file, const uint64_t *frames, size_t depth);
arena_ref waits_file_path(struct waits_file *file, const char *path);

// Counts one look, which stands for the `ns` before `until_ns`, on CLOCK_MONOTONIC. Returns its
// record, or 0.
arena_ref waits_file_add(struct waits_file *file, struct arena_wait wait, uint64_t ns,
                         uint64_t until_ns);

// The process has had that much resident since the last call.
void waits_file_note_resident(struct waits_file *file, uint64_t bytes, uint64_t now_ns);

// Notes the latest look at a thread, whose `since_ns` is 0 unless it was seen to leave. `*ref` is
// the thread's record, or 0 until it has one.
void waits_file_sight(struct waits_file *file, arena_ref *ref, struct arena_sighting latest);

#endif
