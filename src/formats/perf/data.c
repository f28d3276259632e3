// perf's own file, read through `perf script`, which knows its many versions.
#include "formats/helper_program.h"

#include <string.h>

extern const struct reader reader_perf_script;

static bool recognise(const struct preview *preview) {
    return preview->size >= 8 && !memcmp(preview->bytes, "PERFILE2", 8);
}

static struct profile *read_data(struct input *input, struct error *error) {
    char *words[] = {"perf", "script", "--header", "--force", "-i", HELPER_INPUT, NULL};
    struct helper_program perf = {.words = words,
                                  .name = "perf script",
                                  .package = "linux-perf",
                                  .format = "perf-data",
                                  .reader = &reader_perf_script};
    return read_through_helper(input, &perf, error);
}

const struct reader reader_perf_data = {
    .name = "perf-data", .recognise = recognise, .read = read_data};
