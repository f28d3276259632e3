// Built with a Python's own headers and loaded into it: counts where the runtime's offsets differ.
#if __has_include(<Python.h>)
#define Py_BUILD_CORE 1
#include <Python.h>
#include <frameobject.h>
#include <internal/pycore_interp.h>
#include <internal/pycore_runtime.h>
#if PY_MINOR_VERSION >= 14
#include <internal/pycore_interpframe.h>
#elif PY_MINOR_VERSION >= 11
#include <internal/pycore_frame.h>
#endif

#include "runtime/python/offsets.c"

bool copy_checked(void *to, uintptr_t from, size_t size) {
    return memcpy(to, (const void *)from, size);
}

#define SAME(ours, theirs)                                                                         \
    (wrong += python.offsets.ours != (theirs) && fprintf(stderr, #ours " is not " #theirs "\n"))
#define AT(ours, type, member) SAME(ours, offsetof(type, member))

int count_wrong_offsets(void) {
    struct python_interpreter python = {.facts = {.major = 3, .minor = PY_MINOR_VERSION},
                                        .runtime = (uintptr_t)&_PyRuntime,
                                        .code_type = (uintptr_t)&PyCode_Type};
    int wrong = !python_find_offsets(&python);
    AT(first_interpreter, _PyRuntimeState, interpreters.head);
    AT(interpreter.next, PyInterpreterState, next);
    AT(thread.next, PyThreadState, next);
    AT(thread.id, PyThreadState, thread_id);
    AT(code.file, PyCodeObject, co_filename);
    AT(code.first_line, PyCodeObject, co_firstlineno);
    AT(object.type, PyObject, ob_type);
    AT(object.size, PyVarObject, ob_size);
    AT(bytes_data, PyBytesObject, ob_sval);
    AT(text.length, PyASCIIObject, length);
    AT(text.state, PyASCIIObject, state);
    AT(text.data, PyUnicodeObject, data);
    SAME(text.ascii_data, sizeof(PyASCIIObject));
    PyASCIIObject text = {.state = {.kind = 1, .compact = 1, .ascii = 1}};
    wrong += *(uint32_t *)&text.state != 0x19U << python.offsets.text.kind_shift;
#if PY_MINOR_VERSION == 9
    AT(code.lines, PyCodeObject, co_lnotab);
#else
    AT(code.lines, PyCodeObject, co_linetable);
#endif
#if PY_MINOR_VERSION <= 10
    AT(interpreter.first_thread, PyInterpreterState, tstate_head);
    AT(thread.frame, PyThreadState, frame);
    AT(frame.previous, PyFrameObject, f_back);
    AT(frame.code, PyFrameObject, f_code);
    AT(frame.locals, PyFrameObject, f_localsplus);
    AT(frame.instruction, PyFrameObject, f_lasti);
    AT(code.name, PyCodeObject, co_name);
#else
    AT(interpreter.first_thread, PyInterpreterState, threads.head);
    AT(frame.previous, _PyInterpreterFrame, previous);
    AT(frame.locals, _PyInterpreterFrame, localsplus);
    AT(frame.owner, _PyInterpreterFrame, owner);
    AT(code.name, PyCodeObject, co_qualname);
    AT(code.bytecode, PyCodeObject, co_code_adaptive);
#endif
#if PY_MINOR_VERSION == 10
    AT(thread.cframe, PyThreadState, cframe);
    AT(thread.root_cframe, PyThreadState, root_cframe);
    AT(cframe.previous, CFrame, previous);
#elif PY_MINOR_VERSION == 11 || PY_MINOR_VERSION == 12
    AT(thread.cframe, PyThreadState, cframe);
    AT(thread.root_cframe, PyThreadState, root_cframe);
    AT(cframe.previous, _PyCFrame, previous);
    AT(cframe.frame, _PyCFrame, current_frame);
    AT(frame.code, _PyInterpreterFrame, f_code);
    AT(frame.instruction, _PyInterpreterFrame, prev_instr);
#elif PY_MINOR_VERSION >= 13
    AT(thread.frame, PyThreadState, current_frame);
    AT(frame.code, _PyInterpreterFrame, f_executable);
    AT(frame.instruction, _PyInterpreterFrame, instr_ptr);
#endif
#if PY_MINOR_VERSION >= 14 && defined Py_GIL_DISABLED
    AT(frame.bytecode_copy, _PyInterpreterFrame, tlbc_index);
    AT(code.bytecode_copies, PyCodeObject, co_tlbc);
#endif
    return wrong;
}
#endif
