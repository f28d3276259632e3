#include "views/pictures/graphviz.h"

#include <errno.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    STREAM_COUNT = 3
};

static void read_back(FILE *file, struct buffer *buffer) {
    char block[8192];
    rewind(file);
    for (size_t size; (size = fread(block, 1, sizeof block, file));)
        buffer_add(buffer, block, size);
}

// Returns 0 or an error number.
static int spawn_and_wait(const char *format, FILE *const *streams, int *status) {
    char *words[] = {"dot", "-T", (char *)format, NULL};
    posix_spawn_file_actions_t actions;
    pid_t child;
    posix_spawn_file_actions_init(&actions);
    for (int i = 0; i < STREAM_COUNT; i++)
        posix_spawn_file_actions_adddup2(&actions, fileno(streams[i]), i);
    int failure = posix_spawnp(&child, words[0], &actions, NULL, words, environ);
    posix_spawn_file_actions_destroy(&actions);
    while (!failure && waitpid(child, status, 0) < 0)
        failure = errno == EINTR ? 0 : errno;
    return failure;
}

static enum graphviz_result run_on_files(const char *format, FILE *const *streams,
                                         struct buffer *output, struct error *error) {
    int status = 0, failure = spawn_and_wait(format, streams, &status);
    if (failure == ENOENT) {
        error_set(error, "Graphviz's `dot` is not on PATH");
        return GRAPHVIZ_MISSING;
    }
    if (failure) {
        error_set(error, "cannot run Graphviz's `dot`: %s", strerror(failure));
        return GRAPHVIZ_FAILED;
    }
    if (status == 0) {
        read_back(streams[STDOUT_FILENO], output);
        return GRAPHVIZ_DONE;
    }
    AUTO(buffer_free) struct buffer said = {0};
    read_back(streams[STDERR_FILENO], &said);
    const char *reason = said.size ? said.data : "it gave no reason";
    error_set(error, "Graphviz's `dot` failed: %.*s", (int)strcspn(reason, "\n"), reason);
    return GRAPHVIZ_FAILED;
}

// Files stand in for pipes, so that neither side can block the other.
enum graphviz_result graphviz_run(const char *source, const char *format, struct buffer *output,
                                  struct error *error) {
    FILE *streams[STREAM_COUNT] = {tmpfile(), tmpfile(), tmpfile()};
    enum graphviz_result result = GRAPHVIZ_FAILED;
    if (streams[0] && streams[1] && streams[2] && fputs(source, streams[0]) >= 0 &&
        fseek(streams[0], 0, SEEK_SET) == 0)
        result = run_on_files(format, streams, output, error);
    else
        error_set(error, "cannot write a temporary file for Graphviz: %s", strerror(errno));
    for (int i = 0; i < STREAM_COUNT; i++)
        if (streams[i])
            fclose(streams[i]);
    return result;
}
