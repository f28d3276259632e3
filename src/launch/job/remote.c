#include "launch/job/remote.h"

#include "base/installation.h"
#include "base/text.h"
#include "base/vector.h"
#include "launch/process/preload.h"
#include "launch/process/program.h"
#include "launch/process/watching.h"
#include "layout/run.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define COPY_PREFIX "OMPI_"
#define LIBRARIES_COPY COPY_PREFIX "PRELOAD_NESTPROF"
#define AGENT_ARGUMENTS " run --"

// Copies the variables that start with `from` to names that start with `to`. With `exactly`, no
// other name that starts with `to` stays.
static void copy_variables(const char *from, const char *to, bool exactly) {
    VECTOR(char *) names = {0};
    for (char **variable = environ; *variable; variable++)
        VECTOR_PUSH(names, copy_bytes(*variable, strcspn(*variable, "=")));
    for (size_t i = 0; i < names.count; i++)
        if (exactly && text_starts_with(names.items[i], to))
            unsetenv(names.items[i]);
    for (size_t i = 0; i < names.count; i++) {
        const char *value = text_starts_with(names.items[i], from) ? getenv(names.items[i]) : NULL;
        if (value) {
            AUTO_FREE char *copy = format_text("%s%s", to, names.items[i] + strlen(from));
            setenv(copy, value, 1);
        }
        free(names.items[i]);
    }
    VECTOR_FREE(names);
}

// The user's own agent starts ours.
static void add_agent(const char *variable, const char *executable) {
    const char *theirs = getenv(variable) ?: "";
    AUTO_FREE char *agents =
        format_text("%s%s%s" AGENT_ARGUMENTS, theirs, *theirs ? " " : "", executable);
    if (!strstr(theirs, executable))
        setenv(variable, agents, 1);
}

void remote_export(void) {
    copy_variables(RUN_ENV_PREFIX, COPY_PREFIX RUN_ENV_PREFIX, true);
    AUTO_FREE char *libraries = preload_ours();
    setenv(LIBRARIES_COPY, libraries, 1);
    // The agent is split at spaces, and passes through a remote shell in double quotes.
    AUTO_FREE char *executable = realpath("/proc/self/exe", NULL);
    if (executable && !strpbrk(executable, " \t\n\"$`\\!")) {
        add_agent("OMPI_MCA_orte_fork_agent", executable);      // Open MPI 4
        add_agent("PRTE_MCA_odls_base_exec_agent", executable); // Open MPI 5
    }
}

bool remote_run_exists(void) {
    return getenv(COPY_PREFIX RUN_ENV_ID) && getenv(LIBRARIES_COPY);
}

static void import_run(void) {
    // On the first host they are there already, perhaps with additions by the user's script.
    if (!getenv(RUN_ENV_ID))
        copy_variables(COPY_PREFIX RUN_ENV_PREFIX, RUN_ENV_PREFIX, false);
    preload_add(getenv(LIBRARIES_COPY));
}

int remote_find_program(const char *name, char **path) {
    const char *first = getenv("OMPI_exec_path"), *usual = getenv("PATH"); // the first from --path
    AUTO_FREE char *folders =
        format_text("%s%s%s:.", first ? first : "", first ? ":" : "", usual ? usual : "");
    return program_find_in(folders, name, path);
}

static void spare_if_unfit(const char *program) {
    struct error ignored;
    AUTO_FREE char *library = installed_library(RUN_LIBRARY);
    if (library && program_is_unfit(program, library, &ignored))
        preload_remove();
}

int remote_become_rank(const char *const *words, struct error *error) {
    AUTO_FREE char *program = NULL;
    int cause = remote_find_program(words[0], &program);
    if (!cause) {
        bool on_first_host = getenv(RUN_ENV_ID);
        import_run();
        spare_if_unfit(program);
        if (!on_first_host) {
            AUTO(watching_free) struct watching watching = watching_prepare(true);
            watching_detach(&watching);
        }
        execvp(program, (char *const *)words);
        cause = errno;
    }
    return program_failure(program ? program : words[0], cause, error);
}
