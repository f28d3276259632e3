// Describes a loaded ELF object. Every read goes through the kernel, since another thread may be
// unloading it. Signal safe.
#ifndef NESTPROF_RUNTIME_UNWIND_OBJECT_H
#define NESTPROF_RUNTIME_UNWIND_OBJECT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    OBJECT_LONGEST_BUILD_ID = 64
};

struct address_range {
    uintptr_t start, end;
};

static inline bool range_holds(struct address_range range, uintptr_t address) {
    return address - range.start < range.end - range.start;
}

struct object {
    uintptr_t link; // the loader's struct link_map
    uintptr_t bias;
    uintptr_t entry;
    struct address_range extent, code;
    struct address_range head;   // the first segment, unless it can be written
    uintptr_t index;             // .eh_frame_hdr; 0 if there is none
    struct address_range tables; // the segment that holds the index
    uintptr_t build_id;          // its address
    size_t build_id_size;
    uint64_t
        content_hash;   // of the build id, or failing that the start of the index and of the head
    uint64_t name_hash; // of the name that the loader knows it by
    bool has_go;
};

// `header` is where the ELF header is expected. False if the object of `link` is not there.
bool object_describe(uintptr_t link, uintptr_t header, struct object *object);

// Whether the same file is still at the same place: by its content, and by the loader's record.
bool object_has_same_content(const struct object *object);
bool object_has_same_name(const struct object *object);

// Whether its table of dynamic strings has `text`. Read in place: the object must stay loaded.
bool object_has_string(const struct object *object, const char *text);

// The loader's name for the object: empty for the program, and perhaps a relative path.
bool object_name(const struct object *object, char *name, size_t capacity);

#endif
