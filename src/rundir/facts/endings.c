#include "rundir/facts/endings.h"

#include "base/text.h"
#include "rundir/facts/dismissals.h"
#include "rundir/facts/rank_list.h"
#include "rundir/files/liveness.h"

#include <string.h>
#include <sys/wait.h>

enum {
    MAX_FATES = 8 // different ones that a warning lists
};

// The caller frees the result.
static char *killed_by(int signal) {
    static const char *const names[] = {
#define NAMED(name) [name] = #name
        NAMED(SIGHUP),  NAMED(SIGINT),  NAMED(SIGQUIT),   NAMED(SIGILL),  NAMED(SIGTRAP),
        NAMED(SIGABRT), NAMED(SIGBUS),  NAMED(SIGFPE),    NAMED(SIGKILL), NAMED(SIGUSR1),
        NAMED(SIGSEGV), NAMED(SIGUSR2), NAMED(SIGPIPE),   NAMED(SIGALRM), NAMED(SIGTERM),
        NAMED(SIGXCPU), NAMED(SIGXFSZ), NAMED(SIGVTALRM), NAMED(SIGPROF), NAMED(SIGSYS),
#undef NAMED
    };
    if (signal > 0 && (size_t)signal < COUNT_OF(names) && names[signal])
        return format_text("killed by %s", names[signal]);
    return format_text("killed by signal %d", signal);
}

struct ending {
    char *words; // owned
    bool normal;
};

static struct ending ending_of_status(int status) {
    if (WIFSIGNALED(status))
        return (struct ending){killed_by(WTERMSIG(status)), false};
    return (struct ending){format_text("exit status %d", WEXITSTATUS(status)), true};
}

static struct ending ending_of_image(const struct image *image) {
    const struct arena_header *header = &image->header;
    if (image->alive)
        return (struct ending){copy_text("still running"), false};
    if (header->ending == ARENA_SIGNALED)
        return (struct ending){killed_by(header->end_code), false};
    if (header->ending == ARENA_RUNNING && image->out_of_sight)
        return (struct ending){
            format_text("killed, or still running %s",
                        is_this_host(header->host) ? "in another container" : "on another host"),
            false};
    if (header->ending == ARENA_RUNNING)
        return (struct ending){copy_text("killed without notice"), false};
    if (header->flags & ARENA_ATTACHED)
        return (struct ending){copy_text("went on after the recording"), true};
    if (header->flags & ARENA_CUT_OFF)
        return (struct ending){format_text("ended by _exit(%d) inside a timer", header->end_code),
                               false};
    if (header->ending == ARENA_EXITED && header->end_code != ARENA_UNSET)
        return (struct ending){format_text("exit status %d", header->end_code), true};
    return (struct ending){copy_text("ended with an unknown status"), true};
}

// The last image of the process that the launcher started, or else of the first process.
static const struct image *main_image(const struct inventory *inventory) {
    const struct launch_record *launch = &inventory->launch;
    uint32_t found = NO_ID;
    for (uint32_t i = 0; i < inventory->images.count; i++) {
        const struct image *image = &inventory->images.items[i];
        if (found != NO_ID ? image->previous == found
                           : !launch->program_pid || inventory_was_launched(inventory, image))
            found = i;
    }
    return found == NO_ID ? NULL : &inventory->images.items[found];
}

// The launcher saw an exit that the arena does not hold.
static bool lacks_last_snapshot(const struct inventory *inventory, const struct image *program) {
    return program && inventory_was_launched(inventory, program) &&
           WIFEXITED((int)inventory->launch.wait_status) &&
           (program->header.flags & ARENA_SNAPSHOT) &&
           (program->header.ending == ARENA_RUNNING || (program->header.flags & ARENA_STALE));
}

static void describe_main_ending(struct profile *profile, const struct launch_record *launch,
                                 const struct image *program, bool explained) {
    struct ending ending =
        program && (!launch->program_pid || (program->header.flags & ARENA_CUT_OFF))
            ? ending_of_image(program)
            : ending_of_status((int)launch->wait_status);
    profile_set_fact(profile, FACT_ENDING, ending.words);
    if (!ending.normal && !explained) {
        profile->complete = false;
        profile_warn(profile, "The program was %s, so the profile covers the run up to that point.",
                     ending.words);
    }
    free(ending.words);
}

void describe_launch_ending(struct profile *profile, const struct launch_record *launch) {
    describe_main_ending(profile, launch, NULL, false);
}

// What went wrong with a rank's program, to follow the rank's name; or NULL. The caller frees it.
static char *fate_of(const struct image *image) {
    const struct arena_header *header = &image->header;
    if (header->flags & ARENA_ABORTED)
        return format_text("called MPI_Abort with code %d", header->abort_code);
    struct ending ending = ending_of_image(image);
    if (!ending.normal)
        return ending.words;
    free(ending.words);
    return header->mpi_began_ns && !header->mpi_ending_ns ? copy_text("never reached MPI_Finalize")
                                                          : NULL;
}

// Open MPI's daemon ends the spawned ranks that are still there when their parent has finished.
static bool was_left_over(const struct launch_record *launch, const struct image *image) {
    return (image->header.flags & ARENA_SPAWNED) && image->header.ending == ARENA_SIGNALED &&
           image->header.end_code == SIGTERM && launch->program_pid && launch->wait_status == 0;
}

// Returns whether any rank was cut short.
static bool warn_of_ranks(struct profile *profile, const struct launch_record *launch,
                          const struct membership *membership) {
    AUTO(dictionary_free) struct dictionary fates = {0};
    struct rank_list ranks[MAX_FATES + 1] = {0};
    for (size_t i = 0; i < membership->members.count; i++) {
        const struct member *member = &membership->members.items[i];
        bool judged = member->leads && member->image->last && !was_left_over(launch, member->image);
        char *fate = judged ? fate_of(member->image) : NULL;
        if (!fate)
            continue;
        uint32_t id = dictionary_intern(&fates, fate, strlen(fate));
        rank_list_add(&ranks[id < MAX_FATES ? id : MAX_FATES], member->rank, member->rank);
        free(fate);
    }
    AUTO(buffer_free) struct buffer list = {0};
    for (uint32_t i = 0; i <= MAX_FATES && ranks[i].count; i++) {
        buffer_add_text(&list, i ? "; " : "");
        rank_list_write(&ranks[i], &list);
        buffer_printf(&list, " %s", i < MAX_FATES ? dictionary_text(&fates, i) : "cut short too");
    }
    bool any = list.size > 0;
    if (any)
        profile_warn(profile,
                     "The job did not finish (%s), so the profile covers it up to that point.",
                     buffer_text(&list));
    profile->complete &= !any;
    return any;
}

// The program whose ending stands for the job's: one that aborted, or else the first that failed.
static const struct image *job_program(const struct membership *membership) {
    const struct image *found = NULL;
    int worst = -1;
    for (size_t i = 0; i < membership->members.count; i++) {
        const struct member *member = &membership->members.items[i];
        const struct arena_header *header = &member->image->header;
        int gravity = header->flags & ARENA_ABORTED
                          ? 2
                          : header->ending != ARENA_EXITED || header->end_code != 0;
        if (member->leads && member->image->last && gravity > worst) {
            found = member->image;
            worst = gravity;
        }
    }
    return found ? found : membership->members.items[0].image;
}

// As `yes` in `yes | head`, which has done all that was wanted of it.
static bool lost_its_reader(const struct image *image) {
    return image->header.ending == ARENA_SIGNALED && image->header.end_code == SIGPIPE;
}

// Those of one kind of fate.
struct children {
    size_t count;
    char *first; // owned: "PID was ..."
};

struct child_fates {
    struct children alive, cut_short;
    struct children unsaved; // the run ended them, with time that was in memory alone
};

static void add_child(struct children *children, const struct image *image, const char *words) {
    if (!children->count++)
        children->first = format_text("%d was %s", image->header.pid, words);
}

static void add_dismissed_child(struct children *children, const struct image *image,
                                const struct dismissal *dismissal) {
    AUTO_FREE char *cause = killed_by(dismissal->sent.signal);
    AUTO_FREE char *words = format_text("%s from process %d", cause, dismissal->sender);
    add_child(children, image, words);
}

static void note_child(struct child_fates *fates, const struct dismissals *dismissals,
                       const struct image *image) {
    struct ending ending = ending_of_image(image);
    if (!ending.normal && !lost_its_reader(image)) {
        const struct dismissal *dismissal = dismissal_of(dismissals, image);
        if (!dismissal)
            add_child(image->alive ? &fates->alive : &fates->cut_short, image, ending.words);
        else if (dismissal->cuts_short)
            add_dismissed_child(&fates->cut_short, image, dismissal);
        else if (dismissal_lost_time(dismissals, dismissal, image))
            add_dismissed_child(&fates->unsaved, image, dismissal);
    }
    free(ending.words);
}

// Names the first, counts the rest, and frees them.
static void warn_of_fate(struct profile *profile, struct children children, const char *extent) {
    if (children.count == 1)
        profile_warn(profile, "Child process %s; its time counts up to %s.", children.first,
                     extent);
    else if (children.count)
        profile_warn(profile,
                     "Child process %s, and %zu more had not finished either; their time "
                     "counts up to %s.",
                     children.first, children.count - 1, extent);
    profile->complete &= !children.count;
    free(children.first);
}

static void warn_of_children(struct profile *profile, const struct membership *membership,
                             const struct dismissals *dismissals, const struct image *program) {
    struct child_fates fates = {0};
    for (size_t i = 0; i < membership->members.count; i++) {
        const struct image *image = membership->members.items[i].image;
        bool is_program =
            membership->is_job ? membership->members.items[i].leads : image == program;
        if (!is_program && image->last)
            note_child(&fates, dismissals, image);
    }
    warn_of_fate(profile, fates.alive, "that point");
    warn_of_fate(profile, fates.cut_short, "that point");
    warn_of_fate(profile, fates.unsaved, "the last snapshot");
}

static void warn_of_unsaved_ends(struct profile *profile, const struct inventory *inventory,
                                 const struct image *program) {
    size_t count = 0;
    for (size_t i = 0; i < inventory->images.count; i++)
        count += (inventory->images.items[i].header.flags & ARENA_STALE) != 0;
    if (lacks_last_snapshot(inventory, program))
        profile_warn(profile,
                     "The program could not save its last snapshot (a full disk, a limit on files, "
                     "or an exit behind libc's back), so the profile lacks the end of the run.");
    else if (count)
        profile_warn(
            profile,
            "At least %zu process%s could not save the last snapshot (a full disk, or a limit on "
            "files), so the profile lacks some of the run.",
            count, count == 1 ? "" : "es");
    else
        return;
    profile->complete = false;
}

static void warn_of_lost_execs(struct profile *profile, const struct dismissals *dismissals) {
    const struct inventory *inventory = dismissals->inventory;
    size_t count = 0;
    for (size_t i = 0; i < inventory->images.count; i++) {
        const struct image *image = &inventory->images.items[i];
        count += image->last && !image->alive && image->header.ending == ARENA_EXECED &&
                 !was_dismissed_while_loading(dismissals, image);
    }
    if (count)
        profile_warn(profile,
                     "The run started %zu program%s that left no record. The sampler cannot be "
                     "preloaded into static, setuid or 32-bit programs.",
                     count, plural((double)count));
}

void describe_endings(struct profile *profile, const struct inventory *inventory,
                      const struct membership *membership) {
    const struct image *program =
        membership->is_job ? job_program(membership) : main_image(inventory);
    bool explained = membership->is_job && warn_of_ranks(profile, &inventory->launch, membership);
    describe_main_ending(profile, &inventory->launch, program, explained);
    warn_of_unsaved_ends(profile, inventory, explained ? NULL : program);
    if (program && (program->header.flags & ARENA_LEFT_CHILDREN))
        profile_warn(profile, "The process started others, which record() does not follow. "
                              "`nestprof run` records them too.");
    struct dismissals dismissals = dismissals_read(inventory);
    warn_of_children(profile, membership, &dismissals, program);
    warn_of_lost_execs(profile, &dismissals);
    dismissals_free(&dismissals);
}
