#include "launch/tools/tool.h"

#include "base/text.h"
#include "launch/process/hardware.h"
#include "launch/process/preload.h"
#include "launch/process/program.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define GPERFTOOLS_LIBRARY "libprofiler.so.0"

const char *const tool_names[] = {"callgrind", "memcheck", "gperftools", "perf", NULL};

void words_take(struct words *words, char *word) {
    VECTOR_PUSH(words->list, word);
    VECTOR_PUSH(words->list, NULL);
    words->list.count--;
}

void words_add(struct words *words, const char *word) {
    words_take(words, copy_text(word));
}

void words_free(struct words *words) {
    for (size_t i = 0; i < words->list.count; i++)
        free(words->list.items[i]);
    VECTOR_FREE(words->list);
}

const char *tool_suffix(enum tool tool) {
    return tool == TOOL_PERF ? "perf.data" : tool_names[tool];
}

static bool check_installed(const char *name, const char *packages, struct error *error) {
    AUTO_FREE char *path = NULL;
    int cause = program_find(name, &path);
    return !cause || fail(error, "%s is not in PATH. Install the package %s, or load its module",
                          name, packages);
}

// Has the loader list what it would load, as ldd does, which runs none of it.
static _Noreturn void list_libraries(const char *preloaded, int output) {
    setenv("LD_PRELOAD", preloaded, 1);
    setenv("LD_TRACE_LOADED_OBJECTS", "1", 1);
    dup2(output, STDOUT_FILENO);
    dup2(output, STDERR_FILENO);
    execl("/proc/self/exe", "nestprof", "--version", (char *)NULL);
    _exit(EXIT_NOT_EXECUTABLE);
}

static bool loader_refuses(const char *library) {
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return false;
    pid_t pid = fork();
    if (pid == 0)
        list_libraries(library, ends[1]);
    close(ends[1]);
    char text[4096];
    ssize_t size = read(ends[0], text, sizeof text - 1); // a refusal comes first, in one write
    text[size > 0 ? size : 0] = '\0';
    close(ends[0]);
    if (pid > 0)
        waitpid(pid, NULL, 0);
    return strstr(text, "cannot be preloaded");
}

static bool check_gperftools(struct error *error) {
    return !loader_refuses(GPERFTOOLS_LIBRARY) ||
           fail(error, GPERFTOOLS_LIBRARY " cannot be loaded. Install the package "
                                          "libgoogle-perftools4 or gperftools-libs, or add its "
                                          "directory to LD_LIBRARY_PATH");
}

static bool check_perf_allowed(struct error *error) {
    int cause = hardware_sampling_error();
    return !cause ||
           fail(error,
                "the kernel does not let perf measure here: %s. An administrator can "
                "allow it with `sysctl kernel.perf_event_paranoid=2`; a container must "
                "also permit perf_event_open. `nestprof run` without --with needs neither",
                strerror(cause));
}

static bool check_preloadable(const char *program, struct error *error) {
    return program_check(program, "/proc/self/exe", error);
}

bool tool_check(enum tool tool, const char *program, struct error *error) {
    if (tool == TOOL_GPERFTOOLS)
        return check_gperftools(error) && check_preloadable(program, error) &&
               !program_is_unfit(program, "/proc/self/exe", error);
    if (tool == TOOL_PERF)
        return check_installed("perf", "linux-perf, linux-tools-generic or perf", error) &&
               check_perf_allowed(error);
    // Without preloading, memcheck sees no allocation and so no leak.
    return check_installed("valgrind", "valgrind", error) &&
           (tool == TOOL_CALLGRIND || check_preloadable(program, error));
}

// One file for each process. Valgrind expands percent signs.
static void add_valgrind_file(struct words *words, const char *option, const char *folder,
                              const char *name) {
    AUTO(buffer_free) struct buffer escaped = {0};
    for (const char *next = folder; *next; next++)
        buffer_printf(&escaped, "%c%s", *next, *next == '%' ? "%" : "");
    words_take(words, format_text("%s=%s/%s.%%p", option, buffer_text(&escaped), name));
}

static void add_valgrind(struct words *words, enum tool tool, const char *folder) {
    words_add(words, "valgrind");
    words_take(words, format_text("--tool=%s", tool_names[tool]));
    words_add(words, "--trace-children=yes");
    words_add(words, "--trace-children-skip=*/orted,*/prte,*/prted,*/hydra_pmi_proxy,*/mpirun*,"
                     "*/mpiexec*,*/srun");
    // A forked child starts with its parent's costs and blocks, which must not count twice.
    if (tool == TOOL_CALLGRIND) {
        words_add(words, "--dump-before=fork");
        words_add(words, "--quiet");
        add_valgrind_file(words, "--callgrind-out-file", folder, TOOL_DATA);
        add_valgrind_file(words, "--log-file", folder, TOOL_LOG);
    } else {
        words_add(words, "--child-silent-after-fork=yes");
        words_add(words, "--leak-check=full");
        words_add(words, "--num-callers=100");
        add_valgrind_file(words, "--log-file", folder, TOOL_DATA);
    }
}

static bool names_perf_event(const struct words *options) {
    for (size_t i = 0; i < options->list.count; i++)
        if (text_starts_with(options->list.items[i], "-e") ||
            text_starts_with(options->list.items[i], "--event"))
            return true;
    return false;
}

static void add_perf(struct words *words, long rate, const struct words *options,
                     const char *folder) {
    words_add(words, "perf");
    words_add(words, "record");
    words_add(words, "--quiet");
    words_add(words, "--no-buildid-cache");
    words_add(words, "--call-graph=dwarf,16384"); // optimised code has no frame pointers
    words_take(words, format_text("--freq=%ld", rate));
    words_take(words, format_text("--output=%s/" TOOL_DATA ".%d", folder, getpid()));
    if (!names_perf_event(options))
        words_add(words, "--event=cpu-clock"); // in seconds, and on every machine
}

static void export_gperftools(long rate, const char *folder) {
    AUTO_FREE char *file = format_text("%s/" TOOL_DATA ".%d", folder, getpid());
    AUTO_FREE char *digits = format_text("%ld", rate);
    setenv("CPUPROFILE", file, 1);
    setenv("CPUPROFILE_FREQUENCY", digits, 1);
    preload_add(GPERFTOOLS_LIBRARY);
}

static void export_setting(const char *setting) {
    size_t size = strcspn(setting, "=");
    AUTO_FREE char *name = copy_bytes(setting, size);
    setenv(name, setting + size + 1, 1);
}

struct words tool_command(enum tool tool, long rate, const struct words *options,
                          const char *const *command, const char *folder) {
    struct words words = {0};
    // valgrind and perf would ask these servers for debug files, and not every version has an
    // option against it.
    if (tool != TOOL_GPERFTOOLS)
        unsetenv("DEBUGINFOD_URLS");
    if (tool == TOOL_GPERFTOOLS)
        export_gperftools(rate, folder);
    else if (tool == TOOL_PERF)
        add_perf(&words, rate, options, folder);
    else
        add_valgrind(&words, tool, folder);
    for (size_t i = 0; i < options->list.count; i++)
        if (tool == TOOL_GPERFTOOLS)
            export_setting(options->list.items[i]);
        else
            words_add(&words, options->list.items[i]);
    if (words.list.count)
        words_add(&words, "--");
    for (; *command; command++)
        words_add(&words, *command);
    return words;
}
