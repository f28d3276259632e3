// Fuzz targets, run by libFuzzer (libfuzzer.c) or on stored inputs (replay.c). A target aborts when
// it finds a fault.
#ifndef NESTPROF_FUZZ_H
#define NESTPROF_FUZZ_H

#include "model/profile.h"

struct bytes {
    const uint8_t *data;
    size_t size;
};

struct target {
    const char *name;
    void (*run)(const struct target *target, struct bytes input);
    const struct reader *reader; // NULL for any that recognises the input
    bool is_image;               // holds offsets, which most changes of size would spoil
};

extern const struct target targets[]; // ends with a NULL name

const struct target *target_named(const char *name); // or NULL

// Runs in the sandbox, and aborts after CPU_SECONDS_PER_INPUT.
void target_run(const struct target *target, struct bytes input);

// One input holds several files or sections, with this between them.
#define PART_MARK "\n--8<--\n"

// Takes the next part off `rest`. False when there is none.
bool next_part(struct bytes *rest, struct bytes *part);

// While the sandbox is closed, no program starts and only its own folder exists.
void sandbox_close(void);
void sandbox_open(void); // also empties the folder
const char *sandbox_folder(void);
char *sandbox_write(const char *name, struct bytes contents); // the caller frees the path

// Puts a valid profile through a few analyses and views, chosen by the input; or through them all.
void exercise(const struct profile *profile, struct bytes input);
extern bool exercise_everything;

void fuzz_reader(const struct target *target, struct bytes input);
void fuzz_simpleprofiler(const struct target *target, struct bytes input);
void fuzz_input_layer(const struct target *target, struct bytes input);
void fuzz_nprof_container(const struct target *target, struct bytes input);
void fuzz_nprof_sections(const struct target *target, struct bytes input);
void fuzz_run_directory(const struct target *target, struct bytes input);
void fuzz_where(const struct target *target, struct bytes input);
void fuzz_names(const struct target *target, struct bytes input);
void fuzz_eh_frame(const struct target *target, struct bytes input);
void fuzz_announcements(const struct target *target, struct bytes input);
void fuzz_jit_object(const struct target *target, struct bytes input);

#endif
