#include "formats/reader.h"
#include "fuzz.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>
#include <unistd.h>

enum {
    CPU_SECONDS_PER_INPUT = 10
};

extern const struct reader reader_gperftools, reader_gperftools_raw, reader_perf_data,
    reader_pprof_proto, reader_petsc_xml, reader_petsc_csv, reader_petsc_text, reader_petsc_detail,
    reader_callgrind, reader_memcheck, reader_pprof_text, reader_perf_report, reader_perf_script,
    reader_perf_stat, reader_simpleprofiler, reader_folded, reader_gmon, reader_gprof,
    reader_massif, reader_speedscope;

const struct target targets[] = {
    {.name = "nprof-sections", .run = fuzz_nprof_sections},
    {.name = "run-directory", .run = fuzz_run_directory, .is_image = true},
    {.name = "callgrind", .run = fuzz_reader, .reader = &reader_callgrind},
    {.name = "pprof", .run = fuzz_reader, .reader = &reader_pprof_proto},
    {.name = "petsc-xml", .run = fuzz_reader, .reader = &reader_petsc_xml},
    {.name = "petsc-csv", .run = fuzz_reader, .reader = &reader_petsc_csv},
    {.name = "petsc-text", .run = fuzz_reader, .reader = &reader_petsc_text},
    {.name = "petsc-detail", .run = fuzz_reader, .reader = &reader_petsc_detail},
    {.name = "names", .run = fuzz_names},
    {.name = "where", .run = fuzz_where},
    {.name = "eh-frame", .run = fuzz_eh_frame},
    {.name = "perf-script", .run = fuzz_reader, .reader = &reader_perf_script},
    {.name = "perf-stat", .run = fuzz_reader, .reader = &reader_perf_stat},
    {.name = "perf-report", .run = fuzz_reader, .reader = &reader_perf_report},
    {.name = "folded", .run = fuzz_reader, .reader = &reader_folded},
    {.name = "gperftools", .run = fuzz_reader, .reader = &reader_gperftools},
    {.name = "gperftools-raw", .run = fuzz_reader, .reader = &reader_gperftools_raw},
    {.name = "pprof-text", .run = fuzz_reader, .reader = &reader_pprof_text},
    {.name = "memcheck", .run = fuzz_reader, .reader = &reader_memcheck},
    {.name = "simpleprofiler", .run = fuzz_simpleprofiler, .reader = &reader_simpleprofiler},
    {.name = "input", .run = fuzz_input_layer},
    {.name = "nprof", .run = fuzz_nprof_container},
    {.name = "launch-record", .run = fuzz_run_directory},
    {.name = "perf-data", .run = fuzz_reader, .reader = &reader_perf_data},
    {.name = "gprof", .run = fuzz_reader, .reader = &reader_gprof},
    {.name = "gmon", .run = fuzz_reader, .reader = &reader_gmon},
    {.name = "massif", .run = fuzz_reader, .reader = &reader_massif},
    {.name = "speedscope", .run = fuzz_reader, .reader = &reader_speedscope},
    {.name = "perf-map", .run = fuzz_announcements},
    {.name = "jitdump", .run = fuzz_announcements},
    {.name = "jit-object", .run = fuzz_jit_object, .is_image = true},
    {0},
};

const struct target *target_named(const char *name) {
    for (const struct target *target = targets; name && target->name; target++)
        if (!strcmp(target->name, name))
            return target;
    return NULL;
}

static void give_up(int signal_number) {
    static const char message[] = "This input takes too long.\n";
    (void)signal_number;
    (void)!write(STDERR_FILENO, message, sizeof message - 1);
    abort();
}

// The limit is on CPU time, so that a busy machine does not look like a hang.
void target_run(const struct target *target, struct bytes input) {
    signal(SIGPROF, give_up);
    setitimer(ITIMER_PROF, &(struct itimerval){.it_value.tv_sec = CPU_SECONDS_PER_INPUT}, NULL);
    sandbox_close();
    target->run(target, input);
    sandbox_open();
    setitimer(ITIMER_PROF, &(struct itimerval){0}, NULL);
}

bool next_part(struct bytes *rest, struct bytes *part) {
    if (!rest->size)
        return false;
    const uint8_t *mark = memmem(rest->data, rest->size, PART_MARK, strlen(PART_MARK));
    *part = (struct bytes){rest->data, mark ? (size_t)(mark - rest->data) : rest->size};
    size_t taken = part->size + (mark ? strlen(PART_MARK) : 0);
    *rest = (struct bytes){rest->data + taken, rest->size - taken};
    return true;
}
