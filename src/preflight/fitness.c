#include "preflight/fitness.h"

#include "preflight/elf_probe.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/syscall.h>
#include <unistd.h>

#define GLIBC_VERSIONS "GLIBC_2."
#define LOADER_NAMES "_dl_debug_" // for debuggers, in the loaders of glibc and musl alike
#define LIBC_NAME "libc.so.6"

enum {
    MOST_INTERPRETERS = 5, // the kernel's limit
    MOST_LINKS = 8,
    LOADER_PATH_SIZE = 1024, // not PATH_MAX, since the stack may be small
    FIRST_GLIBC_WHOSE_LOADER_TELLS = 34
};

// The header of the file that this code is linked into.
extern const Elf64_Ehdr own_header __asm__("__ehdr_start") __attribute__((visibility("hidden")));

// NULL when the loader was run as a command, and so may not be the one that the program names.
static const char *own_loader(void) {
    const Elf64_Phdr *segments = (const Elf64_Phdr *)getauxval(AT_PHDR);
    size_t count = getauxval(AT_BASE) ? getauxval(AT_PHNUM) : 0;
    const char *base = NULL;
    bool has_base = false;
    for (size_t i = 0; i < count; i++) {
        if (segments[i].p_type == PT_PHDR) {
            base = (const char *)((uintptr_t)segments - segments[i].p_vaddr);
            has_base = true;
        }
        if (segments[i].p_type == PT_INTERP && has_base)
            return (const char *)((uintptr_t)base + segments[i].p_vaddr);
    }
    return NULL;
}

struct preflight preflight_start(const char *library) {
    const char *loader = own_loader();
    struct stat status;
    if (!loader || !probe_status(loader, &status))
        return (struct preflight){.library = library};
    return (struct preflight){library, status.st_dev, status.st_ino};
}

// The largest N of the file's GLIBC_2.N, defined or needed: -1 without any, 0 if it is unreadable.
static int glibc_version_in(struct probe *probe, const char *path) {
    if (!probe_open(probe, path))
        return 0;
    int version = probe_is_elf(probe) ? probe_largest_suffix(probe, GLIBC_VERSIONS) : 0;
    probe_close(probe);
    return version;
}

// Makes `path` name what `name` means in its folder.
static bool move_to(char path[LOADER_PATH_SIZE], const char *name, size_t length) {
    const char *slash = strrchr(path, '/');
    size_t kept = slash && name[0] != '/' ? (size_t)(slash + 1 - path) : 0;
    if (kept + length >= LOADER_PATH_SIZE)
        return false;
    memcpy(path + kept, name, length);
    path[kept + length] = '\0';
    return true;
}

// A loader works only with its own libc, which is installed beside it.
static int version_of_libc(struct probe *scratch, char loader[LOADER_PATH_SIZE]) {
    char *target = scratch->head.text;
    for (int links = 0; links < MOST_LINKS; links++) {
        long length = syscall(SYS_readlinkat, AT_FDCWD, loader, target, PROBE_HEAD_SIZE);
        if (length <= 0 || !move_to(loader, target, (size_t)length))
            break;
    }
    return move_to(loader, LIBC_NAME, strlen(LIBC_NAME)) ? glibc_version_in(scratch, loader) : 0;
}

static enum unfit judge_strange_loader(const struct preflight *preflight, struct probe *scratch,
                                       char loader[LOADER_PATH_SIZE]) {
    int of_loader = glibc_version_in(scratch, loader);
    if (of_loader <= 0)
        return of_loader ? UNFIT_OTHER_LIBC : UNFIT_NOT;
    int needed = glibc_version_in(scratch, preflight->library);
    int of_libc = version_of_libc(scratch, loader);
    if (of_libc > 0)
        return of_libc < needed ? UNFIT_OLD_GLIBC : UNFIT_NOT;
    return of_loader < FIRST_GLIBC_WHOSE_LOADER_TELLS && needed >= FIRST_GLIBC_WHOSE_LOADER_TELLS
               ? UNFIT_OLD_GLIBC
               : UNFIT_NOT;
}

// Closes the probe.
static void judge_elf(const struct preflight *preflight, struct probe *probe, const char *path,
                      struct fitness *fitness) {
    bool narrow = probe->head.elf.e_ident[EI_CLASS] == ELFCLASS32;
    bool foreign = probe->head.elf.e_machine != own_header.e_machine;
    char loader[LOADER_PATH_SIZE] = "";
    if (!probe_loader_path(probe, loader, sizeof loader) && !narrow && !foreign &&
        !probe_has_segment(probe, PT_INTERP)) {
        // A loader names none, yet preloads when it is run as a command.
        if (probe_largest_suffix(probe, LOADER_NAMES) >= 0)
            move_to(loader, path, strlen(path));
        else
            fitness->is_static = probe_has_segment(probe, PT_LOAD);
    }
    probe_close(probe);
    struct stat status = {0};
    if (!foreign && !narrow && !*loader)
        return;
    if (*loader && !probe_status(loader, &status) && (narrow || !foreign))
        return; // the exec will fail, unless an emulator finds the loader elsewhere
    if (narrow || foreign)
        fitness->unfit = narrow ? UNFIT_32_BITS : UNFIT_OTHER_MACHINE;
    else if (status.st_dev != preflight->loader_device || status.st_ino != preflight->loader_inode)
        fitness->unfit = judge_strange_loader(preflight, probe, loader);
    if (!fitness->unfit && syscall(SYS_faccessat, AT_FDCWD, preflight->library, R_OK) != 0 &&
        (errno == ENOENT || errno == EACCES))
        fitness->unfit = UNFIT_OUT_OF_REACH;
}

static bool read_interpreter(const struct probe *probe, char interpreter[SCRIPT_LINE_SIZE]) {
    const char *name = probe->head.text;
    if (*name++ != '#' || *name++ != '!')
        return false;
    name += strspn(name, " \t");
    size_t length = strcspn(name, " \t\n");
    if (!length || length >= SCRIPT_LINE_SIZE)
        return false;
    memcpy(interpreter, name, length);
    interpreter[length] = '\0';
    return true;
}

struct fitness preflight_judge(const struct preflight *preflight, const char *path) {
    struct fitness fitness = {0};
    struct probe probe;
    for (int depth = 0; depth <= MOST_INTERPRETERS && probe_open(&probe, path); depth++) {
        if (probe_is_elf(&probe)) {
            judge_elf(preflight, &probe, path, &fitness);
            break;
        }
        probe_close(&probe);
        if (!read_interpreter(&probe, fitness.interpreter))
            break;
        path = fitness.interpreter;
    }
    return fitness;
}
