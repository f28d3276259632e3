#include "cli/options/command.h"
#include "pack/job_team.h"
#include "pack/packing.h"
#include "rundir/rundir.h"

#include <limits.h>
#include <string.h>

static const struct option_group pack_options = {
    "Options",
    (const struct option[]){
        {"output", 'o', "FILE", "the profile (default: DIR without its .d)"},
        {0},
    },
};

// As for every command, FILE stands for FILE.d.
static char *find_directory(const char *operand) {
    char *beside = format_text("%s.d", operand);
    if (!rundir_exists(operand) && rundir_exists(beside))
        return beside;
    free(beside);
    return copy_text(operand);
}

// NULL when the directory has no name to go by, as with ".".
static char *default_output(const char *directory) {
    int size = (int)strlen(directory);
    while (size && directory[size - 1] == '/')
        size--;
    if (!size || directory[size - 1] == '.')
        return NULL;
    if (size > 2 && directory[size - 3] != '/' && !strncmp(directory + size - 2, ".d", 2))
        return format_text("%.*s", size - 2, directory);
    return format_text("%.*s.nprof", size, directory);
}

static bool differs_from_leader(struct team *team, const char *text) {
    AUTO(buffer_free) struct buffer leaders = {0};
    buffer_add_text(&leaders, text);
    team_broadcast(team, &leaders);
    return strcmp(buffer_text(&leaders), text) != 0;
}

// A launcher may also give each process a run of its own to pack. One that started in another
// folder, and finds no run there, helps with the leader's.
static bool have_one_task(struct team *team, const struct arguments *arguments,
                          const char *directory) {
    char absolute[PATH_MAX];
    bool found = realpath(directory, absolute);
    bool differs = differs_from_leader(team, found ? absolute : "") && found;
    differs |= differs_from_leader(team, arguments->operands.items[0]);
    differs |= differs_from_leader(team, option_value(arguments, "output") ?: "");
    return !team_any(team, differs);
}

static bool pack(const struct arguments *arguments, const char *directory, const char *output,
                 struct error *error) {
    struct job_part part = join_job_team(directory, output);
    if (part.role == ROLE_IDLE)
        return true;
    if (part.role == ROLE_MEMBER && !have_one_task(part.team, arguments, directory)) {
        team_leave(part.team);
        part.role = ROLE_ALONE;
    }
    struct team *team = part.role == ROLE_MEMBER ? part.team : team_of_cores(directory);
    bool leads = team_leads(team);
    struct packing packing = pack_run(team, directory, output, false, error);
    const struct profile *profile = packing.profile;
    for (size_t i = 0; packing.written && i < profile->warnings.count; i++)
        say("%s", profile->warnings.items[i]);
    if (packing.written)
        say("wrote %s", output);
    profile_free(packing.profile);
    job_part_end(&part);
    return packing.written || !leads;
}

static int pack_command(const struct arguments *arguments) {
    if (arguments->operands.count > 1)
        die("pack takes one run directory; name its output with -o");
    const char *given = option_value(arguments, "output");
    AUTO_FREE char *directory = find_directory(arguments->operands.items[0]);
    AUTO_FREE char *output = given ? copy_text(given) : default_output(directory);
    struct error error;
    bool packed = output ? pack(arguments, directory, output, &error)
                         : fail(&error, "name the output for %s with -o", directory);
    if (!packed)
        say("%s", error.message);
    return packed ? 0 : EXIT_BAD_INPUT;
}

const struct command command_pack = {
    .name = "pack",
    .usage = "DIR [-o FILE]",
    .summary = "Make one file from a run directory",
    .description = "For a run that was killed, or is still going. Pack before rebuilding the "
                   "program: function names are read from its files. The directory is kept. A "
                   "large run is packed on several cores, or by all the processes of mpirun.",
    .example = "nestprof pack solver.nprof.d\n"
               "mpirun -n 16 nestprof pack solver.nprof.d",
    .groups = {&pack_options},
    .least_operands = 1,
    .run = pack_command,
};
