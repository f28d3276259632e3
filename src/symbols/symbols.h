// Addresses to functions, inlined calls and source lines, written into a profile.
#ifndef NESTPROF_SYMBOLS_SYMBOLS_H
#define NESTPROF_SYMBOLS_SYMBOLS_H

#include "model/profile.h"

// A binary as the run saw it.
struct binary_identity {
    const char *path;     // "[vdso]" for the vDSO
    const char *build_id; // hexadecimal; NULL or "" when unknown
    // For a file without a build id: 0 when unknown.
    uint64_t size, modified_ns;
    bool is_rebuilt; // the caller has found so by other means, and warns of it
};

// Frame ids of the profile, outermost first: one real function, then those inlined into it.
struct frame_chain {
    const uint32_t *frames; // valid until the symbolizer's next call
    size_t count;           // at least 1
};

struct symbolizer;
struct binary;

// The profile must outlive the symbolizer.
struct symbolizer *symbolizer_new(struct profile *profile);
void symbolizer_free(struct symbolizer *symbolizer);

// Never fails: a missing or rebuilt file gives nameless functions and a warning in the profile.
// The same identity gives the same binary, which the symbolizer owns.
struct binary *symbolizer_open(struct symbolizer *symbolizer, struct binary_identity identity);

// The ELF address of the code at an offset in the file. False if the file is missing, or has no
// code there and so is not the one that ran.
bool symbolizer_code_address(struct binary *binary, uint64_t offset, uint64_t *address);

// The start of the binary's own function that a call goes to, given the call's last byte. It is 0
// for an indirect call and for one to another binary.
uint64_t symbolizer_callee(struct binary *binary, uint64_t call);

// `address` is an ELF address inside an instruction. A NULL binary is code that belongs to no file.
struct frame_chain symbolizer_resolve(struct symbolizer *symbolizer, struct binary *binary,
                                      uint64_t address);

// As python_qualified_name, with each source read once. The caller frees it.
char *symbolizer_python_name(struct symbolizer *symbolizer, const char *path, uint32_t first_line,
                             const char *name);

#endif
