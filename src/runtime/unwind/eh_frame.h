// Finds and parses the records of .eh_frame. Pure functions of what the reader holds, safe on any
// bytes.
#ifndef NESTPROF_RUNTIME_UNWIND_EH_FRAME_H
#define NESTPROF_RUNTIME_UNWIND_EH_FRAME_H

#include "runtime/unwind/reader.h"

// A frame description entry, joined with the common entry (CIE) it refers to.
struct fde {
    uintptr_t address;    // of the record
    uintptr_t start, end; // the code it describes
    struct cursor common_program, program;
    uint64_t code_factor, data_factor; // data_factor is signed, and multiplies modulo 2^64
    uint64_t return_column;
    uint8_t pointer_encoding;
    bool signal_frame;
};

// Searches the .eh_frame_hdr at `index` for the FDE that covers `pc`.
bool eh_frame_find(struct reader *reader, uintptr_t index, uintptr_t pc, struct fde *fde);

bool eh_frame_parse(struct reader *reader, uintptr_t address, struct fde *fde);

// Reads a pointer in one of the DW_EH_PE encodings, absolute or relative to itself.
uintptr_t eh_frame_pointer(struct cursor *cursor, uint8_t encoding);

#endif
