#include "runtime/core/identity.h"

#include "layout/process_identity.h"
#include "runtime/core/arena.h"
#include "runtime/core/job.h"
#include "runtime/core/kernel.h"
#include "runtime/core/settings.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/utsname.h>

enum {
    MAX_COMMAND_LINE = 4000,
    KILOBYTE = 1024,
    YOUNG_PIDS = 300, // the kernel gives these out only once in each namespace
};

static uint64_t starting_peak;
static bool command_recorded;

static uint64_t reported_peak(void) {
    struct rusage usage;
    return getrusage(RUSAGE_SELF, &usage) == 0 ? (uint64_t)usage.ru_maxrss * KILOBYTE : 0;
}

// Opens the file itself, since there is no arena yet to tell of threads.
static uint64_t read_start_ticks(void) {
    char line[512] = "";
    int file = kernel_open("/proc/self/stat", O_RDONLY);
    if (file < 0)
        return 0;
    syscall(SYS_read, file, line, sizeof line - 1);
    kernel_close(file);
    return strtoull(process_field(line, PROCESS_START_TICKS), NULL, 10);
}

static void describe_namespace(struct arena_header *header) {
    static uint32_t pid_namespace; // of `known_pid`; a forked child inherits both
    static pid_t known_pid;
    bool young = header->pid < YOUNG_PIDS;
    // A child that sees its parent under the same pid is in the same namespace, and is spared
    // /proc.
    if (young || !known_pid || header->parent_pid != known_pid)
        pid_namespace = own_pid_namespace();
    known_pid = header->pid;
    header->pid_namespace = pid_namespace;
    // Containers that follow each other repeat both the namespace's number and the first pids.
    if (young)
        header->start_ticks = read_start_ticks();
}

struct arena_header identity_header(uint32_t flags) {
    struct arena_header header = {.pid = kernel_pid(),
                                  .parent_pid = (pid_t)syscall(SYS_getppid),
                                  .process_group = (pid_t)syscall(SYS_getpgid, 0),
                                  .flags = flags,
                                  .rate = settings.rate,
                                  .end_code = ARENA_UNSET,
                                  .user_id = (uint32_t)syscall(SYS_getuid),
                                  .tool_version = NESTPROF_VERSION,
                                  .start_unix_ns = kernel_clock(CLOCK_REALTIME),
                                  .start_ns = kernel_clock(CLOCK_MONOTONIC)};
    header.heartbeat_ns = header.start_ns;
    describe_namespace(&header);
    job_describe(&header);
    memcpy(header.run_id, settings.run_id, sizeof header.run_id);
    struct utsname system;
    _Static_assert(sizeof system.nodename <= sizeof header.host, "any host name fits");
    if (syscall(SYS_uname, &system) == 0) {
        memcpy(header.host, system.nodename, sizeof system.nodename);
        memcpy(header.machine, system.machine, sizeof header.machine - 1);
    }
    starting_peak = flags & ARENA_FORKED ? 0 : reported_peak();
    return header;
}

// Here and below, /proc/self would be empty once the main thread has ended.
static size_t read_command(char text[PATH_MAX + MAX_COMMAND_LINE]) {
    long length = syscall(SYS_readlinkat, AT_FDCWD, "/proc/thread-self/exe", text, PATH_MAX - 1);
    size_t size = length > 0 ? (size_t)length : 0;
    text[size++] = '\0';
    size += kernel_read_file("/proc/thread-self/cmdline", text + size, MAX_COMMAND_LINE);
    return text[size - 1] ? size + 1 : size;
}

void identity_record_command(void) {
    static char text[PATH_MAX + MAX_COMMAND_LINE];
    static size_t size; // a forked child has it already
    if (command_recorded)
        return;
    if (size == 0)
        size = read_command(text);
    struct arena_command *command = arena_reserve(ARENA_COMMAND, sizeof *command + size);
    if (!command)
        return;
    command->text_size = (uint32_t)size;
    memcpy(command->text, text, size);
    arena_publish(&command->record);
    command_recorded = true;
}

// It has taken no sample yet, and is no rank. Such a process is spared /proc, which is slow at
// first.
static bool is_short_command(void) {
    return arena_is_in_slot() && arena->rank == ARENA_UNSET;
}

void identity_start(void) {
    command_recorded = false;
    if (!is_short_command())
        identity_record_command();
}

static uint64_t peak_since_exec(void) {
    static const char field[] = "\nVmHWM:";
    char status[2048];
    kernel_read_file("/proc/thread-self/status", status, sizeof status);
    const char *line = strstr(status, field);
    return line ? strtoull(line + strlen(field), NULL, 10) * KILOBYTE : 0;
}

// getrusage is cheaper, but its peak survives exec: until it rises it may be another program's.
uint64_t identity_peak_rss(void) {
    uint64_t peak = reported_peak();
    if (peak > starting_peak)
        return peak;
    // A short command's would be below that of the image before it, which is on record.
    return is_short_command() ? 0 : peak_since_exec();
}
