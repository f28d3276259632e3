#include "formats/rundir/run_facts.h"

#include "base/quantity.h"
#include "base/text.h"
#include "formats/rundir/liveness.h"

#include <math.h>
#include <pwd.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>

// Starting and ending a process takes CPU time that no arena sees.
#define NOTABLE_UNRECORDED_SHARE 0.1
#define NOTABLE_UNRECORDED_NS 1e8

void describe_command(struct profile *profile, const struct arena_command *command) {
    char *text = copy_bytes(command->text, command->text_size);
    struct buffer line = {0};
    for (size_t at = strlen(text) + 1; at < command->text_size; at += strlen(text + at) + 1) {
        char *word = text_shell_word(text + at);
        buffer_printf(&line, "%s%s", line.size ? " " : "", word);
        free(word);
    }
    profile_set_fact(profile, FACT_PROGRAM, text_base_name(text));
    profile_set_fact(profile, FACT_COMMAND, buffer_text(&line));
    buffer_free(&line);
    free(text);
}

static void describe_date(struct profile *profile, uint64_t unix_ns) {
    time_t seconds = (time_t)(unix_ns / 1000000000);
    struct tm parts;
    char date[32];
    if (gmtime_r(&seconds, &parts) && strftime(date, sizeof date, "%FT%TZ", &parts))
        profile_set_fact(profile, FACT_DATE, date);
}

static void describe_setting(struct profile *profile, const struct arena_header *header) {
    const struct passwd *user = is_this_host(header->host) ? getpwuid(header->user_id) : NULL;
    char *number = format_text("%u", header->user_id);
    profile_set_fact(profile, FACT_USER, user ? user->pw_name : number);
    profile_set_fact(profile, FACT_ARCHITECTURE, header->machine);
    profile_set_fact(profile, FACT_VERSION, header->tool_version);
    free(number);
}

// Since the run began.
static double last_seen_ns(const struct image *image, uint64_t run_start_unix_ns) {
    const struct arena_header *header = &image->header;
    uint64_t seen = header->end_ns ? header->end_ns : header->heartbeat_ns;
    return (double)((int64_t)header->start_unix_ns - (int64_t)run_start_unix_ns) +
           (seen > header->start_ns ? (double)(seen - header->start_ns) : 0);
}

double unseen_ns(const struct inventory *inventory, const struct image *image) {
    const struct arena_header *header = &image->header;
    if (header->ending != ARENA_RUNNING || !image->last)
        return 0;
    double run_start = (double)inventory_start_unix_ns(inventory);
    double end = last_seen_ns(image, inventory_start_unix_ns(inventory));
    // A snapshot's timers may have ended since, so only a live arena is carried forward.
    if (!(header->flags & ARENA_SNAPSHOT) && (uint64_t)header->pid == inventory->launch.program_pid)
        end = fmax(end, (double)inventory->launch.wall_ns);
    double noted = (double)header->start_unix_ns - run_start +
                   (double)(header->latest_tick_ns - header->start_ns);
    return fmax(end - noted, 0);
}

static void describe_usage(struct profile *profile, struct rank *rank,
                           const struct inventory *inventory) {
    const struct launch_record *launch = &inventory->launch;
    double wall_ns = (double)launch->wall_ns, peak = (double)launch->peak_memory;
    double recorded_ns = 0, processes = 0;
    for (size_t i = 0; i < inventory->images.count; i++) {
        const struct image *image = &inventory->images.items[i];
        wall_ns = fmax(wall_ns, last_seen_ns(image, inventory_start_unix_ns(inventory)));
        peak = fmax(peak, (double)image->header.peak_rss);
        recorded_ns += (double)image->header.cpu_ns;
        processes += image->last;
    }
    // The launcher's figure lacks processes that outlived it; the arenas' lacks unrecorded ones.
    double cpu_ns = fmax((double)launch->cpu_ns, recorded_ns), unrecorded_ns = cpu_ns - recorded_ns;
    rank->wall = wall_ns > 0 ? wall_ns * 1e-9 : NAN;
    rank->cpu = cpu_ns > 0 ? cpu_ns * 1e-9 : NAN;
    rank->peak_memory = peak > 0 ? peak : NAN;
    profile_set_counter(profile, COUNTER_PROCESSES, "count", processes);
    if (unrecorded_ns > NOTABLE_UNRECORDED_NS && unrecorded_ns > NOTABLE_UNRECORDED_SHARE * cpu_ns)
        profile_warn(profile,
                     "%s of the run's %s of CPU time is in no row: it went to starting and ending "
                     "processes, or to programs that were not recorded, such as static ones.",
                     in_seconds(unrecorded_ns * 1e-9).text, in_seconds(rank->cpu).text);
}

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
    if (header->ending == ARENA_RUNNING)
        return (struct ending){copy_text(is_this_host(header->host)
                                             ? "killed without notice"
                                             : "killed, or still running on another host"),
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
        if (found != NO_ID
                ? image->previous == found
                : !launch->program_pid || (uint64_t)image->header.pid == launch->program_pid)
            found = i;
    }
    return found == NO_ID ? NULL : &inventory->images.items[found];
}

static void describe_main_ending(struct profile *profile, const struct launch_record *launch,
                                 const struct image *program) {
    struct ending ending = program && !launch->program_pid
                               ? ending_of_image(program)
                               : ending_of_status((int)launch->wait_status);
    profile_set_fact(profile, FACT_ENDING, ending.words);
    if (!ending.normal) {
        profile->complete = false;
        profile_warn(profile, "The program was %s, so the profile covers the run up to that point.",
                     ending.words);
    }
    free(ending.words);
}

// Names the first, and counts the rest.
static void warn_of_children(struct profile *profile, const struct inventory *inventory,
                             const struct image *program, bool alive) {
    char *first = NULL;
    size_t count = 0;
    for (size_t i = 0; i < inventory->images.count; i++) {
        const struct image *image = &inventory->images.items[i];
        if (image == program || !image->last || image->alive != alive)
            continue;
        struct ending ending = ending_of_image(image);
        if (!ending.normal && !count++)
            first = format_text("%d was %s", image->header.pid, ending.words);
        free(ending.words);
    }
    if (count == 1)
        profile_warn(profile, "Child process %s; its time counts up to that point.", first);
    else if (count)
        profile_warn(profile,
                     "Child process %s, and %zu more had not finished either; their time "
                     "counts up to that point.",
                     first, count - 1);
    profile->complete &= !count;
    free(first);
}

static void warn_of_lost_execs(struct profile *profile, const struct inventory *inventory) {
    size_t count = 0;
    for (size_t i = 0; i < inventory->images.count; i++) {
        const struct image *image = &inventory->images.items[i];
        count += image->last && !image->alive && image->header.ending == ARENA_EXECED;
    }
    if (count)
        profile_warn(profile,
                     "The run started %zu program%s that left no record. The sampler cannot be "
                     "preloaded into static, setuid or 32-bit programs.",
                     count, plural((double)count));
}

void describe_run(struct profile *profile, uint32_t rank, const struct inventory *inventory) {
    const struct launch_record *launch = &inventory->launch;
    if (!launch->run_id)
        describe_setting(profile, &inventory->images.items[0].header);
    for (size_t i = 0; i < launch->facts.count; i++)
        profile_set_fact(profile, launch->facts.items[i].key, launch->facts.items[i].value);
    describe_date(profile, inventory_start_unix_ns(inventory));
    profile->ranks.items[rank].host = profile_text(profile, inventory->images.items[0].header.host);
    const struct image *program = main_image(inventory);
    describe_main_ending(profile, launch, program);
    warn_of_children(profile, inventory, program, true);
    warn_of_children(profile, inventory, program, false);
    warn_of_lost_execs(profile, inventory);
    describe_usage(profile, &profile->ranks.items[rank], inventory);
}
