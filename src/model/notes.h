// What a reader saw of a run besides its values: facts without threshold or advice, which
// analysis/diagnose judges whenever a profile is shown. Files hold these numbers, so only append.
#ifndef NESTPROF_MODEL_NOTES_H
#define NESTPROF_MODEL_NOTES_H

#include <stdint.h>

enum note_topic {
    NOTE_SENTENCE,       // `subject` says what could not be read or recorded
    NOTE_SAMPLING,       // `detail` has enum sampling_flag
    NOTE_UNRECORDED_CPU, // of the run's own processes
    NOTE_OUTSIDE_CPU,    // of processes outside a job's ranks
    NOTE_SHARED_CORES,   // on the host `subject`; `detail` has enum sampling_flag
    NOTE_ABSENT_RANKS,   // `detail` is an enum absence
    NOTE_SPAWNED_RANKS,  // `subject` lists them
    NOTE_STATIC_MPI,
    NOTE_TIMER_MISUSE, // of the timer `subject`, if any; `detail` is an enum misuse
    NOTE_JOB_MEMORY,   // this and the next are read through job_memory.h
    NOTE_HOST_MEMORY,
    // `detail` is 1 if a rank counted the event `subject`, else 0. A metric that has such notes is
    // known on the ranks with a 1 alone.
    NOTE_EVENT,
};

#define NOTE_FIGURES 20

struct note {
    enum note_topic topic;
    uint32_t detail;
    uint32_t subject, other;      // text_id
    double figures[NOTE_FIGURES]; // by the topic's enum below
};

enum sampling_flag {
    SAMPLED_BY_TICK = 1,
    SAMPLED_BY_PERF = 2,
    SAMPLED_BY_WALL = 4,
    SAMPLING_PAUSED = 8,
    SAMPLING_CUT_OFF = 16, // which a sentence explains
};

enum sampling_figure {
    SAMPLING_RATE, // asked for
    SAMPLING_SAMPLES,
    SAMPLING_TICKED_NS, // that the samples stand for
    SAMPLING_ALL_NS,    // in any row, losses included
    SAMPLING_BROKEN_NS,
    SAMPLING_TRUNCATED_NS,
    SAMPLING_UNSAMPLED_NS,
    SAMPLING_SYSTEM_NS,
    SAMPLING_UNSEEN_THREADS_NS,
    SAMPLING_RECORDED_CPU_NS,
    SAMPLING_RANKS,
    SAMPLING_RANKS_CPU_NS, // this and the next are sums over ranks
    SAMPLING_RANKS_WALL_NS,
    SAMPLING_THREADS_MISSED,
    SAMPLING_THREADS_SHARING, // one record
    SAMPLING_MOST_THREADS,
    SAMPLING_MOST_FRAMES,
    SAMPLING_UNWATCHED_NS, // see struct sample_totals
};

// A fact of a run whose user chose that its waits be not watched.
#define FACT_WAITS "waits"
// The start that `run --delay` left out of all but the timers, in words.
#define FACT_DELAY "delay"

enum event_figure {
    EVENT_RANK, // its number
};

enum cpu_figure {
    CPU_LEFT_OUT, // seconds
    CPU_IN_ALL,
};

enum cores_figure {
    CORES_RANKS,
    CORES_SHARED,
    CORES_FULL_HOSTS, // 0 if ranks are only bound to too few of a host's cores
};

enum absence {
    ABSENT_SOME,    // `subject` lists them
    ABSENT_QUEUED,  // the program was sbatch
    ABSENT_ALL,     // though a launcher ran
    ABSENT_SPAWNED, // by the call `subject`
};

enum absence_figure {
    RANKS_PRESENT,
    RANKS_EXPECTED,
};

enum misuse {
    MISUSE_NOT_OPEN,
    MISUSE_CUT_SHORT, // by the end of the timer `other`, or else of an MPI call
    MISUSE_LEFT_OPEN,
    MISUSE_BAD_AMOUNT,
    MISUSE_NO_NAME,
    MISUSE_BAD_HANDLE,
    MISUSE_NO_STAGE,
    MISUSE_NO_ROOM,
};

#endif
