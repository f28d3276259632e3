// Marks a range, which puts its dlsym in our hands, and then uses that for ends of its own.
#include <cstdio>
#include <dlfcn.h>
#include <nvtx3/nvToolsExt.h>

static void mark() {
    nvtxRangePushA("range");
    nvtxRangePop();
}

#ifdef LIBRARY
extern "C" int finds_itself() {
    mark();
    return dlsym(RTLD_NEXT, "finds_itself") != NULL;
}
#else
static void *(*volatile look_up)(void *handle, const char *name) = dlsym;

static void *own_look_up(void *handle, const char *name) {
    return handle ? handle : (void *)name;
}

#ifdef WITH_TOOL
static int start_tool(NvtxGetExportTableFunc_t exports) {
    puts("tool: started");
    return exports != NULL;
}
#endif

int main() {
#ifdef WITH_TOOL
    InitializeInjectionNvtx2_fnptr = start_tool;
#endif
    look_up = own_look_up;
    mark();
    int missing = !dlsym(dlopen(NULL, RTLD_NOW), "absent"), has_error = dlerror() != NULL;
    printf("own lookup %d, missing %d, error %d, cleared %d\n", look_up == own_look_up, missing,
           has_error, !dlerror());
    return 0;
}
#endif
