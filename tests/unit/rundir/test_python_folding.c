#include "sketch.h"

#include "analysis/engine/culprit.h"
#include "base/text.h"
#include "base/words.h"
#include "rundir/tables/python_folding.h"

#define START "_start@python3.11 __libc_start_main@libc.so.6 Py_RunMain@python3.11 "
#define EVAL " _PyEval_EvalFrameDefault@python3.11 "
#define SCRIPT START EVAL "fit@/home/job.py "
#define STANDARD "@/usr/lib/python3.11/"
#define PACKAGE "@/env/lib/python3.11/site-packages/numpy/"

// Steps are NAME@MODULE, with "?" for no name. The module "host" has the interpreter linked in.
static uint32_t lay(struct profile *profile, const char *stack) {
    struct folded_path path = {.profile = profile, .table = profile->tables.items[0]};
    AUTO_FREE char *copy = copy_text(stack);
    for (char *rest = copy, *step; (step = strsep(&rest, " "));) {
        const char *name = step;
        if (!(step = strrchr(step, '@')))
            continue;
        *step++ = 0;
        struct function function = {
            .name = profile_text(profile, name),
            .file = ends_with(step, ".py") ? profile_text(profile, step) : NO_TEXT,
            .module = profile_module(profile, (struct module){.path = profile_text(profile, step)}),
            .kind = *name == '?' ? KIND_NAMELESS : KIND_FUNCTION};
        uint32_t frame = profile_bare_frame(profile, function);
        if (function.file)
            folded_path_add_python(&path, frame);
        else
            folded_path_add_native(&path, frame,
                                   python_part_of(text_base_name(step), !strcmp(step, "host")));
    }
    return folded_path_end(path);
}

static const char *name_at(const struct profile *profile, uint32_t frame) {
    return text_of(profile, function_of(profile, frame)->name);
}

static void assert_folds(const char *stack, const char *expected) {
    struct profile *profile = sketch_new("cpu", COLUMN_SELF, 0);
    char *words = copy_text("");
    for (uint32_t id = lay(profile, stack); id != ROOT_NODE;) {
        struct node node = profile->tables.items[0]->nodes.items[id];
        AUTO_FREE char *below = words;
        words = format_text("%s%s%s", name_at(profile, node.frame), *below ? ";" : "", below);
        id = node.parent;
    }
    assert_string_equal(words, expected);
    free(words);
    profile_free(profile);
}

static void the_interpreter_gives_its_time_to_the_line(void **state) {
    (void)state;
    assert_folds(SCRIPT "PyNumber_Add@python3.11 ?@python3.11", "fit");
    assert_folds("clone3@libc.so.6 start_thread@libc.so.6 ?@python3.11 run@/job.py", "run");
    assert_folds("_start@python3.11 __libc_start_main@libc.so.6 ?@libc.so.6 exit@libc.so.6",
                 "[interpreter];exit");
    assert_folds(START "Py_Finalize@python3.11 free@libc.so.6", "[interpreter];free");
    assert_folds(SCRIPT "?@_ctypes.so ffi_call@libffi.so.8 step@libsim.so ?@libffi.so.8" EVAL
                        "back@/job.py",
                 "fit;step;back");
    assert_folds(SCRIPT "a" STANDARD "importlib/_bootstrap.py" EVAL "b" STANDARD
                        "importlib/_bootstrap_external.py" EVAL "<module>@/cuts.py",
                 "fit;[import];<module>");
}

static void native_work_stays(void **state) {
    (void)state;
    assert_folds(SCRIPT "zlib_compress@python3.11 zlib_compress_impl@python3.11 deflate@libz.so.1",
                 "fit;zlib_compress;deflate");
    // An optimised interpreter has inlined the entry of re.finditer.
    assert_folds(SCRIPT "calliter_iternext@python3.11 sre_search@python3.11 "
                        "sre_ucs1_match@python3.11",
                 "fit;sre_search");
    assert_folds(SCRIPT "PyArray_Sort@_multiarray.so PyObject_Malloc@python3.11",
                 "fit;PyArray_Sort");
    assert_folds(SCRIPT "step@_sim.so PyFloat_FromDouble@plt@_sim.so", "fit;step");
    assert_folds(SCRIPT "_PyGC_Collect@python3.11 gc_collect_main@python3.11 visit@python3.11",
                 "fit;[garbage collector]");
    assert_folds("main@host PyRun_SimpleString@host ?@host fit@/job.py _PyObject_Call@host "
                 "kernel@host",
                 "main;fit;kernel");
}

static void locks_are_told_apart_without_symbols(void **state) {
    (void)state;
    assert_folds(SCRIPT "?@python3.11 pthread_cond_timedwait@libc.so.6 ?@libc.so.6", "fit;[GIL]");
    assert_folds(SCRIPT "PyThread_acquire_lock_timed@python3.11 pthread_cond_wait@libc.so.6",
                 "fit;[Python lock]");
    assert_folds(SCRIPT "?@python3.11 sem_wait@libc.so.6", "fit;[Python lock]");
    assert_folds(SCRIPT "join" STANDARD "threading.py ?@python3.11 sem_wait@libc.so.6",
                 "fit;join;sem_wait");
    assert_folds(SCRIPT "?@libffi.so.8 pthread_cond_wait@libc.so.6", "fit;pthread_cond_wait");
}

static void assert_blames(const char *stack, const char *name, const char *call) {
    struct profile *profile = sketch_new("cpu", COLUMN_SELF, 0);
    struct table *table = profile->tables.items[0];
    uint32_t node = lay(profile, stack);
    *table_cell(table, table_series(table, SERIES_THREAD, sketch_thread(profile, 0, 0)), node) = 1;
    struct selection everything = {0};
    struct query query = sketch_query(profile, &everything);
    AUTO_FREE struct culprit *culprits = culprits_of(&query);
    assert_string_equal(name_at(profile, culprits[node].frame), name);
    assert_string_equal(name_at(profile, culprits[node].call), call);
    query_close(&query);
    profile_free(profile);
}

static void the_users_function_is_the_place_to_look(void **state) {
    (void)state;
    assert_blames(SCRIPT "dump" STANDARD "json/__init__.py write@libc.so.6", "fit", "dump");
    assert_blames(SCRIPT "save" PACKAGE "io.py tofile" PACKAGE "core.so write@libc.so.6", "fit",
                  "write");
    assert_blames(SCRIPT "quad" PACKAGE "q.py malloc@/job.py write@libc.so.6", "malloc", "write");
    assert_blames(SCRIPT "gzwrite@libz.so.1 write@libc.so.6", "fit", "write");
    assert_blames(SCRIPT "checkpoint@libsim.so write@libc.so.6", "checkpoint", "write");
    assert_blames(START "main" PACKAGE "tool.py write@libc.so.6", "main", "write");
    assert_blames(SCRIPT "dump" STANDARD "json/__init__.py take_gil@python3.11", "fit", "[GIL]");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_interpreter_gives_its_time_to_the_line),
        cmocka_unit_test(native_work_stays),
        cmocka_unit_test(locks_are_told_apart_without_symbols),
        cmocka_unit_test(the_users_function_is_the_place_to_look),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
