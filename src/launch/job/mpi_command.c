#include "launch/job/mpi_command.h"

#include "base/text.h"
#include "launch/job/remote.h"
#include "layout/job_environment.h"

enum {
    SCRIPT_PREVIEW = 1 << 16
};

static bool is_program(const char *word) {
    AUTO_FREE char *path = NULL;
    return remote_find_program(word, &path) == 0;
}

const char *const *mpi_command_launcher(const char *const *words) {
    for (; *words; words++)
        if (job_is_launcher(*words) && is_program(*words))
            return words;
    return NULL;
}

static bool is_among(const char *name, const char *list) {
    AUTO_FREE char *spaced = format_text(" %s ", name);
    return strstr(list, spaced);
}

// Only for the options whose values could be taken for a program, as in `-launcher ssh`.
static int values_of(const char *option) {
    const char *name = option + strspn(option, "-");
    if (is_among(name, " mca gmca omca pmixmca prtemca env genv "))
        return 2;
    return is_among(name, " n np x H host hosts hostfile machinefile f rankfile launcher "
                          "launcher-exec bootstrap bootstrap-exec launch-agent rmk demux envlist "
                          "genvlist map-by rank-by bind-to output-filename preload-files p "
                          "partition J job-name A account qos C constraint w nodelist o output "
                          "error prolog epilog task-prolog task-epilog ");
}

const char *const *mpi_command_program(const char *const *before) {
    int values = 0;
    for (const char *const *word = before + 1; *word && strcmp(*word, ":") != 0; word++) {
        if (values)
            values--;
        else if (**word == '-')
            values = values_of(*word);
        else if (is_program(*word))
            return word;
        else if (strchr(*word, '/') && word[-1][0] != '-')
            return NULL; // a missing program, whose arguments must not be taken for it
    }
    return NULL;
}

bool mpi_command_in_script(const char *path) {
    FILE *file = fopen(path, "re");
    if (!file)
        return false;
    AUTO_FREE char *text = allocate(SCRIPT_PREVIEW + 1, 1);
    text[fread(text, 1, SCRIPT_PREVIEW, file)] = '\0';
    fclose(file);
    return text_starts_with(text, "#!") &&
           (strstr(text, "mpirun") || strstr(text, "mpiexec") || strstr(text, "srun "));
}
