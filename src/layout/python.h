// Python's frames in an arena, or in a file of waits.
//
// A Python frame stands among the native ones, just inside the native frame of the interpreter that
// runs it. All native frames are kept, so folding the interpreter away is up to the reader.
#ifndef NESTPROF_LAYOUT_PYTHON_H
#define NESTPROF_LAYOUT_PYTHON_H

#include "layout/arena.h"

enum {
    PYTHON_MODULE = UINT16_MAX, // as the module of a frame; no ARENA_MODULE has this id
    PYTHON_INDEX_BITS = 23,
    // In place of an instruction: the function is being entered, so its first line stands for it.
    PYTHON_ENTERING = (1 << PYTHON_INDEX_BITS) - 1,
    PYTHON_NO_LINE = PYTHON_ENTERING - 1, // the same, when it is not known where the function is
    PYTHON_LINES_PIECE = 4096,            // bytes, at most
};

enum python_support {
    PYTHON_SUPPORTED,
    PYTHON_TOO_OLD,
    PYTHON_NOT_CPYTHON,
    PYTHON_UNKNOWN_LAYOUT, // too new, or built in a way that fails the checks
};

// The interpreter that was found in the process. It comes before any of its code objects, and may
// come after stacks that have its native frames. Unless it is supported, all stacks are native.
struct arena_python {
    struct arena_record record;
    uint16_t support; // enum python_support
    uint8_t major, minor;
    uint64_t address;          // absolute, of a function in the module that holds the interpreter
    uint32_t is_free_threaded; // 0 or 1
    char version[20];          // NUL-terminated, such as "3.12.1"; empty when unknown
};

enum python_line_format {
    PYTHON_LINES_LNOTAB,    // co_lnotab of 3.9
    PYTHON_LINES_RANGES,    // co_linetable of 3.10
    PYTHON_LINES_LOCATIONS, // co_linetable from 3.11 on
};

// A piece of a line table, as CPython encodes it. The pieces are written from the last to the
// first.
struct arena_python_lines {
    struct arena_record record;
    arena_ref next; // the piece that continues it, which is an earlier record; or 0
    uint32_t size;
    uint8_t bytes[];
};

// A code object, copied at first sight. Several records may describe one function.
struct arena_python_code {
    struct arena_record record;
    arena_ref lines; // the first piece of its line table; 0 when that is empty or too large
    int32_t first_line;
    uint16_t line_format;  // enum python_line_format
    uint16_t is_qualified; // 0 before 3.11, where the name lacks its classes and outer functions
    uint64_t hash;         // of all that identifies it; for the writer
    char text[]; // the name, then the file as Python has it; each NUL-terminated, and cut if very
                 // long; UTF-8, except for a file's bytes that Python could not decode
};

// `index` counts code units of two bytes, from the start of the bytecode.
static inline uint64_t python_frame(arena_ref code, uint32_t index) {
    return (uint64_t)PYTHON_MODULE << 48 | (uint64_t)(code / ARENA_ALIGNMENT) << PYTHON_INDEX_BITS |
           index;
}

static inline bool arena_frame_is_python(uint64_t frame) {
    return arena_frame_module(frame) == PYTHON_MODULE;
}

// An ARENA_PYTHON_CODE that comes before the frame's node.
static inline arena_ref python_frame_code(uint64_t frame) {
    return (arena_ref)(arena_frame_address(frame) >> PYTHON_INDEX_BITS) * ARENA_ALIGNMENT;
}

static inline uint32_t python_frame_index(uint64_t frame) {
    return (uint32_t)(frame & PYTHON_ENTERING);
}

#endif
