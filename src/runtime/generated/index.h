// The announced code of this process, by address, in private memory. All needs the lock, and is
// signal safe. Any addition may move what the pointers lead to.
#ifndef NESTPROF_RUNTIME_GENERATED_INDEX_H
#define NESTPROF_RUNTIME_GENERATED_INDEX_H

#include "layout/generated.h"

typedef uint32_t index_ref; // a place in the index's memory; 0 is none

struct index_bytes {
    index_ref first;
    uint32_t size;
};

struct code {
    uintptr_t start, end;
    enum generated_origin origin;
    arena_ref record;           // 0 until a stack has touched it
    struct index_bytes content; // for an object, its struct listed_object
    struct index_bytes unwind;  // from a jitdump
    index_ref earlier;          // the code that was added before it
    bool is_gone;
};

index_ref index_allocate(size_t size); // zeroed and aligned
void *index_at(index_ref ref);

void index_add(struct code code);
index_ref index_latest(void); // the code that was added last

// Goes through the code that holds an address and is not gone. Of each size, small and large, the
// latest comes first. Start with `.address` alone.
struct index_search {
    uintptr_t address;
    index_ref link;
    unsigned chains_begun;
};
index_ref index_next(struct index_search *search);

// Forgets all, without touching memory that another thread may have left half written.
void index_abandon(void);

#endif
