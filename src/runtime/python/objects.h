// Reads CPython's objects without calling it. Signal safe, and never faults. The watcher builds
// this for the addresses of another process.
#ifndef NESTPROF_RUNTIME_PYTHON_OBJECTS_H
#define NESTPROF_RUNTIME_PYTHON_OBJECTS_H

#include "runtime/python/interpreter.h"

enum {
    PYTHON_PAGE = 4096, // no machine has smaller ones
    PYTHON_KNOWN_PAGES = 128,
    PYTHON_TEXT_SIZE = 2560, // of the text of an ARENA_PYTHON_CODE, at most
    PYTHON_LARGEST_LINES = 1 << 20,
};

// For one walk, during which the thread keeps its objects alive. Each page is tried once, and then
// read in place. Start with all but `python` zero.
struct python_reader {
    const struct python_interpreter *python;
    bool is_wary; // all is read through the kernel instead, for objects that nobody keeps alive
    uintptr_t readable[PYTHON_KNOWN_PAGES];
};

bool python_read(struct python_reader *reader, void *to, uintptr_t from, size_t size);
uintptr_t python_word(struct python_reader *reader, uintptr_t address); // 0 when unreadable

// Spares the trial of a page, for the address of an object that is known to be alive.
static inline void python_vouch_for(struct python_reader *reader, uintptr_t object) {
    if (!reader->is_wary)
        reader->readable[object / PYTHON_PAGE % PYTHON_KNOWN_PAGES] = object / PYTHON_PAGE;
}

// A str as UTF-8, terminated, and cut to fit. False when it is no str.
bool python_read_text(struct python_reader *reader, uintptr_t object, char *text, size_t capacity);

struct python_code {
    uintptr_t name, file; // objects
    uintptr_t lines;      // the bytes of the line table
    size_t lines_size;    // 0 when it is too large
    int32_t first_line;
    uint64_t hash; // of what those hold: addresses tell nothing, since they are reused
};

// False when there is no code object.
bool python_read_code(struct python_reader *reader, uintptr_t object, struct python_code *code);

// Fills in all of a record but its head and `lines`. Returns the size of its text, for which there
// must be PYTHON_TEXT_SIZE bytes in `text`; 0 on failure.
size_t python_describe_code(struct python_reader *reader, const struct python_code *code,
                            struct arena_python_code *record, char *text);

// The ARENA_PYTHON_CODE with this hash, which is written if need be; 0 on failure. The runtime and
// the watcher each have their own.
arena_ref python_code_record(struct python_reader *reader, const struct python_code *code);

#endif
