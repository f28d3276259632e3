// What a file or a native function is to a Python program, by its name.
#ifndef NESTPROF_NAMES_PYTHON_H
#define NESTPROF_NAMES_PYTHON_H

#include <stdbool.h>

// Functions that stand for frames of the interpreter.
#define PYTHON_INTERPRETER "[interpreter]" // outside all Python code: starting and ending
#define PYTHON_IMPORT "[import]"
#define PYTHON_COLLECTOR "[garbage collector]"
#define PYTHON_GIL "[GIL]"
#define PYTHON_LOCK "[Python lock]"

// These take a whole path, of Python code or of a library.
bool python_is_standard(const char *path);  // it comes with Python
bool python_is_installed(const char *path); // in site-packages or dist-packages
bool python_is_importer(const char *path);  // importlib's machinery
// "numpy/lib/_npyio_impl.py" or "json/decoder.py", wherever Python is; NULL for the user's files.
const char *python_path_in_library(const char *path);
// Whether this function of the file sleeps in a loop only until a pool's workers are done.
bool python_awaits_workers(const char *name, const char *path);

// Of nestprof's own Python package, by the whole path too.
bool python_is_own(const char *path);         // begins and ends timers and recordings
bool python_is_own_wrapper(const char *path); // stands between a caller and the user's code

// These take the base name of a binary.
bool python_is_interpreter(const char *file); // and holds nothing else
bool python_is_bridge(const char *file);      // ctypes, cffi or libffi

// Tells the interpreter's functions from the program's in a binary that holds both. `source` is the
// path of the function's file, or "".
bool python_owns_function(const char *name, const char *source);

enum python_routine {
    PYTHON_RUNS_CODE, // all the rest
    PYTHON_COLLECTS,
    PYTHON_PASSES_GIL,
    PYTHON_AWAITS_LOCK, // another than the GIL
    PYTHON_EXTENDS,     // of an extension module that is built in, such as zlib
};

enum python_routine python_routine_of(const char *name); // for a function of the interpreter

#endif
