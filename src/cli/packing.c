#include "cli/packing.h"

#include "analysis/summarise.h"
#include "cli/launcher/destination.h"
#include "formats/nprof/nprof.h"
#include "formats/rundir/rundir.h"

#include <sched.h>

// Each member reads the program's symbols for itself, which takes time and memory.
enum {
    FEWEST_FILES_EACH = 64,
    MOST_MEMBERS = 8,
};

struct team *team_of_cores(const char *directory) {
    cpu_set_t cores;
    size_t size = rundir_count_files(directory) / FEWEST_FILES_EACH;
    if (sched_getaffinity(0, sizeof cores, &cores) == 0 && (size_t)CPU_COUNT(&cores) < size)
        size = (size_t)CPU_COUNT(&cores);
    return team_fork(size < MOST_MEMBERS ? (uint32_t)size : MOST_MEMBERS);
}

struct packing pack_run(struct team *team, const char *directory, const char *file, bool failed,
                        struct error *error) {
    struct packing packing = {.profile = rundir_read(directory, team, error),
                              .lacks_cells = team->size > 1};
    if (packing.profile)
        summarise(packing.profile);
    if (!packing.profile) {
        error_add_context(error, "%s", directory);
    } else if (team_leads(team)) {
        packing.written = destination_write(packing.profile, file, failed, error);
        nprof_dismiss(team);
        packing.profile->team = team_alone();
    } else {
        nprof_assist(packing.profile);
        profile_free(packing.profile);
        packing.profile = NULL;
    }
    team_leave(team);
    return packing;
}
