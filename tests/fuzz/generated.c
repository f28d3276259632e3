// What compilers say of the code that they generate.
#include "symbols/generated.h"
#include "base/memory.h"
#include "fuzz.h"
#include "runtime/generated/announcement.h"

#include <stdlib.h>
#include <string.h>

enum {
    ADDRESSES_TRIED = 64
};

static struct profile *profile;

static void check(const struct announcement *code) {
    if (!announcement_is_sound(code))
        abort();
    if (code->moved_from)
        return;
    AUTO_FREE char *name = copy_bytes((const char *)code->name.bytes, code->name.size);
    if (strlen(name) != code->name.size)
        abort();
    generated_function(profile, name);
    if (code->lines.size)
        free(copy_bytes((const char *)code->lines.bytes, code->lines.size));
    if (code->unwind.size)
        free(copy_bytes((const char *)code->unwind.bytes, code->unwind.size));
}

void fuzz_announcements(const struct target *target, struct bytes input) {
    struct span bytes = {input.data, input.size};
    profile = profile_new("");
    size_t done = strcmp(target->name, "jitdump") ? perf_map_parse(bytes, true, check)
                                                  : jitdump_parse(bytes, true, check);
    if (done > input.size)
        abort();
    profile_free(profile);
}

// The input is an address, and then an object from GDB's list with code there.
void fuzz_jit_object(const struct target *target, struct bytes input) {
    (void)target;
    uint64_t start;
    if (input.size <= sizeof start)
        return;
    memcpy(&start, input.data, sizeof start);
    size_t size = input.size - sizeof start;
    profile = profile_new("");
    struct symbolizer *symbolizer = symbolizer_new(profile);
    struct binary *object = generated_object_open(
        profile, copy_bytes((const char *)input.data + sizeof start, size), size);
    for (uint64_t i = 0; i < ADDRESSES_TRIED; i++) {
        symbolizer_resolve(symbolizer, object, start + 16 * i);
        generated_is_wrapper(object, start + 16 * i);
    }
    generated_object_free(object);
    symbolizer_free(symbolizer);
    profile_free(profile);
}
