#include "pack/packing.h"

#include "analysis/diagnose/diagnoses.h"
#include "base/notice.h"
#include "base/team_fork.h"
#include "formats/nprof/nprof.h"
#include "model/batches.h"
#include "pack/read.h"
#include "pack/summarise.h"
#include "rundir/rundir.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

// Each member reads the program's symbols for itself, which takes time and memory.
enum {
    FEWEST_FILES_EACH = 64
};

struct team *team_of_cores(const char *directory) {
    return team_fork(rundir_count_files(directory) / FEWEST_FILES_EACH);
}

char *name_aside(const char *file, const char *suffix) {
    for (unsigned number = 1;; number++) {
        struct stat status;
        AUTO_FREE char *profile = format_text("%s.old%u", file, number),
                       *directory = format_text("%s.d", profile);
        bool taken = !lstat(profile, &status) || !lstat(directory, &status);
        if (!taken)
            return format_text("%s.old%u%s", file, number, suffix);
    }
}

static bool same_fact(const struct profile *one, const struct profile *other, const char *key) {
    const char *first = profile_fact(one, key), *second = profile_fact(other, key);
    return first && second && !strcmp(first, second);
}

// As opposed to nothing, a device, or an earlier state of the same run.
static bool holds_another_run(const char *path, const struct profile *profile) {
    struct stat status;
    struct error ignored;
    if (lstat(path, &status) != 0 || !S_ISREG(status.st_mode) || !status.st_size)
        return false;
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return true;
    struct profile *earlier = nprof_open(file, path, true, &ignored);
    bool same = earlier && profile_validate(earlier, &ignored) && !earlier->complete &&
                same_fact(earlier, profile, FACT_DATE) && same_fact(earlier, profile, FACT_COMMAND);
    profile_free(earlier);
    close(file);
    return !same;
}

static bool write_keeping_earlier(const struct profile *profile, const char *path, bool failed,
                                  struct error *error) {
    if ((profile->complete && !failed) || !holds_another_run(path, profile))
        return nprof_write(profile, path, error);
    AUTO_FREE char *aside = name_aside(path, "");
    // A link leaves no moment without the file, but not every filesystem has them.
    bool linked = link(path, aside) == 0, kept = linked || rename(path, aside) == 0;
    bool written = kept ? nprof_write(profile, path, error)
                        : fail(error, "cannot keep the earlier %s: %s", path, strerror(errno));
    if (written)
        notice("this run did not end well, so the earlier %s is kept as %s", path, aside);
    else if (linked)
        unlink(aside);
    else if (kept)
        rename(aside, path);
    return written;
}

struct packing pack_run(struct team *team, const char *directory, const char *file, bool failed,
                        struct error *error) {
    struct packing packing = {.profile = rundir_read(directory, team, error)};
    if (packing.profile)
        summarise(packing.profile);
    if (!packing.profile) {
        error_add_context(error, "%s", directory);
    } else if (team_leads(team)) {
        packing.written = write_keeping_earlier(packing.profile, file, failed, error);
        nprof_dismiss(team);
        diagnose_notes(packing.profile);
        size_t ranks = packing.profile->ranks.count;
        packing.lacks_cells = own_share(ranks, team).end < ranks;
        packing.profile->team = team_alone();
    } else {
        nprof_assist(packing.profile);
        profile_free(packing.profile);
        packing.profile = NULL;
    }
    team_leave(team);
    return packing;
}
