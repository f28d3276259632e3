// fuzz-replay TARGET FILE...: runs stored inputs, through every view. Alone, it lists the targets.
#include "base/input_file.h"
#include "fuzz.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool replay(const struct target *target, const char *path) {
    struct input_file file;
    struct error error;
    bool opened = input_file_open(&file, path, &error);
    fprintf(stderr, "%s: %s\n", path, opened ? "running" : error.message);
    if (!opened)
        return false;
    // A block of the exact size, past whose end the sanitizer sees a read.
    uint8_t *copy = memcpy(allocate(file.size, 1), file.bytes, file.size);
    target_run(target, (struct bytes){copy, file.size});
    free(copy);
    input_file_close(&file);
    return true;
}

int main(int argc, char **argv) {
    const struct target *target = target_named(argv[1]);
    if (!target) {
        for (target = targets; target->name; target++)
            puts(target->name);
        return argc > 1 ? 2 : 0;
    }
    exercise_everything = true;
    for (int i = 2; i < argc; i++)
        if (!replay(target, argv[i]))
            return 2;
    return 0;
}
