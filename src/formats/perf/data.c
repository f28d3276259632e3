// perf's own file, read through `perf script`, which knows its many versions.
#include "formats/helper_program.h"
#include "formats/perf/trampolines.h"

#include <sys/mman.h>
#include <sys/stat.h>

extern const struct reader reader_perf_script;

static struct trampolines trampolines_of(int file) {
    struct stat status;
    size_t size = fstat(file, &status) == 0 ? (size_t)status.st_size : 0;
    void *bytes = mmap(NULL, size, PROT_READ, MAP_PRIVATE, file, 0);
    if (bytes == MAP_FAILED)
        return (struct trampolines){0};
    struct trampolines trampolines = trampolines_describe(bytes, size);
    munmap(bytes, size);
    return trampolines;
}

static bool read_data(struct input *input, struct profile *profile, struct error *error) {
    AUTO(trampolines_remove)
    struct trampolines trampolines = trampolines_of(input_plain_file(input));
    char *words[] = {"perf", "script", "--header", "--force", "-i", HELPER_INPUT, NULL};
    struct helper_program perf = {.words = words,
                                  .name = "perf script",
                                  .package = "linux-perf",
                                  .reader = &reader_perf_script,
                                  .stand_in = trampolines.data};
    return read_through_helper(&perf, input, profile, error);
}

const struct reader reader_perf_data = {
    .name = "perf-data", .signature = "PERFILE2", .read = read_data};
