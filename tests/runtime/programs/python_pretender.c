// Exports the names of a Python of some VERSION, with nothing true behind them.
#include <string.h>
#include <time.h>

#ifndef VERSION
#define VERSION 0
#endif

#ifdef PYPY
#define Py_GetVersion PyPy_GetVersion
#else
const unsigned long Py_Version = VERSION;
char _Py_NoneStruct[16], PyCode_Type[512], _PyRuntime[4096];
#endif

const char *Py_GetVersion(void) {
    return "";
}

void PyEval_EvalFrameEx(void) {}

__attribute__((noinline)) void _PyEval_EvalFrameDefault(void) {
    while (clock() < CLOCKS_PER_SEC / 4)
        for (volatile int i = 0; i < 100000; i++)
            continue;
}

int main(void) {
#ifndef PYPY
    memset(PyCode_Type, 0x5a, sizeof PyCode_Type);
    memset(_PyRuntime, 0x5a, sizeof _PyRuntime);
    strcpy(_PyRuntime, "xdebugpy"); // NOLINT(*.strcpy)
#endif
    _PyEval_EvalFrameDefault();
    return 0;
}
