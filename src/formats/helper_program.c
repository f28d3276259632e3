#include "formats/helper_program.h"

#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

// A plain file that the program can open, as descriptor 0.
static int open_plain(struct input *input, struct error *error) {
    if (input_plain_file(input) >= 0)
        return fcntl(input_plain_file(input), F_DUPFD_CLOEXEC, 3);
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
static int start(char *const *words, int data, int output, int messages, pid_t *child) {
    VECTOR(char *) variables = {0};
    for (char **variable = environ; *variable; variable++)
        if (!text_starts_with(*variable, "DEBUGINFOD_URLS=") && // which would use the network
            !text_starts_with(*variable, "LC_ALL="))
            VECTOR_PUSH(variables, *variable);
    VECTOR_PUSH(variables, "LC_ALL=C"); // our readers know no translation
    VECTOR_PUSH(variables, NULL);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, data, STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, messages, STDERR_FILENO);
    int cause = posix_spawnp(child, words[0], &actions, NULL, words, variables.items);
    posix_spawn_file_actions_destroy(&actions);
    VECTOR_FREE(variables);
    return cause;
}

static bool check_ending(const char *name, pid_t child, FILE *messages, struct error *error) {
    int status = 0;
    char said[400] = "";
    waitpid(child, &status, 0);
    rewind(messages);
    if (!fgets(said, sizeof said, messages))
        said[0] = '\0';
    said[strcspn(said, "\n")] = '\0';
    bool was_cut_off = WIFSIGNALED(status) && WTERMSIG(status) == SIGPIPE; // by our own reader
    return status == 0 || was_cut_off || fail(error, "`%s` could not read it: %s", name, said);
}

static bool read_through(const struct helper_program *helper, int data, FILE *messages,
                         struct profile *profile, struct error *error) {
    int ends[2];
    pid_t child;
    if (pipe2(ends, O_CLOEXEC) != 0)
        return fail(error, "%s", strerror(errno));
    int cause = start(helper->words, data, ends[1], fileno(messages), &child);
    close(ends[1]);
    struct read_options options = {0};
    struct input *text = input_from(ends[0], &options);
    bool valid = !cause && helper->reader->read(text, profile, error) && input_check(text, error);
    input_close(text);
    close(ends[0]);
    if (cause)
        return fail(error,
                    "reading this file needs %s, which cannot be run (%s). Install it (%s "
                    "on Debian), or bring the output of `%s` instead",
                    helper->words[0], strerror(cause), helper->package, helper->name);
    return check_ending(helper->name, child, messages, error) && valid;
}

bool read_through_helper(const struct helper_program *helper, struct input *input,
                         struct profile *profile, struct error *error) {
    FILE *messages = tmpfile();
    int data = helper->stand_in ? fcntl(fileno(helper->stand_in), F_DUPFD_CLOEXEC, 3)
                                : open_plain(input, error);
    bool valid = messages && data >= 0
                     ? read_through(helper, data, messages, profile, error)
                     : fail(error, "cannot hand it to %s: %s", helper->words[0], strerror(errno));
    if (data >= 0)
        close(data);
    if (messages)
        fclose(messages);
    return valid;
}
