// The arena: what one process image writes while it runs. Fork and exec each start a new one.
//
// A file is a header, then records back to back from header.size up to header.used. Numbers are
// little-endian, times are nanoseconds. A record is referred to by its offset in the file, and
// refers only to records before it, so one forward pass reads everything.
//
// Records are only appended. Each is complete before a release store moves header.used past it;
// afterwards only the fields marked "live" change, each by one aligned store. To read a running
// process, read the header first, then the bytes up to its `used`; the file may be longer.
// A file that is shorter than a header, or whose magic is still zero, holds nothing yet.
//
// Readers skip records of unknown kind, and the tail of a header or record that is longer than
// they know. ARENA_VERSION changes only when that is not enough.
#ifndef NESTPROF_LAYOUT_ARENA_H
#define NESTPROF_LAYOUT_ARENA_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define ARENA_MAGIC UINT64_C(0x414e45524150504e) // "NPPARENA"

enum {
    ARENA_VERSION = 2,          // 1 describes no sources
    ARENA_ALIGNMENT = 8,        // of every record's offset and size
    ARENA_MAX_SIZE = 256 << 20, // bytes
    ARENA_MAX_DEPTH = 2048,     // frames in a stack; the innermost are kept
    ARENA_MAX_THREADS = 1024,   // threads with a record of their own; later ones share one
    ARENA_MAX_SOURCES = 16,
    ARENA_MAX_METRICS = 8, // of one source
    ARENA_UNSET = -1,      // for the signed fields
};

typedef uint32_t arena_ref; // a record's offset; 0 is none

enum arena_clock {
    ARENA_CLOCK_NONE, // not sampled
    ARENA_CLOCK_CPU,  // per-thread CPU timers: user and system time, at most at the kernel's tick
    ARENA_CLOCK_PERF, // perf_event task clock: weights are CPU time, stacks cover user time only
    ARENA_CLOCK_WALL, // monotonic timers: weights are elapsed time, per thread
};

enum arena_ending {
    ARENA_RUNNING,  // still running, or killed without notice
    ARENA_EXITED,   // end_code is the exit status, or ARENA_UNSET
    ARENA_EXECED,   // replaced by another image, with the same host, namespace and pid
    ARENA_SIGNALED, // end_code is the signal
};

enum arena_flag {
    ARENA_FORKED = 1 << 0,      // began as a fork of its parent, not by exec
    ARENA_SNAPSHOT = 1 << 1,    // the file is a periodic copy of memory, as old as its heartbeat
    ARENA_PAUSED = 1 << 2,      // sampling was paused for some of the time, which has no weight
    ARENA_FULL = 1 << 3,        // reached ARENA_MAX_SIZE
    ARENA_NO_SPACE = 1 << 4,    // could not grow: a full disk, or a limit on files or memory
    ARENA_LAUNCHER = 1 << 5,    // an MPI launcher or daemon: never sampled, and never a rank
    ARENA_ABORTED = 1 << 6,     // called MPI_Abort
    ARENA_CUT_OFF = 1 << 7,     // called _exit with a timer of its own open
    ARENA_DISMISSES = 1 << 8,   // holds an ARENA_DISMISSAL
    ARENA_STALE = 1 << 9,       // a later snapshot failed: only the ending is as new as that
    ARENA_SPAWNED = 1 << 10,    // its rank is in a world that MPI_Comm_spawn made
    ARENA_PAUSED_NOW = 1 << 11, // sampling is paused at this moment
    // The program forbade what the runtime needs. The record ends there, as an exit with no status.
    ARENA_WITHDRAWN = 1 << 15,
    ARENA_ATTACHED = 1 << 16,      // a stretch of a process that ran before it, and went on after
    ARENA_LEFT_CHILDREN = 1 << 17, // in that stretch it had children at work, which have no record
};

// Time that belongs to the profile's total but has no stack. All live.
struct arena_unplaced {
    uint64_t unsampled_ns;     // before sampling began, after the last sample, or out of its reach
    uint64_t system_ns;        // in the kernel, where ARENA_CLOCK_PERF takes no sample
    uint64_t overflow_ns;      // sampled, but there was no room for the stack
    uint64_t overflow_samples; // the samples behind overflow_ns
};

// Calls of read and write and their kin, on any kind of descriptor.
struct arena_io {
    uint64_t read_calls, read_bytes, write_calls, write_bytes;
};

// The process's sampled total is the sum of the sampler's tallies, every thread's unplaced and own
// time, and the header's unplaced time.
struct arena_header {
    uint64_t magic; // stored last
    uint32_t version;
    uint32_t size;   // of this header: the offset of the first record
    uint64_t used;   // live: the offset past the last complete record
    char run_id[64]; // NUL-terminated, as is host
    char host[72];
    int32_t pid, parent_pid;
    int32_t rank, job_size; // live; ARENA_UNSET outside an MPI job
    uint32_t flags;         // live: enum arena_flag
    uint32_t clock;         // enum arena_clock, as really used
    uint32_t rate;          // samples a second asked for; tallies give the rate achieved
    uint32_t ending;        // live: enum arena_ending, stored after the other figures of the end
    int32_t end_code;       // live
    uint32_t user_id;
    char tool_version[16], machine[16]; // NUL-terminated

    uint64_t start_unix_ns;   // the date at start_ns
    uint64_t start_ns;        // CLOCK_MONOTONIC, as are the next two
    uint64_t heartbeat_ns;    // live: when the process, or its launcher, last knew it alive
    uint64_t end_ns;          // live: 0 while ARENA_RUNNING
    uint64_t cpu_ns;          // live: user and system time of this image alone, over its threads
    uint64_t peak_rss;        // live: bytes; 0 until first measured
    uint64_t threads_started; // live
    uint64_t threads_missed;  // live: those that got no timer; their time is unsampled
    struct arena_unplaced unplaced; // what belongs to no thread record

    // The timers' clock; all 0 before the first timer.
    double ns_per_tick;      // live: refined as the process runs
    uint64_t latest_tick;    // live: when the clock was last noted
    uint64_t latest_tick_ns; // live: the same on CLOCK_MONOTONIC
    double ticks_per_read;   // what reading the clock costs

    // The MPI job. Moments are on CLOCK_MONOTONIC, and 0 until they come.
    uint64_t job_key;         // see job_environment.h; 0 when unknown
    uint64_t mpi_began_ns;    // live: MPI_Init returned
    uint64_t mpi_ending_ns;   // live: MPI_Finalize was entered
    uint64_t paused_ns;       // live: the finished pauses by MPI_Pcontrol between those two
    uint64_t paused_since_ns; // live: the start of the present pause, or 0
    uint32_t host_cores;      // live: logical processors online; 0 when unknown or outside a job
    int32_t abort_code;       // live: with ARENA_ABORTED

    // Of the process, earlier images included. Live, and 0 until the image ends.
    uint64_t context_switches, page_faults;

    // A header may end here, and the rest is then 0.
    uint32_t allowed_cores, first_core; // live: of a rank's affinity, when MPI_Init returned
    uint64_t timer_setup_ns;            // live: CPU time that went to new names and paths of timers

    uint32_t pid_namespace; // in which every id here is meant; see process_identity.h
    int32_t process_group;  // at the start
    uint64_t start_ticks;   // of the process, as /proc has it; 0 except in a young namespace

    // Live, and 0 until the image ends. Part of cpu_ns, and of the unsampled time on a CPU clock.
    uint64_t unseen_threads_ns; // used outside the threads that have a record, and our own

    // Live, and 0 until the image ends. The first is the kernel's count for the process, with its
    // earlier images and the children that it waited for; it stays 0 in a short command.
    struct arena_io io, own_io; // the second is the runtime's, in this image alone
};

#define ARENA_SHORTEST_HEADER offsetof(struct arena_header, allowed_cores)

enum arena_kind {
    ARENA_PADDING, // no content
    ARENA_COMMAND,
    ARENA_MODULE,
    ARENA_THREAD,
    ARENA_NODE,
    ARENA_TALLY,
    ARENA_NAME, // this and the next three are in timers.h
    ARENA_TIMER,
    ARENA_MISUSE,
    ARENA_LABEL,
    ARENA_DISMISSAL,
    ARENA_SOURCE,
    ARENA_SHARE,
    ARENA_FILE,
    ARENA_WAIT, // in waits.h
    ARENA_ORIGIN,
    ARENA_PYTHON, // this and the next two are in python.h
    ARENA_PYTHON_CODE,
    ARENA_PYTHON_LINES,
    ARENA_THREAD_NAME,
    ARENA_GENERATED, // this and the next are in generated.h
    ARENA_GENERATED_PIECE,
    ARENA_HEAP,     // in heap.h
    ARENA_TIMELINE, // this and the next are in timeline.h
    ARENA_TIMELINE_PAGE,
    ARENA_MESSAGES, // this and the next are in messages.h
    ARENA_PEERS,
    ARENA_LATENESS, // this and the next are in lateness.h
    ARENA_MEETINGS,
    ARENA_POSITION, // this and the next are in positions.h
    ARENA_SIGHTING,
};

// The start of every record.
struct arena_record {
    uint16_t kind;  // enum arena_kind
    uint16_t words; // the whole record's size in units of ARENA_ALIGNMENT; never 0
};

// One per arena.
struct arena_command {
    struct arena_record record;
    uint32_t text_size;
    char text[]; // the executable's path, then each argument from argv[0], all NUL-terminated;
                 // a very long command line is cut
};

// Comes before any node that names it. One file may appear under several ids.
struct arena_module {
    struct arena_record record;
    uint16_t id;            // from 1
    uint16_t build_id_size; // 0 when it has none
    uint8_t build_id[64];
    uint64_t start, end; // load range
    uint64_t bias;       // load address minus ELF address
    uint64_t file_size;  // with the next, identifies a file without a build id; else 0
    uint64_t file_mtime_ns;
    char path[]; // NUL-terminated; "[vdso]" for the vDSO
};

enum arena_figure {
    ARENA_WALL_NS,
    ARENA_CPU_NS,
    ARENA_QUEUE_NS, // runnable, without a processor
    // The kernel's ticks, by where they met the thread. It divides the CPU time in their ratio.
    ARENA_USER_TICKS_NS,
    ARENA_SYSTEM_TICKS_NS,
    ARENA_FAULTS,
    ARENA_FIGURES
};

// What the kernel's clocks say of a thread. All live, and all 0 where nothing is sampled.
struct arena_clocks {
    uint64_t start_ns, end_ns;       // CLOCK_MONOTONIC; the end is 0 until it comes
    uint64_t counted[ARENA_FIGURES]; // since the start, without pauses
    uint64_t latest[ARENA_FIGURES];  // the readings up to which they are counted
    uint64_t cores_seen;             // bit N: it was seen on a processor that is N modulo 64
    uint16_t allowed_cores, first_core, last_core; // its affinity: how many, and the ends
    uint16_t ends_with_image;                      // 1 when it was still there as that ended
};

struct arena_thread {
    struct arena_record record;
    int32_t tid;    // 0 in the record that threads past ARENA_MAX_THREADS share
    uint32_t order; // of creation in this image; the first thread is 0
    uint32_t count; // live: threads behind this record; 1 unless shared
    char name[16];  // live, and not atomically: need not be NUL-terminated
    struct arena_unplaced unplaced;

    // The record may end here.
    uint64_t own_ns; // live: the runtime's work that no tick can meet, such as saving a snapshot
    struct arena_clocks clocks;
};

#define ARENA_SHORTEST_THREAD offsetof(struct arena_thread, own_ns)

static inline uint64_t arena_thread_own_ns(const struct arena_thread *thread) {
    return (size_t)thread->record.words * ARENA_ALIGNMENT > ARENA_SHORTEST_THREAD ? thread->own_ns
                                                                                  : 0;
}

// NULL when the record has none.
static inline const struct arena_clocks *arena_thread_clocks(const struct arena_thread *thread) {
    bool whole = (size_t)thread->record.words * ARENA_ALIGNMENT >= sizeof *thread;
    return whole && thread->clocks.start_ns ? &thread->clocks : NULL;
}

// What the program's language calls a thread. The last one replaces the kernel's name.
struct arena_thread_name {
    struct arena_record record;
    arena_ref thread;
    char text[]; // NUL-terminated
};

// A signal by which this process asked another, or a group, to end.
struct arena_dismissal {
    struct arena_record record;
    int32_t target; // a pid, or a process group negated
    int32_t signal;
    uint32_t reserved;
    uint64_t sent_ns;       // on CLOCK_MONOTONIC
    uint64_t target_cpu_ns; // of that process, earlier images included; 0 when unknown
};

// A frame in the tree of stacks, which the threads of a process share.
struct arena_node {
    struct arena_record record;
    arena_ref parent; // the caller's node; 0 for the outermost frame found
    uint64_t frame;   // see below
};

// The call that created a thread.
struct arena_origin {
    struct arena_record record;
    arena_ref thread, creator;
    arena_ref leaf; // of the creator's stack, which is whole
};

// A frame is a module id over the ELF address of an instruction: the interrupted one, or the last
// byte of a call. Module 0 means no module, and an absolute address. For Python's frames, see
// python.h.
static inline uint16_t arena_frame_module(uint64_t frame) {
    return (uint16_t)(frame >> 48);
}

static inline uint64_t arena_frame_address(uint64_t frame) {
    return frame & ((UINT64_C(1) << 48) - 1);
}

enum arena_walk {
    ARENA_WALK_WHOLE,     // the outermost frame is the start of the thread
    ARENA_WALK_BROKEN,    // no caller could be found for the outermost frame
    ARENA_WALK_TRUNCATED, // deeper than ARENA_MAX_DEPTH
    ARENA_WALK_NO_ROOM,   // all of a source's stacks that could not be stored
};

// The texts are NUL-terminated, the last two as unit_named and meaning_named take them. One name
// has one description, in every process, and is none that the timers use, such as "time".
struct arena_metric {
    char name[32], unit[16], meaning[16];
    double scale; // units per stored value
};

#define ARENA_CPU_METRIC                                                                           \
    { "cpu", "seconds", "cpu-time", 1e-9 }
#define ARENA_WALL_METRIC                                                                          \
    { "wall", "seconds", "wall-time", 1e-9 }

// Says what the values of a tally are. Sources are numbered from 1, in the order of these records.
struct arena_source {
    struct arena_record record;
    uint16_t metric_count;
    // 1 if its first value is nanoseconds of the header's clock, and its losses are unplaced time.
    uint16_t is_sampler;
    struct arena_metric metrics[];
};

// What one source recorded of one thread at one stack. Callers hold none of it.
struct arena_tally {
    struct arena_record record;
    arena_ref leaf;       // the innermost frame's node; 0 when the walk found no frame
    arena_ref thread;     // 0 only with ARENA_WALK_NO_ROOM
    arena_ref timer_path; // the innermost open timer, of this thread or its anchor; or 0
    uint16_t walk;        // enum arena_walk
    uint16_t source;      // 0 in version 1: the sampler, with one value
    uint32_t recovered;   // 1 when a frame without unwind data was passed by scanning
    uint64_t samples;     // live
    uint64_t values[];    // live: one for each of the source's metrics
};

static inline size_t arena_tally_size(size_t metric_count) {
    return sizeof(struct arena_tally) + metric_count * sizeof(uint64_t);
}

// What a thread did other than run its own code. The first three are on the CPU.
enum arena_state {
    ARENA_IN_SYSTEM,
    ARENA_IN_FAULTS,
    ARENA_IN_FILE_SYSTEM,
    ARENA_FOR_CORE,
    // The rest are states on ARENA_CLOCK_WALL. On other clocks, OTHER and SLEEP weigh where a
    // thread that slept may have waited for a core: at this stack, or as it woke.
    ARENA_FOR_LOCK,
    ARENA_FOR_FILE,
    ARENA_FOR_PIPE,
    ARENA_FOR_SLEEP,
    ARENA_FOR_CHILD,
    ARENA_FOR_OTHER,
    ARENA_STATES
};

// Time of one state at the stack of one of the sampler's tallies. Where the sampler's clock runs
// in that state, it is a part of the tally's time.
struct arena_share {
    struct arena_record record;
    arena_ref tally;
    arena_ref file;        // or 0
    uint32_t request_size; // bytes, to 4 significant bits above 4096; 0 when unknown
    uint32_t state;        // enum arena_state
    uint32_t beyond_tally; // 1 when it is a part of the thread's unplaced system_ns instead
    uint64_t ns, samples;  // live
};

// What a descriptor led to.
struct arena_file_name {
    struct arena_record record;
    uint32_t reserved;
    uint64_t hash; // of the path
    char path[];   // NUL-terminated
};

#endif
