// What a run directory holds, from the launch record and the arenas' headers alone.
#ifndef NESTPROF_RUNDIR_FILES_INVENTORY_H
#define NESTPROF_RUNDIR_FILES_INVENTORY_H

#include "base/id_map.h"
#include "layout/arena.h"
#include "rundir/files/arena_file.h"
#include "rundir/files/launch_record.h"

// One program in one process: exec starts another image.
struct image {
    char *path;
    char *slot;     // a copy of the arena, when the path is a pool's; else NULL
    int64_t offset; // of the arena in its file
    struct arena_header header;
    uint32_t previous; // the image that exec replaced with this one, or NO_ID
    uint32_t process;  // the first image of its process
    uint32_t parent;   // the image that its parent process was in at its start, or NO_ID
    bool last;         // of its process
    bool alive;
    bool out_of_sight;  // unfinished, and on another host or in a container that we cannot see into
    uint32_t local_pid; // its number under our /proc, while it is alive
    uint64_t pid_reused_ns; // when another process started with its pid; 0 if none did
};

// A script leaves thousands of slots, and most questions concern few of them.
enum inventory_slots {
    ALL_SLOTS,
    ONE_SLOT_A_POOL,    // enough to know every file
    SLOTS_OF_THE_LIVING // enough to know every image that is alive
};

struct inventory {
    enum inventory_slots slots;
    struct launch_record launch;
    VECTOR(struct image) images; // of this run alone, in order of their start
    size_t strangers;            // arenas of other runs
    VECTOR(char *) unreadable;   // "NAME: CAUSE" for each file that was left out
    VECTOR(char *) leftovers;    // paths of files that are unfinished, or hold no more than a name
};

// Fails only when the directory cannot be listed. Free the inventory either way.
bool inventory_take(struct inventory *inventory, const char *directory, struct error *error);
bool inventory_take_only(struct inventory *inventory, const char *directory,
                         enum inventory_slots slots, struct error *error);
void inventory_free(struct inventory *inventory);

uint64_t inventory_start_unix_ns(const struct inventory *inventory);  // 0 when unknown
bool inventory_has_other_launcher(const struct inventory *inventory); // alive, and not the caller
// Whether it has the pid of the process that the launcher started, which is known once that ends.
bool inventory_was_launched(const struct inventory *inventory, const struct image *image);
bool image_has_ended(const struct image *image);  // by exit or by a signal, as its arena says
uint32_t image_origin(const struct image *image); // the earlier one that it came from, or NO_ID
// Equal for a pid, or a negated process group, in the same namespace of the same host.
uint64_t process_key(const struct arena_header *header, int32_t pid);
// As arena_file_read.
bool image_read(const struct image *image, struct arena_file *file, struct error *error);
void image_free(struct image *image);
bool is_arena_name(const char *name);

#endif
