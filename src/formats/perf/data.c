// perf's own file, read through `perf script`, which knows its many versions.
#include "formats/foreign.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

extern const struct reader reader_perf_script;

static bool recognise(const struct preview *preview) {
    return preview->size >= 8 && !memcmp(preview->bytes, "PERFILE2", 8);
}

// A plain file that perf can open, as descriptor 0.
static int open_plain(struct input *input, struct error *error) {
    struct stat status;
    const char *path = input_path(input);
    if (path && !input_is_compressed(input) && !stat(path, &status) && S_ISREG(status.st_mode))
        return open(path, O_RDONLY | O_CLOEXEC);
    const uint8_t *bytes;
    size_t size;
    FILE *copy = input_bytes(input, &bytes, &size, error) ? tmpfile() : NULL;
    bool written = copy && fwrite(bytes, 1, size, copy) == size && fflush(copy) == 0;
    int descriptor = written ? fcntl(fileno(copy), F_DUPFD_CLOEXEC, 3) : -1;
    if (copy)
        fclose(copy);
    return descriptor;
}

// Returns 0 or an errno.
static int start_perf(int data, int output, int messages, pid_t *child) {
    VECTOR(char *) variables = {0};
    for (char **variable = environ; *variable; variable++)
        if (strncmp(*variable, "DEBUGINFOD_URLS=", 16) != 0) // which would use the network
            VECTOR_PUSH(variables, *variable);
    VECTOR_PUSH(variables, NULL);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, data, STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, messages, STDERR_FILENO);
    char *words[] = {"perf", "script", "--header", "--force", "-i", "/proc/self/fd/0", NULL};
    int cause = posix_spawnp(child, words[0], &actions, NULL, words, variables.items);
    posix_spawn_file_actions_destroy(&actions);
    VECTOR_FREE(variables);
    return cause;
}

static struct profile *read_output(int descriptor, struct error *error) {
    struct read_options options = {0};
    struct input *text = input_from(descriptor, &options);
    struct profile *profile = reader_perf_script.read(text, error);
    profile = foreign_result(profile, profile && input_check(text, error));
    input_close(text);
    return profile;
}

static bool check_ending(pid_t child, FILE *messages, struct error *error) {
    int status = 0;
    char said[400] = "";
    waitpid(child, &status, 0);
    rewind(messages);
    if (!fgets(said, sizeof said, messages))
        said[0] = '\0';
    said[strcspn(said, "\n")] = '\0';
    return status == 0 || fail(error, "`perf script` could not read it: %s", said);
}

static struct profile *read_through(int data, FILE *messages, struct error *error) {
    int ends[2];
    pid_t child;
    if (pipe2(ends, O_CLOEXEC) != 0) {
        error_set(error, "%s", strerror(errno));
        return NULL;
    }
    int cause = start_perf(data, ends[1], fileno(messages), &child);
    close(ends[1]);
    struct profile *profile = cause ? NULL : read_output(ends[0], error);
    close(ends[0]);
    if (cause)
        error_set(error,
                  "reading this file needs perf, which cannot be run (%s). Install it (linux-perf "
                  "on Debian), or bring the output of `perf script` instead",
                  strerror(cause));
    struct error ending;
    bool ended_well = !cause && check_ending(child, messages, &ending);
    if (profile && !ended_well)
        *error = ending;
    return foreign_result(profile, profile && ended_well);
}

static struct profile *read_data(struct input *input, struct error *error) {
    FILE *messages = tmpfile();
    int data = open_plain(input, error);
    struct profile *profile = NULL;
    if (messages && data >= 0)
        profile = read_through(data, messages, error);
    else
        error_set(error, "cannot hand it to perf: %s", strerror(errno));
    if (profile)
        profile->format = profile_text(profile, "perf-data");
    if (data >= 0)
        close(data);
    if (messages)
        fclose(messages);
    return profile;
}

const struct reader reader_perf_data = {
    .name = "perf-data", .recognise = recognise, .read = read_data};
