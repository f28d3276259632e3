// Where an ELF object is mapped. Every read goes through the kernel, since another thread may be
// unloading it. Signal safe.
#ifndef NESTPROF_RUNTIME_UNWIND_MAPPING_H
#define NESTPROF_RUNTIME_UNWIND_MAPPING_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    MAPPING_LONGEST_BUILD_ID = 64
};

// The owner of an ELF note that holds, in 32 bits, the distance from there to the beacon.
#define MAPPING_BEACON_NOTE "NPW"

struct address_range {
    uintptr_t start, end;
};

static inline bool range_holds(struct address_range range, uintptr_t address) {
    return address - range.start < range.end - range.start;
}

struct mapping {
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
    uintptr_t beacon;   // in the runtime itself: see life/beacon.h
    bool has_go;
    bool is_permanent; // known to be one that nothing can unload
};

// `header` is where the ELF header is expected. False if the object of `link` is not there.
bool mapping_describe(uintptr_t link, uintptr_t header, struct mapping *object);

// The same without the loader's help, and so without a name.
bool mapping_describe_at(uintptr_t header, struct mapping *object);

// Whether the same file is still at the same place: by its content, and by the loader's record.
bool mapping_has_same_content(const struct mapping *object);
bool mapping_has_same_name(const struct mapping *object);

// The loader's name for the object: empty for the program, and perhaps a relative path.
bool mapping_name(const struct mapping *object, char *name, size_t capacity);

#endif
