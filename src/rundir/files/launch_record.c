#include "rundir/files/launch_record.h"

#include "base/cursor.h"
#include "base/input_file.h"
#include "base/output_file.h"
#include "base/text.h"
#include "model/limits.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>

#define SIGNATURE "nestprof launch 1"
#define FACT_KEY_PREFIX "fact."

static const struct {
    const char *key;
    size_t offset;
} numbers[] = {
    {"launcher-pid", offsetof(struct launch_record, launcher_pid)},
    {"pid-namespace", offsetof(struct launch_record, pid_namespace)},
    {"start-unix-ns", offsetof(struct launch_record, start_unix_ns)},
    {"program-pid", offsetof(struct launch_record, program_pid)},
    {"wait-status", offsetof(struct launch_record, wait_status)},
    {"wall-ns", offsetof(struct launch_record, wall_ns)},
    {"cpu-ns", offsetof(struct launch_record, cpu_ns)},
    {"peak-memory", offsetof(struct launch_record, peak_memory)},
    {"context-switches", offsetof(struct launch_record, context_switches)},
    {"page-faults", offsetof(struct launch_record, page_faults)},
    {"user-only", offsetof(struct launch_record, user_only)},
    {"delay-ns", offsetof(struct launch_record, delay_ns)},
    {"job-size", offsetof(struct launch_record, job_size)},
    {"cycles", offsetof(struct launch_record, hardware[HARDWARE_CYCLES])},
    {"instructions", offsetof(struct launch_record, hardware[HARDWARE_INSTRUCTIONS])},
    {"branches", offsetof(struct launch_record, hardware[HARDWARE_BRANCHES])},
    {"branch-misses", offsetof(struct launch_record, hardware[HARDWARE_BRANCH_MISSES])},
    {"cache-misses", offsetof(struct launch_record, hardware[HARDWARE_CACHE_MISSES])},
};

void launch_record_add_fact(struct launch_record *record, const char *key, const char *value) {
    struct launch_fact fact = {copy_text(key), copy_text(value)};
    VECTOR_PUSH(record->facts, fact);
}

static void print_record(const struct launch_record *record, FILE *stream) {
    fprintf(stream, SIGNATURE "%crun-id%c%s%chost%c%s%c", 0, 0, record->run_id, 0, 0, record->host,
            0);
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        uint64_t number;
        memcpy(&number, (const char *)record + numbers[i].offset, sizeof number);
        fprintf(stream, "%s%c%" PRIu64 "%c", numbers[i].key, 0, number, 0);
    }
    for (size_t i = 0; i < record->facts.count; i++)
        fprintf(stream, FACT_KEY_PREFIX "%s%c%s%c", record->facts.items[i].key, 0,
                record->facts.items[i].value, 0);
}

bool launch_record_write(const struct launch_record *record, const char *directory,
                         struct error *error) {
    AUTO_FREE char *path = format_text("%s/" LAUNCH_RECORD_NAME, directory);
    struct output_file file;
    bool opened = output_file_open(&file, path, error);
    if (!opened)
        return false;
    file.unsynced = true; // like the arenas beside it, and the program is waiting to start
    print_record(record, file.stream);
    return output_file_commit(&file, error);
}

static uint64_t parse_number(struct cursor *cursor, const char *text) {
    char *end;
    uint64_t number = strtoull(text, &end, 10);
    if (end == text || *end || number > INT64_MAX)
        cursor_fail(cursor, "a number is malformed");
    return number;
}

static void parse_entry(struct cursor *cursor, struct launch_record *record) {
    const char *key = cursor_text(cursor);
    const char *value = cursor_text(cursor);
    if (!strcmp(key, "run-id") && !record->run_id)
        record->run_id = copy_text(value);
    else if (!strcmp(key, "host") && !record->host)
        record->host = copy_text(value);
    else if (text_starts_with(key, FACT_KEY_PREFIX))
        launch_record_add_fact(record, key + strlen(FACT_KEY_PREFIX), value);
    if (record->facts.count > MOST_NAMED)
        cursor_fail(cursor, "it has over 10,000 facts");
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        if (!strcmp(key, numbers[i].key)) {
            uint64_t number = parse_number(cursor, value);
            memcpy((char *)record + numbers[i].offset, &number, sizeof number);
        }
}

static bool read_record(struct launch_record *record, const char *path, struct error *error) {
    struct stat status;
    if (stat(path, &status) != 0)
        return errno == ENOENT || fail(error, "%s", strerror(errno));
    if (!S_ISREG(status.st_mode))
        return fail(error, "it is not a regular file");
    struct input_file file;
    if (!input_file_open(&file, path, error))
        return false;
    struct cursor cursor = cursor_over(file.bytes, file.size);
    if (strcmp(cursor_text(&cursor), SIGNATURE) != 0)
        cursor_fail(&cursor, "it is not a launch record of this version");
    while (cursor_left(&cursor))
        parse_entry(&cursor, record);
    if (!record->run_id || !record->host)
        cursor_fail(&cursor, "it names no run or no host");
    input_file_close(&file);
    return cursor_check(&cursor, error);
}

bool launch_record_read(struct launch_record *record, const char *directory, struct error *error) {
    *record = (struct launch_record){0};
    AUTO_FREE char *path = format_text("%s/" LAUNCH_RECORD_NAME, directory);
    bool done = read_record(record, path, error);
    if (!done)
        launch_record_free(record);
    return done;
}

void launch_record_free(struct launch_record *record) {
    for (size_t i = 0; i < record->facts.count; i++) {
        free(record->facts.items[i].key);
        free(record->facts.items[i].value);
    }
    VECTOR_FREE(record->facts);
    free(record->run_id);
    free(record->host);
    *record = (struct launch_record){0};
}
