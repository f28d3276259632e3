#include "watcher/process.h"

#include "base/clock.h"
#include "base/process_file.h"
#include "runtime/unwind/hash.h"
#include "watcher/causes.h"
#include "watcher/memory.h"
#include "watcher/stack.h"

#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#define LONGEST_REST_NS NS_PER_SECOND
#define READING_INTERVAL_NS (NS_PER_SECOND / 5) // of the resident memory

enum {
    USUAL_STACK_SIZE = 4096,
    FEW_THREADS = 8,
    STILL_PER_PAUSE = 4,
    LOOKS_AT_THE_DYING = 20,
    THREADS_PER_LOOK = 64, // more take turns
};

// One look at one process.
struct visit {
    struct watched_process *process;
    struct look *look;
    enum {
        UNREAD,
        RECORDING,
        NOT_RECORDING
    } state;
    struct recording recording;
    bool called_roll;
};

void process_add_thread(struct watched_process *process, pid_t tid) {
    VECTOR_PUSH(process->threads, (struct watched_thread){.task = task_of(process->pid, tid)});
}

static void forget_image(struct watched_process *process) {
    waits_file_close(process->file);
    process->file = NULL;
    process->resident_bytes = 0;
    objects_free(&process->objects);
    roll_free(&process->roll);
    process->python = (struct watched_python){0};
    for (size_t i = 0; i < process->threads.count; i++) {
        struct watched_thread *thread = &process->threads.items[i];
        *thread = (struct watched_thread){.task = thread->task, .owed_ns = thread->owed_ns};
    }
}

void process_free(struct watched_process *process) {
    forget_image(process);
    for (size_t i = 0; i < process->threads.count; i++)
        task_close(&process->threads.items[i].task);
    VECTOR_FREE(process->threads);
}

// It may still be loading, or may exec a program that is recorded.
static void rest(struct visit *visit) {
    uint64_t now = visit->look->now_ns, pause = (now - visit->process->found_ns) / 2;
    visit->process->next_try_ns = now + (pause < LONGEST_REST_NS ? pause : LONGEST_REST_NS);
}

static bool adopt_image(struct visit *visit, const struct task *task) {
    struct watched_process *process = visit->process;
    const struct arena_header *header = &visit->recording.header;
    forget_image(process);
    if (!recording_read(process->beacon, &visit->recording)) {
        objects_select(&process->objects, task->tid, NULL);
        const struct object *runtime = objects_runtime();
        process->beacon = runtime ? runtime->module.object.beacon : 0;
        if (!recording_read(process->beacon, &visit->recording))
            return false;
    }
    // Until its exec, the child of a vfork has its parent's memory.
    if (header->clock == ARENA_CLOCK_NONE || header->clock == ARENA_CLOCK_WALL ||
        header->ending != ARENA_RUNNING || (header->flags & ARENA_LAUNCHER) ||
        strncmp(header->run_id, visit->look->settings->run_id, sizeof header->run_id) != 0 ||
        header->pid != task_inner_id(task, true))
        return false;
    process->start_unix_ns = header->start_unix_ns;
    MEMORY_READ(&process->coroutine_return, visit->recording.coroutine_return);
    process->has_inner_ids = header->pid != process->pid;
    return (process->file = waits_file_create(visit->look->settings->directory, header));
}

// Asked only once a thread is found blocked or has company, so a process that only computes costs
// nothing more.
static bool is_recording(struct visit *visit, const struct task *task) {
    struct watched_process *process = visit->process;
    const struct recording *recording = &visit->recording;
    if (visit->state == UNREAD) {
        memory_begin(task->tid);
        bool known = (process->file && recording_read(process->beacon, &visit->recording) &&
                      recording->header.start_unix_ns == process->start_unix_ns) ||
                     adopt_image(visit, task);
        if (!known)
            rest(visit);
        else
            python_adopt(&process->python, recording->python, process->file);
        if (known && process->threads_started != recording->header.threads_started) {
            process->threads_started = recording->header.threads_started;
            visit->look->expects_newcomers = true;
        }
        visit->state = known && !(recording->header.flags & ARENA_PAUSED_NOW) &&
                               recording->header.ending == ARENA_RUNNING
                           ? RECORDING
                           : NOT_RECORDING;
    }
    return visit->state == RECORDING;
}

// The runtime counts a thread some time before it is ready, so one is sought again, ever more
// seldom, until the next is counted.
static bool is_time_to_seek(struct watched_thread *thread, uint64_t started) {
    if (thread->sought_among != started)
        thread->looks_unknown = 0;
    thread->sought_among = started;
    thread->looks_unknown++;
    return (thread->looks_unknown & (thread->looks_unknown - 1)) == 0;
}

static bool is_known(struct visit *visit, struct watched_thread *thread) {
    uint64_t started = visit->recording.header.threads_started;
    if (!thread->recorded.record && is_time_to_seek(thread, started)) {
        pid_t tid =
            visit->process->has_inner_ids ? task_inner_id(&thread->task, false) : thread->task.tid;
        memory_begin(thread->task.tid);
        thread->recorded = roll_find(&visit->process->roll, tid);
        if (!thread->recorded.record && !visit->called_roll) {
            roll_call(&visit->process->roll, &visit->recording);
            visit->called_roll = true;
            thread->recorded = roll_find(&visit->process->roll, tid);
        }
        if (thread->task.tid == visit->process->pid)
            visit->process->file->bins.first_thread = thread->recorded.record;
    }
    return thread->recorded.record;
}

static bool is_still_in(struct watched_thread *thread, const struct call *call) {
    struct call again;
    return task_look(&thread->task, &again) == TASK_BLOCKED && !memcmp(&again, call, sizeof again);
}

// A stopped thread shows the call that it was in. Outside a call, a thread waits for a page; it is
// taken to come from a file if earlier ones did.
static void weigh_status(struct watched_thread *thread, const struct call *call,
                         struct cause *cause) {
    struct task_status status = task_status(&thread->task);
    thread->stopped = status.state == 'T' || status.state == 't';
    if (thread->stopped)
        *cause = (struct cause){.kind = ARENA_FOR_OTHER};
    else if (call->number < 0 && status.major_faults > thread->major_faults)
        cause->kind = ARENA_FOR_FILE;
    thread->major_faults = status.major_faults;
}

// Python may come back to the same registers from another line.
static bool has_not_run(struct watched_thread *thread, const struct call *call, uint64_t progress) {
    return is_still_in(thread, call) && task_progress(&thread->task) == progress;
}

static uint64_t known_position(const struct watched_process *process,
                               const struct watched_thread *thread) {
    const struct python_states *states = &thread->python_states;
    return python_states_hold(&process->python.interpreter, thread->recorded.handle, states)
               ? python_position(&process->python, states)
               : 0;
}

// What the thread itself could change is read first and quickly, since many waits are short. False
// if it has moved meanwhile; the position is then the first that could be read.
static bool read_wait(struct visit *visit, struct watched_thread *thread, const struct call *call,
                      uint64_t progress, struct seen_wait *seen) {
    static unwind_frame frames[ARENA_MAX_DEPTH];
    static uintptr_t pointers[ARENA_MAX_DEPTH];
    struct watched_process *process = visit->process;
    struct cause cause;
    memory_begin(thread->task.tid);
    memory_keep_stack(call->sp, thread->stack_size ?: USUAL_STACK_SIZE);
    seen->position = known_position(process, thread);
    bool holds_python = seen->position && memory_hold();
    bool has_timers = visit->recording.header.ns_per_tick > 0;
    arena_ref timer = has_timers ? recording_open_timer(thread->recorded) : 0;
    // After a stop, the kernel resumes a timed wait under a number that does not tell which.
    if (call->number != SYS_restart_syscall || call->sp != thread->call.sp ||
        call->pc != thread->call.pc)
        thread->call = *call;
    cause_of_call(&thread->task, &thread->call, &cause);
    if (seen->position ? !has_not_run(thread, call, progress) : !is_still_in(thread, call))
        return false;
    weigh_status(thread, call, &cause);

    struct unwind_stack stack = {
        .frames = frames, .pointers = pointers, .capacity = ARENA_MAX_DEPTH};
    objects_select(&process->objects, thread->task.tid, process->file);
    uintptr_t top = stack_walk(call, process->coroutine_return, &stack);
    bool was_kept = stack.end == UNWIND_WHOLE && memory_was_kept(top);
    if (!was_kept && top - call->sp > thread->stack_size)
        thread->stack_size = top - call->sp;
    if (python_is_in(&process->python, &stack)) {
        if (!seen->position) {
            thread->python_states =
                python_states_of(&process->python.interpreter, thread->recorded.handle);
            seen->position = python_position(&process->python, &thread->python_states);
        }
        python_add_frames(&process->python, &thread->python_states, process->file, &stack);
        if (!(was_kept && holds_python) && !has_not_run(thread, call, progress))
            return false;
    } else if (!was_kept && !is_still_in(thread, call)) {
        return false;
    }
    stack_trim_own_call(&stack);
    seen->wait =
        (struct arena_wait){.leaf = waits_file_stack(process->file, stack.frames, stack.depth),
                            .thread = thread->recorded.record,
                            .timer_path = timer,
                            .path = waits_file_path(process->file, cause.path),
                            .walk = stack.end == UNWIND_WHOLE    ? ARENA_WALK_WHOLE
                                    : stack.end == UNWIND_BROKEN ? ARENA_WALK_BROKEN
                                                                 : ARENA_WALK_TRUNCATED,
                            .cause = cause.kind,
                            .request = cause.request};
    return seen->wait.leaf;
}

static uint64_t place_of(const struct call *call) {
    uint64_t hash = mix_word(mix_word(0, call->sp), call->pc);
    return mix_word(mix_word(hash, (uint64_t)call->number), call->arguments[0]);
}

static void remember(struct watched_thread *thread, const struct seen_wait *seen) {
    size_t i = 0;
    while (i < RECENT_WAITS &&
           (thread->recent[i].place != seen->place || thread->recent[i].position != seen->position))
        i++;
    thread->recent[i < RECENT_WAITS ? i : thread->next_recent++ % RECENT_WAITS] = *seen;
}

// A thread that has moved may have shown any position, so failing that, a sole place will do.
static const struct seen_wait *recall(const struct watched_thread *thread,
                                      const struct seen_wait *seen) {
    const struct seen_wait *alike = NULL;
    size_t count = 0;
    for (size_t i = 0; i < RECENT_WAITS; i++) {
        if (thread->recent[i].place != seen->place)
            continue;
        alike = &thread->recent[i];
        if (alike->position == seen->position)
            return alike;
        count++;
    }
    return count == 1 ? alike : NULL;
}

static void sight(const struct visit *visit, struct watched_thread *thread, arena_ref wait) {
    waits_file_sight(
        visit->process->file, &thread->sighting,
        (struct arena_sighting){.thread = thread->recorded.record,
                                .wait = wait,
                                .stopped = thread->stopped,
                                .since_ns = thread->looks_away ? visit->look->now_ns : 0,
                                .seen_ns = visit->look->now_ns});
    thread->looks_away = 0;
}

static void count(struct visit *visit, struct watched_thread *thread, struct arena_wait wait,
                  uint64_t ns) {
    if (!wait.timer_path && visit->recording.header.ns_per_tick > 0)
        wait.timer_path = recording_anchor(thread->recorded);
    sight(visit, thread, waits_file_add(visit->process->file, wait, ns, visit->look->now_ns));
}

// Or else this time would be shared out among the waits that were seen.
static void count_unseen(const struct visit *visit, const struct watched_thread *thread,
                         uint64_t ns, bool hidden) {
    struct arena_wait wait = {
        .hidden = hidden, .thread = thread->recorded.record, .cause = ARENA_FOR_OTHER};
    if (wait.thread && ns)
        waits_file_add(visit->process->file, wait, ns,
                       visit->look->now_ns - (hidden ? 0 : thread->owed_ns));
}

static void record_blocked(struct visit *visit, struct watched_thread *thread,
                           const struct call *call) {
    uint64_t progress = task_progress(&thread->task);
    if (progress && progress == thread->progress) {
        thread->still_ns += thread->owed_ns;
        count(visit, thread, thread->latest, thread->owed_ns + thread->missed_ns);
        return;
    }
    thread->still_ns = 0;
    visit->look->result.saw_new_wait = true;
    count_unseen(visit, thread, thread->missed_ns, false);
    visit->look->result.first_waits += !thread->call.sp;
    struct seen_wait seen = {.place = place_of(call), .wait = thread->latest};
    bool whole = read_wait(visit, thread, call, progress, &seen);
    thread->latest = seen.wait;
    visit->look->expects_newcomers |= thread->latest.cause == ARENA_FOR_CHILD;
    bool may_improve = thread->latest.walk == ARENA_WALK_BROKEN && objects_may_be_stale();
    thread->progress = whole && !may_improve ? progress : 0;
    if (whole)
        remember(thread, &seen);
    // To drop every wait that has moved would favour long waits over short ones.
    const struct seen_wait *recent = recall(thread, &seen);
    if (recent)
        count(visit, thread, recent->wait, thread->owed_ns);
    else
        sight(visit, thread, 0);
}

// False once the thread has ended.
static bool look_at(struct visit *visit, struct watched_thread *thread) {
    struct call call;
    enum sighting sighting = task_look(&thread->task, &call);
    if (sighting == TASK_RUNS) {
        visit->look->result.running_threads++;
        thread->still_ns = 0;
    }
    // A kill wakes a thread and then hides it, which must not erase where it was. One that really
    // runs soon has a newer sample.
    thread->looks_away += sighting != TASK_BLOCKED;
    if (thread->sighting && sighting == TASK_HIDDEN && thread->looks_away > LOOKS_AT_THE_DYING)
        sight(visit, thread, 0);
    if (sighting == TASK_BLOCKED && is_recording(visit, &thread->task) && is_known(visit, thread))
        record_blocked(visit, thread, &call);
    else if (sighting == TASK_RUNS && thread->missed_ns && is_recording(visit, &thread->task) &&
             is_known(visit, thread))
        count_unseen(visit, thread, thread->missed_ns, false);
    else if (sighting == TASK_HIDDEN && !visit->process->file)
        rest(visit);
    else if (sighting == TASK_HIDDEN && task_status(&thread->task).state != 'R')
        count_unseen(visit, thread, thread->owed_ns + thread->missed_ns, true);
    return sighting != TASK_GONE;
}

// A library's pool of idle threads must not use up the looks that the working threads need.
static bool is_due(const struct watched_process *process, const struct watched_thread *thread) {
    return process->threads.count <= FEW_THREADS || thread->task.tid == process->pid ||
           thread->owed_ns >= thread->still_ns / STILL_PER_PAUSE ||
           thread->owed_ns >= LONGEST_REST_NS;
}

static uint64_t resident_bytes(pid_t pid) {
    AUTO(buffer_free) struct buffer sizes = process_file((uint64_t)pid, "statm");
    const char *second = strchr(sizes.data, ' ');
    return second ? strtoull(second, NULL, 10) * (uint64_t)getpagesize() : 0;
}

// The runtime cannot read it unseen once the process has threads, nor while it sleeps.
static void note_resident(struct visit *visit) {
    struct watched_process *process = visit->process;
    uint64_t now = visit->look->now_ns;
    if (now < process->found_ns + READING_INTERVAL_NS)
        return;
    if (!process->file && process->threads.count > 1 && now >= process->next_try_ns)
        is_recording(visit, &process->threads.items[0].task);
    if (!process->file)
        return;
    if (now >= process->next_reading_ns) {
        process->resident_bytes = resident_bytes(process->pid);
        process->next_reading_ns =
            now + READING_INTERVAL_NS + bins_width_ns(&process->file->bins) / 4;
        process->file->has_news = true;
    }
    if (process->resident_bytes)
        waits_file_note_resident(process->file, process->resident_bytes, now);
}

void process_look(struct watched_process *process, struct look *look) {
    struct visit visit = {.process = process, .look = look};
    for (size_t i = 0; i < process->threads.count; i++) {
        process->threads.items[i].owed_ns += look->interval_ns;
        process->threads.items[i].missed_ns += look->missed_ns;
    }
    size_t turns = THREADS_PER_LOOK;
    for (size_t left = process->threads.count; left && turns; left--) {
        process->next_thread = (process->next_thread ?: process->threads.count) - 1;
        struct watched_thread *thread = &process->threads.items[process->next_thread];
        bool lives = true;
        if (look->now_ns >= process->next_try_ns && visit.state != NOT_RECORDING) {
            if (!is_due(process, thread))
                continue;
            turns--;
            lives = look_at(&visit, thread);
        }
        thread->owed_ns = thread->missed_ns = 0;
        if (!lives) {
            task_close(&thread->task);
            *thread = process->threads.items[--process->threads.count];
        }
    }
    note_resident(&visit);
    if (process->file)
        waits_file_save_if_due(process->file, look->now_ns, visit.recording.header.mpi_ending_ns);
}
