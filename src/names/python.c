#include "names/python.h"

#include "base/memory.h"
#include "base/text.h"
#include "base/words.h"

#define STARTS_WITH_ANY(text, ...)                                                                 \
    text_starts_with_any(text, (const char *const[]){__VA_ARGS__},                                 \
                         sizeof((const char *const[]){__VA_ARGS__}) / sizeof(char *))

bool python_is_installed(const char *path) {
    return strstr(path, "/site-packages/") || strstr(path, "/dist-packages/");
}

bool python_is_standard(const char *path) {
    return text_starts_with(path, "<frozen ") ||
           ((strstr(path, "/lib/python3.") || strstr(path, "/lib64/python3.")) &&
            !python_is_installed(path));
}

const char *python_path_in_library(const char *path) {
    if (python_is_installed(path))
        return strchr(strstr(path, "-packages/"), '/') + 1;
    if (!python_is_standard(path))
        return NULL;
    const char *folder = strstr(path, "/python3.");
    const char *end = folder ? strchr(folder + 1, '/') : NULL;
    return end ? end + 1 : path;
}

bool python_is_importer(const char *path) {
    return STARTS_WITH_ANY(path, "<frozen importlib._bootstrap", "<frozen zipimport>") ||
           (python_is_standard(path) && strstr(path, "/importlib/_bootstrap"));
}

static bool is_in_own_package(const char *path, const char *file) {
    static const char folder[] = "/nestprof/";
    const char *base = text_base_name(path);
    return !strcmp(base, file) && (size_t)(base - path) >= strlen(folder) &&
           text_starts_with(base - strlen(folder), folder);
}

bool python_awaits_workers(const char *name, const char *path) {
    const char *file = strcmp(name, "Parallel._retrieve") ? NULL : python_path_in_library(path);
    return file && !strcmp(file, "joblib/parallel.py");
}

bool python_is_own(const char *path) {
    return is_in_own_package(path, "_timers.py") || is_in_own_package(path, "_runtime.py") ||
           is_in_own_package(path, "_recording.py");
}

bool python_is_own_wrapper(const char *path) {
    return is_in_own_package(path, "_wrappers.py") || is_in_own_package(path, "_magic.py");
}

bool python_is_interpreter(const char *file) {
    return !strcmp(file, "python") ||
           STARTS_WITH_ANY(file, "python3", "libpython3", "platform-python");
}

bool python_is_bridge(const char *file) {
    return STARTS_WITH_ANY(file, "libffi.", "libffi-", "_ctypes.", "_cffi_backend.");
}

bool python_owns_function(const char *name, const char *source) {
    if (STARTS_WITH_ANY(name, "_Py", "Py_", "pymain_"))
        return true;
    if (text_starts_with(name, "Py") && name[2] >= 'A' && name[2] <= 'Z' && strchr(name, '_') &&
        !strstr(name, "::"))
        return !text_starts_with(name, "PyInit_");
    const char *file = text_base_name(source);
    if (!ends_with(file, ".c") && !ends_with(file, ".h"))
        return false;
    // A symbol table has no folders.
    return strstr(source, "/Objects/") || strstr(source, "/Include/") ||
           STARTS_WITH_ANY(source, "Python/", "Objects/", "../Python/", "../Modules/") ||
           (ends_with(file, "object.c") && strcmp(file, "object.c") != 0) ||
           STARTS_WITH_ANY(file, "ceval", "call.c", "abstract.c", "pythonrun.c", "bltinmodule.c",
                           "import.c", "obmalloc.c", "gcmodule.c", "pylifecycle.c", "pystate.c",
                           "_threadmodule.c", "timemodule.c", "posixmodule.c", "marshal.c");
}

enum python_routine python_routine_of(const char *name) {
    if (!strcmp(name, "collect") ||
        STARTS_WITH_ANY(name, "gc_collect", "_PyGC_Collect", "PyGC_Collect",
                        "collect_with_callback", "collect_generations"))
        return PYTHON_COLLECTS;
    if (STARTS_WITH_ANY(name, "take_gil", "drop_gil"))
        return PYTHON_PASSES_GIL;
    if (STARTS_WITH_ANY(name, "PyThread_acquire_lock", "PyThread_release_lock", "_PySemaphore_",
                        "_PyParkingLot_"))
        return PYTHON_AWAITS_LOCK;
    bool extends = STARTS_WITH_ANY(
        name, "zlib_", "_bz2_", "_lzma_", "_zstd_", "binascii_", "math_", "cmath_", "_random_",
        "_statistics_", "_decimal_", "_sre_", "sre_search", "sre_match", "sre_ucs", "_pickle_",
        "_struct_", "_csv_", "_json_", "scanner_call", "encoder_call", "pyexpat_", "_elementtree_",
        "_heapq_", "_bisect_", "_hashlib_", "_md5_", "_sha", "_blake2_", "_ssl_", "pysqlite_",
        "_queue_", "list_sort");
    return extends ? PYTHON_EXTENDS : PYTHON_RUNS_CODE;
}
