// A pipe ends, and a lock is free, only when the last descriptor for it is closed. So the launcher
// lets go of those that it has handed to the program.
#ifndef NESTPROF_LAUNCH_PROCESS_DESCRIPTORS_H
#define NESTPROF_LAUNCH_PROCESS_DESCRIPTORS_H

#include <stdbool.h>
#include <sys/stat.h>
#include <sys/types.h>

// Standard error is kept for the report. After `2>&1 |` it also keeps the program's output open,
// so it is given up if the program has closed that pipe and seems to wait for its reader.
struct shared_pipe {
    bool held;
    struct stat identity;
    unsigned idle_looks;
};

enum {
    SHARED_PIPE_LOOK_NS = 100 * 1000 * 1000
};

// Closes what was inherited, except what the launcher still needs. `output` is the path of the
// profile, or NULL. Standard descriptors go to /dev/null.
struct shared_pipe descriptors_release(const char *output);

// For a helper process, which needs none of it.
void descriptors_release_all(void);

// Call every SHARED_PIPE_LOOK_NS while the pipe is held.
void shared_pipe_look(struct shared_pipe *pipe, pid_t program);

#endif
