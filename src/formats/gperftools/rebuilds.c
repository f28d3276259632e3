#include "formats/gperftools/rebuilds.h"

#include "symbols/machine_code.h"

#include <inttypes.h>
#include <sys/stat.h>

struct evidence {
    bool examined;
    struct machine_code *code; // NULL if it cannot be read
    bool is_newer;             // than the profile
    bool is_suspect;           // newer, or a program that is not the recorded file
    bool has_fitting_call;
    const char *misfit; // the first contradiction, or NULL
    uint64_t misfit_offset;
};

struct inquiry {
    struct memory_map *map;
    struct evidence *files;
};

// One address of a stack.
struct step {
    uint64_t address, offset;
    struct evidence *file; // NULL outside all code
    enum code_site site;   // SITE_OTHER if the file cannot be read
};

static struct evidence *examine(struct inquiry *inquiry, uint32_t index) {
    struct evidence *file = &inquiry->files[index];
    if (file->examined)
        return file;
    file->examined = true;
    const char *path = mapped_file_path(inquiry->map, index);
    const char *source = input_path(inquiry->map->input);
    const struct mapped_file *mapped = &inquiry->map->files.items[index];
    struct stat binary, profile;
    if (path[0] == '[' || stat(path, &binary) != 0)
        return file;
    file->code = machine_code_open(path);
    file->is_newer = source && !stat(source, &profile) &&
                     (binary.st_mtim.tv_sec != profile.st_mtim.tv_sec
                          ? binary.st_mtim.tv_sec > profile.st_mtim.tv_sec
                          : binary.st_mtim.tv_nsec > profile.st_mtim.tv_nsec);
    file->is_suspect = file->is_newer || (mapped->is_program && binary.st_ino != mapped->inode);
    return file;
}

static struct step step_at(struct inquiry *inquiry, uint64_t address) {
    struct step step = {.address = address, .site = SITE_OTHER};
    const struct mapping *mapping = mapping_at(inquiry->map, address);
    if (!mapping)
        return step;
    step.offset = address - mapping->start + mapping->offset;
    step.file = examine(inquiry, mapping->file);
    if (step.file->code)
        step.site = machine_code_site(step.file->code, step.offset);
    return step;
}

static void contradict(struct step step, const char *reason) {
    if (step.file->misfit)
        return;
    step.file->misfit = reason;
    step.file->misfit_offset = step.offset;
}

static void judge_return(struct step step, struct step inner, bool inner_is_leaf) {
    struct evidence *file = step.file;
    // Some unwinders repeat the leaf, and a signal interrupts its caller anywhere. A frame that
    // follows no call, in a file that may itself be wrong, could be the signal's.
    if (step.address == inner.address || inner.site == SITE_SIGNAL_RETURN ||
        (!inner_is_leaf && inner.file != file && inner.site != SITE_AFTER_CALL))
        return;
    if (step.site == SITE_AFTER_CALL) {
        // Code written by hand can defeat this test, so it needs a reason for doubt.
        if (file->is_suspect && inner.file == file &&
            !machine_code_may_lead(file->code, step.offset, inner.offset))
            contradict(inner, "lies outside the function that its caller calls");
    } else if (step.site != SITE_SIGNAL_RETURN &&
               !machine_code_starts_function(file->code, step.offset)) { // as makecontext leaves
        contradict(step, "is a return address, but follows no call");
    }
}

static void judge_stack(struct inquiry *inquiry, const struct records *records,
                        struct record record) {
    struct step inner = {0}, step = {0};
    for (size_t level = 0; level < record.depth; level++) {
        struct step outer = step_at(inquiry, record_address(records, record, level));
        if (!level && outer.site == SITE_NO_CODE)
            contradict(outer, "was sampled, but holds no code");
        // A walk that has gone astray yields any word, and then ends or leaves the code.
        if (level && !outer.file)
            return;
        if (level && outer.site == SITE_AFTER_CALL)
            outer.file->has_fitting_call = true;
        if (level >= 2 && step.file->code)
            judge_return(step, inner, level == 2);
        inner = step;
        step = outer;
    }
}

static void give_verdict(struct mapped_file *mapped, const struct evidence *file,
                         struct profile *profile) {
    mapped->is_rebuilt = file->misfit;
    if (file->misfit)
        profile_warn(profile,
                     "%s was rebuilt or replaced after the run: offset 0x%" PRIx64 " %s. Its "
                     "functions are shown as addresses; %s the file that ran.",
                     mapped->path, file->misfit_offset, file->misfit,
                     mapped->is_program ? "--binary can name" : "--search-path can find");
    else if (file->is_newer && !file->has_fitting_call)
        profile_warn(profile,
                     "%s is newer than the profile, whose stacks cannot show whether it was "
                     "rebuilt. If it was, its names are wrong.",
                     mapped->path);
}

void find_rebuilds(struct memory_map *map, const struct records *records, struct profile *profile) {
    struct inquiry inquiry = {map, allocate(map->files.count, sizeof *inquiry.files)};
    for (size_t offset = records->first; offset < records->end;) {
        struct record record = record_at(records, offset);
        judge_stack(&inquiry, records, record);
        offset = record.next;
    }
    for (size_t i = 0; i < map->files.count; i++) {
        give_verdict(&map->files.items[i], &inquiry.files[i], profile);
        machine_code_close(inquiry.files[i].code);
    }
    free(inquiry.files);
}
