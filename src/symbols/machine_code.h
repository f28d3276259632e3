// What a binary's instructions say about addresses that are claimed to have been on a stack.
// Addresses here are offsets in the file.
#ifndef NESTPROF_SYMBOLS_MACHINE_CODE_H
#define NESTPROF_SYMBOLS_MACHINE_CODE_H

#include <stdbool.h>
#include <stdint.h>

enum code_site {
    SITE_NO_CODE,
    SITE_AFTER_CALL,
    SITE_SIGNAL_RETURN, // what a handler returns to; the next frame out was interrupted anywhere
    SITE_OTHER,
};

struct machine_code;

struct machine_code *machine_code_open(const char *path); // NULL unless it is x86-64 ELF
void machine_code_close(struct machine_code *code);       // accepts NULL

enum code_site machine_code_site(const struct machine_code *code, uint64_t offset);
bool machine_code_starts_function(struct machine_code *code, uint64_t offset);

// False only if the call that returns to `site` cannot have `inner` as the next frame of a stack.
bool machine_code_may_lead(struct machine_code *code, uint64_t site, uint64_t inner);

#endif
