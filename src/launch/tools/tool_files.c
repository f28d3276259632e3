#include "launch/tools/tool_files.h"

#include "base/planted.h"
#include "base/text.h"
#include "model/merge.h"
#include "pack/open.h"

#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define RANK_FOLDER "rank-"

char *tool_files_make_folder(const char *directory, int rank, struct error *error) {
    AUTO_FREE char *folder = format_text("%s/" RANK_FOLDER "%d", directory, rank);
    // The tools follow links, so nobody else may write where they do.
    bool made = mkdir(folder, ACCESSPERMS & ~(S_IWGRP | S_IWOTH)) == 0;
    if (!made && errno == EEXIST) {
        made = is_plain_directory(folder);
        errno = EEXIST;
    }
    char *absolute = made ? realpath(folder, NULL) : NULL;
    if (!absolute)
        error_set(error, "cannot make %s: %s", folder, strerror(errno));
    return absolute;
}

// The paths of the entries of one type, and so of no link, that start with `prefix`. Their numbers
// rise.
static struct words list_folder(const char *folder, const char *prefix, mode_t type) {
    struct words paths = {0};
    AUTO_FREE struct dirent **entries = NULL;
    int count = scandir(folder, &entries, NULL, versionsort);
    for (int i = 0; i < count; i++) {
        AUTO_FREE char *path = format_text("%s/%s", folder, entries[i]->d_name);
        struct stat status;
        if (text_starts_with(entries[i]->d_name, prefix) && lstat(path, &status) == 0 &&
            (status.st_mode & S_IFMT) == type)
            words_add(&paths, path);
        free(entries[i]);
    }
    return paths;
}

// A rank writes its record when its program has ended.
static bool read_ending(struct launch_record *record, const char *folder) {
    struct error ignored;
    return launch_record_read(record, folder, &ignored) && record->program_pid;
}

size_t tool_files_ended_ranks(const char *directory) {
    struct words folders = list_folder(directory, RANK_FOLDER, S_IFDIR);
    size_t ended = 0;
    for (size_t i = 0; i < folders.list.count; i++) {
        AUTO(launch_record_free) struct launch_record record;
        ended += read_ending(&record, folders.list.items[i]);
    }
    words_free(&folders);
    return ended;
}

struct harvesting {
    enum tool tool;
    char *stem;    // of the kept files
    bool replaces; // an earlier profile, and so its tool's files too
    struct tool_harvest result;
    struct words problems;
    struct error *error;
};

// A process that only started another leaves an empty file.
static struct words files_with_content(const char *folder, const char *prefix) {
    struct words all = list_folder(folder, prefix, S_IFREG), filled = {0};
    for (size_t i = 0; i < all.list.count; i++) {
        struct stat status;
        if (stat(all.list.items[i], &status) == 0 && status.st_size == 0)
            unlink(all.list.items[i]);
        else
            words_add(&filled, all.list.items[i]);
    }
    words_free(&all);
    return filled;
}

// The caller frees it.
static char *free_name(const struct harvesting *harvesting, const char *stem, const char *suffix) {
    char *name = format_text("%s.%s", stem, suffix);
    for (unsigned number = 1; !harvesting->replaces && access(name, F_OK) == 0; number++) {
        free(name);
        name = format_text("%s.new%u.%s", stem, number, suffix);
    }
    return name;
}

// Several files are numbered. One that cannot be moved keeps its name.
static void keep_files(struct harvesting *harvesting, const char *folder, const char *prefix,
                       const char *stem, const char *suffix) {
    struct words files = files_with_content(folder, prefix);
    for (size_t i = 0; i < files.list.count; i++) {
        AUTO_FREE char *part =
            files.list.count == 1 ? copy_text(stem) : format_text("%s.part%zu", stem, i + 1);
        AUTO_FREE char *name = free_name(harvesting, part, suffix);
        bool moved = rename(files.list.items[i], name) == 0;
        words_add(&harvesting->result.kept, moved ? name : files.list.items[i]);
    }
    words_free(&files);
}

static void note_problem(struct harvesting *harvesting) {
    VECTOR_PUSH(harvesting->problems.list,
                format_text("A file of %s is left out (%s).", tool_names[harvesting->tool],
                            harvesting->error->message));
}

// Takes `part`. A failure frees the sum.
static bool add_profile(struct profile **sum, struct profile *part, bool as_rank,
                        struct error *error) {
    if (!*sum)
        *sum = profile_new("");
    bool added = profile_merge(*sum, part, as_rank, error);
    profile_free(part);
    if (!added) {
        profile_free(*sum);
        *sum = NULL;
    }
    return added;
}

// Adds up the kept files from `first` on. NULL if none can be read.
static struct profile *read_processes(struct harvesting *harvesting, size_t first) {
    const struct words *kept = &harvesting->result.kept;
    struct profile *sum = NULL;
    for (size_t i = first; i < kept->list.count; i++) {
        const char *path = kept->list.items[i];
        struct profile *part =
            profiles_open(&path, 1, &(struct read_options){0}, harvesting->error);
        if (!part || !add_profile(&sum, part, false, harvesting->error))
            note_problem(harvesting);
    }
    return sum;
}

static void describe_rank(struct profile *profile, enum tool tool, uint32_t number,
                          const struct launch_record *record) {
    struct rank *rank = &profile->ranks.items[profile->ranks.count - 1];
    rank->number = number;
    rank->host = profile_text(profile, record->host);
    if (tool != TOOL_PERF) // which can take a second to start and end
        rank->wall = (double)record->wall_ns * 1e-9;
    // With the other tools, these would be largely the tool's own.
    if (tool == TOOL_GPERFTOOLS) {
        rank->cpu = (double)record->cpu_ns * 1e-9;
        rank->peak_memory = (double)record->peak_memory;
    }
}

// False if the rank could not be added, which loses the earlier ones too.
static bool harvest_rank(struct harvesting *harvesting, const char *folder,
                         const struct launch_record *record, bool alone) {
    uint32_t number = (uint32_t)strtoul(text_base_name(folder) + strlen(RANK_FOLDER), NULL, 10);
    AUTO_FREE char *stem = alone && number == 0
                               ? copy_text(harvesting->stem)
                               : format_text("%s.rank%u", harvesting->stem, number);
    size_t first = harvesting->result.kept.list.count;
    keep_files(harvesting, folder, TOOL_DATA, stem, tool_suffix(harvesting->tool));
    struct profile *part = read_processes(harvesting, first);
    keep_files(harvesting, folder, TOOL_LOG, stem, "callgrind.log");
    AUTO_FREE char *record_path = format_text("%s/" LAUNCH_RECORD_NAME, folder);
    unlink(record_path);
    rmdir(folder);
    if (!part)
        return true;
    if (!add_profile(&harvesting->result.profile, part, true, harvesting->error))
        return false;
    describe_rank(harvesting->result.profile, harvesting->tool, number, record);
    if (WIFSIGNALED((int)record->wait_status))
        harvesting->result.profile->complete = false;
    return true;
}

// From the directory, which for an output such as /dev/null is not beside the file.
static char *stem_of(const char *directory) {
    char *stem = copy_text(directory);
    static const char *const suffixes[] = {".d", ".nprof"};
    for (size_t i = 0; i < COUNT_OF(suffixes); i++) {
        char *dot = strrchr(stem, '.');
        if (dot && !strcmp(dot, suffixes[i]))
            *dot = '\0';
    }
    return stem;
}

static void warn_of_gaps(const struct harvesting *harvesting, size_t ranks) {
    struct profile *profile = harvesting->result.profile;
    for (size_t i = 0; i < harvesting->problems.list.count; i++) {
        profile->complete = false;
        profile_warn(profile, "%s", harvesting->problems.list.items[i]);
    }
    if (profile->ranks.count < ranks) {
        profile->complete = false;
        profile_warn(profile, "The profile has %zu of the job's %zu ranks.", profile->ranks.count,
                     ranks);
    }
}

struct tool_harvest tool_files_harvest(enum tool tool, const struct destination *destination,
                                       struct error *error) {
    struct harvesting harvesting = {.tool = tool,
                                    .stem = stem_of(destination->directory),
                                    .replaces = access(destination->file, F_OK) == 0,
                                    .error = error};
    error_set(error, "%s wrote no data", tool_names[tool]);
    struct words folders = list_folder(destination->directory, RANK_FOLDER, S_IFDIR);
    size_t ranks = folders.list.count;
    bool sound = true;
    for (size_t i = 0; sound && i < folders.list.count; i++) {
        AUTO(launch_record_free) struct launch_record record;
        if (read_ending(&record, folders.list.items[i]))
            sound =
                harvest_rank(&harvesting, folders.list.items[i], &record, folders.list.count == 1);
        else
            harvesting.result.unfinished = true;
        ranks = record.job_size > ranks ? record.job_size : ranks;
    }
    if (harvesting.result.profile)
        warn_of_gaps(&harvesting, ranks);
    words_free(&folders);
    words_free(&harvesting.problems);
    free(harvesting.stem);
    return harvesting.result;
}
