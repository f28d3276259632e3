// Leaves Python's interpreter out of a path as the path is laid, so that its time goes to the
// Python line. What it does that no line explains, such as to await the GIL, gets one frame.
#ifndef NESTPROF_RUNDIR_TABLES_PYTHON_FOLDING_H
#define NESTPROF_RUNDIR_TABLES_PYTHON_FOLDING_H

#include "model/profile.h"

// What a binary is to Python.
enum python_part {
    PYTHON_PART_NONE, // of a process without Python's frames
    PYTHON_PART_OTHER,
    PYTHON_PART_INTERPRETER,
    PYTHON_PART_HOST,   // a program that has the interpreter linked into it
    PYTHON_PART_BRIDGE, // makes calls between Python and C
    PYTHON_PART_SYSTEM,
};

// A path so far. Set the first four fields, with `node` at `top`, and leave the rest zero.
struct folded_path {
    struct profile *profile;
    struct table *table;
    uint32_t top, node;
    bool has_begun;      // it holds more than the start of a process or a thread
    bool owes_frame;     // it has lost frames, and nothing stands for them
    bool in_interpreter; // its last frame was the interpreter's, or Python's
    bool in_extension, in_lock, in_script;
    bool is_sealed; // the native frames from here on add nothing
};

enum python_part python_part_of(const char *file, bool holds_interpreter); // by its base name

// These take frames of the profile, from the outermost inwards.
void folded_path_add_native(struct folded_path *path, uint32_t frame, enum python_part part);
void folded_path_add_python(struct folded_path *path, uint32_t frame);

uint32_t folded_path_end(struct folded_path path);            // the node for a stack that ends here
uint32_t folded_path_end_in_runtime(struct folded_path path); // or goes on into nestprof's runtime

#endif
