// All that is known of the process's Python. It is plain data, which the watcher copies.
#ifndef NESTPROF_RUNTIME_PYTHON_INTERPRETER_H
#define NESTPROF_RUNTIME_PYTHON_INTERPRETER_H

#include "layout/python.h"
#include "runtime/unwind/mapping.h"

// In bytes, within CPython's structures. 0 also stands for a field that the version lacks.
struct python_offsets {
    uint32_t first_interpreter; // in _PyRuntime
    struct {
        uint32_t next, first_thread;
    } interpreter;
    struct {
        uint32_t next, id, frame, cframe, root_cframe;
    } thread;
    struct {
        uint32_t previous, frame;
    } cframe;
    struct {
        uint32_t previous, code, instruction, locals, owner, bytecode_copy;
    } frame;
    struct {
        uint32_t name, file, first_line, lines, bytecode, bytecode_copies;
    } code;
    struct {
        uint32_t type, size; // the second in objects of variable size
    } object;
    struct {
        uint32_t length, state, ascii_data, data;
        uint32_t kind_shift; // in bits, within the state
    } text;
    uint32_t bytes_data;
};

struct python_interpreter {
    struct arena_python facts; // without its struct arena_record
    // The rest is valid when it is supported.
    struct python_offsets offsets;
    uintptr_t runtime, code_type;  // _PyRuntime and PyCode_Type
    struct address_range evaluate; // _PyEval_EvalFrameDefault
};

// Sets the offsets from the version, the runtime and the code type. False when they are unknown or
// do not fit what is in memory. Signal safe.
bool python_find_offsets(struct python_interpreter *python);

#endif
