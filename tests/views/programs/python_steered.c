// A program that runs a script, which calls back into the program.
#include "burn.h"

#include <stdio.h>

// Python's headers are not needed for so little.
void Py_Initialize(void);
int PyRun_SimpleStringFlags(const char *source, void *flags);

__attribute__((noinline)) double host_kernel(void);
double host_kernel(void) {
    return burn(0.2);
}

__attribute__((noinline)) static int run_script(void) {
    int status = PyRun_SimpleStringFlags("import ctypes\n"
                                         "def steer():\n"
                                         "    ctypes.CDLL(None).host_kernel()\n"
                                         "steer()\n",
                                         NULL);
    fflush(stdout);
    return status;
}

int main(void) {
    Py_Initialize();
    return run_script() != 0;
}
