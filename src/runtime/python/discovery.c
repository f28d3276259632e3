#include "runtime/python/discovery.h"

#include "runtime/core/dynamic_object.h"
#include "runtime/core/string_builder.h"

#include <errno.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/auxv.h>

enum {
    NOTED_MODULES = 1024
};

const struct python_interpreter *_Atomic python_found;

static const struct link_map *program;
static _Atomic uintptr_t unexamined[NOTED_MODULES]; // by id, an address in the module
static _Atomic size_t unexamined_count;
static int (*is_finalizing)(void); // NULL unless Python is the program itself

// Before 3.11 no variable holds the version, so it is told by the newest function there is.
static const struct {
    const char *function;
    uint8_t major, minor;
} landmarks[] = {
    {"PyIter_Send", 3, 10},
    {"PyFrame_GetCode", 3, 9},
    {"PyCode_NewWithPosOnlyArgs", 3, 8},
    {"PyContext_New", 3, 7},
    {"PyOS_FSPath", 3, 6},
    {"PyMemoryView_FromMemory", 0, 0}, // a version of 3 that is older still
    {"PyCapsule_New", 2, 7},
};

struct variable {
    const char *name;
    uintptr_t address;
};

static bool find_variable(const struct object *object, void *data) {
    struct variable *variable = data;
    const ElfW(Sym) *symbol = object_variable(object, variable->name);
    if (symbol)
        variable->address = (uintptr_t)object_address(object, symbol);
    return true;
}

// A program that uses a library's variable may have its own copy, which is then the one in use.
static uintptr_t address_of(const struct object *object, const char *name) {
    struct variable variable = {.name = name};
    find_variable(object, &variable);
    if (variable.address)
        object_visit_link(program, find_variable, &variable);
    return variable.address;
}

static void read_version(const struct object *object, struct arena_python *facts) {
    const ElfW(Sym) *symbol = object_variable(object, "Py_Version");
    unsigned long number = symbol ? *(const unsigned long *)object_address(object, symbol) : 0;
    for (size_t i = 0; !number && i < sizeof landmarks / sizeof *landmarks; i++)
        if (object_function(object, landmarks[i].function))
            number = (unsigned long)landmarks[i].major << 24 | landmarks[i].minor << 16U | 1;
    facts->major = (uint8_t)(number >> 24);
    facts->minor = (uint8_t)(number >> 16);
    struct string_builder text = string_start(facts->version, sizeof facts->version);
    for (unsigned part = 0; facts->major && part < (symbol ? 3 : 2); part++) {
        string_add(&text, part ? "." : "");
        string_add_number(&text, (uint8_t)(number >> (24 - 8 * part)));
    }
}

static enum python_support describe(const struct object *object,
                                    struct python_interpreter *python) {
    if (!object_function(object, "PyEval_EvalFrameEx") || !object_variable(object, "PyCode_Type"))
        return PYTHON_NOT_CPYTHON;
    read_version(object, &python->facts);
    if (python->facts.major < 3 || (python->facts.major == 3 && python->facts.minor < 9))
        return PYTHON_TOO_OLD;
    const ElfW(Sym) *evaluate = object_function(object, "_PyEval_EvalFrameDefault");
    python->runtime = address_of(object, "_PyRuntime");
    python->code_type = address_of(object, "PyCode_Type");
    if (!evaluate || !python->runtime || !python_find_offsets(python))
        return PYTHON_UNKNOWN_LAYOUT;
    python->evaluate.start = (uintptr_t)object_address(object, evaluate);
    python->evaluate.end = python->evaluate.start + evaluate->st_size;
    return PYTHON_SUPPORTED;
}

// A program that embeds Python goes on after it.
static void find_ending(const struct object *object) {
    const ElfW(Sym) *symbol =
        object_function(object, "Py_IsFinalizing") ?: object_function(object, "_Py_IsFinalizing");
    if (symbol && !strncmp(program_invocation_short_name, "python", strlen("python")))
        is_finalizing = (int (*)(void))object_address(object, symbol);
}

bool python_script_has_ended(void) {
    return python_found && is_finalizing && is_finalizing();
}

static bool examine(const struct object *object, void *unused) {
    (void)unused;
    static struct python_interpreter python;
    static atomic_bool is_taken;
    // A library that only forwards to a Python which it loads has functions, but no objects.
    const ElfW(Sym) *mark = object_variable(object, "_Py_NoneStruct")
                                ? object_function(object, "Py_GetVersion")
                                : object_function(object, "PyPy_GetVersion");
    if (mark && !atomic_exchange(&is_taken, true)) {
        python.facts.address = (uintptr_t)object_address(object, mark);
        python.facts.support = (uint16_t)describe(object, &python);
        if (python.facts.support == PYTHON_SUPPORTED)
            find_ending(object);
        python_found = &python;
    }
    return !mark;
}

void python_discover(void) {
    if (program) // a forked child must not wait for the loader's lock
        return;
    program = unwind_caller_link(getauxval(AT_ENTRY));
    if (program)
        objects_visit(0, examine, NULL);
}

void python_note_module(uint16_t id, const struct unwind_module *module) {
    if (program && !python_found && id && id < NOTED_MODULES &&
        !atomic_exchange(&unexamined[id], module->start))
        unexamined_count++;
}

void python_discover_in(const struct unwind_stack *stack) {
    // A scan may have taken up an address in a library that is on its way out.
    size_t trusted = stack->recovered ? 1 : stack->depth;
    for (size_t i = 0; i < trusted && unexamined_count && !python_found; i++) {
        uint16_t id = arena_frame_module(stack->frames[i]);
        uintptr_t address =
            id < NOTED_MODULES && unexamined[id] ? atomic_exchange(&unexamined[id], 0) : 0;
        if (!address)
            continue;
        unexamined_count--;
        const struct link_map *link = unwind_caller_link(address);
        if (link)
            object_visit_link(link, examine, NULL);
    }
}
