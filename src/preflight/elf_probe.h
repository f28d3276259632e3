// Reads a little of an executable file with bare system calls and no heap. Signal safe.
#ifndef NESTPROF_PREFLIGHT_ELF_PROBE_H
#define NESTPROF_PREFLIGHT_ELF_PROBE_H

#include <elf.h>
#include <stdbool.h>
#include <stddef.h>
#include <sys/stat.h>

enum {
    PROBE_HEAD_SIZE = 1024 // usually holds all the headers, and the loader's path
};

struct probe {
    int file;
    size_t size; // of the head; zeros follow it
    union {
        char text[PROBE_HEAD_SIZE + 1];
        Elf64_Ehdr elf; // the magic number, class and machine lie alike in 32 bits
    } head;
};

bool probe_status(const char *path, struct stat *status);

// Fails for what is not a regular file, since opening a device may do things.
bool probe_open(struct probe *probe, const char *path);
void probe_close(const struct probe *probe);
bool probe_is_elf(const struct probe *probe);

// The rest needs an ELF file.

// False when the file names no loader, or the path does not fit.
bool probe_loader_path(const struct probe *probe, char *path, size_t capacity);
bool probe_has_segment(const struct probe *probe, Elf64_Word type);

// Of the dynamic names that start with `prefix`, the largest number that follows it: 0 if they
// have none, and -1 if there is no such name. Needs a file of 64 bits.
int probe_largest_suffix(const struct probe *probe, const char *prefix);

#endif
