// perf's own file, read through `perf script`, which knows its many versions.
#include "formats/helper_program.h"

extern const struct reader reader_perf_script;

static bool read_data(struct input *input, struct profile *profile, struct error *error) {
    char *words[] = {"perf", "script", "--header", "--force", "-i", HELPER_INPUT, NULL};
    struct helper_program perf = {.words = words,
                                  .name = "perf script",
                                  .package = "linux-perf",
                                  .reader = &reader_perf_script};
    return read_through_helper(&perf, input, profile, error);
}

const struct reader reader_perf_data = {
    .name = "perf-data", .signature = "PERFILE2", .read = read_data};
