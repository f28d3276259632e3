#include "launch/job/job.h"

#include "base/clock.h"
#include "base/notice.h"
#include "base/planted.h"
#include "base/text.h"
#include "launch/job/attendance.h"
#include "rundir/rundir.h"

#include <dirent.h>
#include <errno.h>
#include <sys/stat.h>

enum {
    FIRST_PAUSE_MS = 5,
    LONGEST_PAUSE_MS = 250,
    TURN_MS = 10000,        // after this, whoever holds the turn counts as killed
    ARRIVAL_MS = 2000,      // since rank 0 began; only ranks without MPI_Init can be this far apart
    ENDING_MS = 10000,      // since rank 0 ended
    FAILED_ENDING_MS = 300, // the others are stuck until the launcher hears of the failure
    CHORUS_MS = 1000,       // how far apart the ranks of one host hit the same error
    TOOL_ENDING_MS = 120000, // a tool may write or check for long after its program has ended
    TOOL_FAILED_ENDING_MS = 3000,
    MOST_TURNS = 3,
};

struct patience {
    int64_t deadline_ms;
    int pause_ms;
};

static int64_t now_ms(void) {
    return (int64_t)(clock_ns(CLOCK_MONOTONIC) / 1000000);
}

static struct patience patience_for(int64_t ms) {
    return (struct patience){now_ms() + ms, FIRST_PAUSE_MS};
}

static bool asked_to_end(void) {
    sigset_t pending;
    sigpending(&pending);
    return sigismember(&pending, SIGTERM) || sigismember(&pending, SIGINT);
}

// Pauses ever longer, to spare a shared filesystem. False when the time is up.
static bool keep_waiting(struct patience *patience) {
    if (now_ms() >= patience->deadline_ms || asked_to_end())
        return false;
    usleep((useconds_t)patience->pause_ms * 1000);
    if (patience->pause_ms * 2 <= LONGEST_PAUSE_MS)
        patience->pause_ms *= 2;
    return true;
}

bool job_has_peers(struct job_place *place, const char *output) {
    if (!job_find_place(environ, place) || place->size == 1)
        return false;
    char size[16];
    snprintf(size, sizeof size, "%d", place->size);
    place->key = job_hash(job_hash(place->key, size), output);
    return true;
}

// What the ranks are trying to agree on.
struct meeting {
    const struct job_place *place;
    char *folder; // of the output, with its slash; empty for the current directory
    struct destination *destination;
    struct launch_record *record;
};

static bool is_directory_name(const char *name) {
    const char *suffix = strrchr(name, '.');
    return suffix && !strcmp(suffix, ".d");
}

// The earliest run of this job that the rank has not been in, and its record. NULL if there is
// none.
static char *find_run(const struct meeting *meeting, struct launch_record *earliest) {
    DIR *listing = opendir(*meeting->folder ? meeting->folder : ".");
    if (!listing)
        return NULL;
    char *found = NULL;
    for (const struct dirent *entry; (entry = readdir(listing));) {
        if (!is_directory_name(entry->d_name))
            continue;
        char *directory = format_text("%s%s", meeting->folder, entry->d_name);
        struct launch_record record = {0};
        struct error ignored;
        if (attendance_awaits(directory, meeting->place) &&
            launch_record_read(&record, directory, &ignored) && record.run_id &&
            (!found || record.start_unix_ns < earliest->start_unix_ns)) {
            free(found);
            launch_record_free(earliest);
            found = directory;
            *earliest = record;
        } else {
            free(directory);
            launch_record_free(&record);
        }
    }
    closedir(listing);
    return found;
}

static bool join_existing(const struct meeting *meeting) {
    AUTO(launch_record_free) struct launch_record first = {0};
    AUTO_FREE char *directory = find_run(meeting, &first);
    bool joined = directory && attendance_sign(directory, meeting->place);
    if (joined) {
        meeting->destination->directory = copy_text(directory);
        meeting->destination->file = copy_bytes(directory, strlen(directory) - strlen(".d"));
        free(meeting->record->run_id);
        meeting->record->run_id = copy_text(first.run_id);
        meeting->record->start_unix_ns = first.start_unix_ns;
    }
    return joined;
}

static char *turn_path(const struct meeting *meeting, int number) {
    return format_text("%s.nestprof-turn%d", meeting->folder, number);
}

// A lock that needs no flock, for all jobs in the folder. Where nothing can be made, the claim
// fails.
static bool take_turn(const struct meeting *meeting, int number) {
    AUTO_FREE char *path = turn_path(meeting, number);
    return mkdir(path, ACCESSPERMS) == 0 || errno != EEXIST;
}

// Also clears the earlier turns, which killed processes left.
static void end_turn(const struct meeting *meeting, int number) {
    for (; number >= 0; number--) {
        AUTO_FREE char *path = turn_path(meeting, number);
        rmdir(path);
    }
}

// The number of the turn that the rank now holds, or -1 if it has joined a run meanwhile.
static int join_or_take_turn(const struct meeting *meeting) {
    for (int number = 0; number < MOST_TURNS; number++) {
        struct patience patience = patience_for(TURN_MS);
        do {
            if (join_existing(meeting))
                return -1;
            if (take_turn(meeting, number))
                return number;
        } while (keep_waiting(&patience));
    }
    return MOST_TURNS;
}

bool job_join(struct destination *destination, const struct job_place *place, const char *output,
              const char *program, struct launch_record *record, struct error *error) {
    *destination = (struct destination){0};
    if (output && !planted_check_folder(output, error))
        return false;
    size_t folder_size = output ? (size_t)(text_base_name(output) - output) : 0;
    struct meeting meeting = {place, copy_bytes(output ? output : "", folder_size), destination,
                              record};
    int turn = join_or_take_turn(&meeting);
    bool joined = turn < 0 || join_existing(&meeting);
    if (!joined && destination_claim(destination, output, program, record, true, error)) {
        attendance_open(destination->directory, place);
        attendance_sign(destination->directory, place);
        joined = true;
    }
    end_turn(&meeting, turn);
    free(meeting.folder);
    struct error ignored; // as in destination_claim
    if (joined && place->rank == 0)
        launch_record_write(record, destination->directory, &ignored);
    return joined;
}

// A rank signs the attendance list a moment before its program makes an arena.
static bool ranks_have_ended(const struct job_place *place, const char *directory) {
    struct rundir_ranks ranks = rundir_count_ranks(directory);
    return !ranks.running && ranks.size - ranks.missing >= attendance_count(directory, place);
}

static void await_arrivals(const struct job_place *place, const char *directory,
                           const struct child_outcome *outcome) {
    bool failed = outcome->status != 0;
    struct patience patience = patience_for(ARRIVAL_MS - (int64_t)(outcome->wall_ns / 1000000));
    while (!failed && attendance_count(directory, place) < (size_t)place->size)
        if (!keep_waiting(&patience))
            break;
}

bool job_await_ranks(const struct job_place *place, const char *directory,
                     const struct child_outcome *outcome) {
    await_arrivals(place, directory, outcome);
    struct patience patience = patience_for(outcome->status ? FAILED_ENDING_MS : ENDING_MS);
    while (!ranks_have_ended(place, directory))
        if (!keep_waiting(&patience))
            return false;
    return true;
}

bool job_await_tools(const struct job_place *place, const char *directory,
                     const struct child_outcome *outcome, size_t (*count_ended)(const char *)) {
    await_arrivals(place, directory, outcome);
    struct patience patience =
        patience_for(outcome->status ? TOOL_FAILED_ENDING_MS : TOOL_ENDING_MS);
    while (count_ended(directory) < attendance_count(directory, place))
        if (!keep_waiting(&patience))
            return false;
    return place->size == JOB_UNKNOWN || attendance_count(directory, place) >= (size_t)place->size;
}

void job_say_once(const struct job_place *place, const char *message) {
    const char *parent = getenv("TMPDIR");
    AUTO_FREE char *mark =
        format_text("%s/nestprof-said-%016" PRIx64, parent && *parent ? parent : "/tmp",
                    job_hash(place->key, message));
    bool first = mkdir(mark, S_IRWXU) == 0;
    if (first || errno != EEXIST)
        notice("%s", message);
    // Every rank stays: the first to leave may have the job killed before the message is out.
    usleep((first ? CHORUS_MS : 2 * CHORUS_MS) * 1000);
    if (first)
        rmdir(mark);
}
