// Records a stretch of a process that no launcher started, for the Python package's record(). The
// library may have come by dlopen. Not signal safe.
#ifndef NESTPROF_RUNTIME_ATTACH_RECORDING_H
#define NESTPROF_RUNTIME_ATTACH_RECORDING_H

// The package knows these by number.
enum recording_result {
    RECORDING_BEGUN = 0,
    RECORDING_IN_RUN = 1, // the process is part of a run already, which goes on
    RECORDING_BUSY = 2,   // an earlier recording has not ended
    RECORDING_FAILED = 3, // for lack of memory or of room in the directory
};

// `directory` is an absolute path to a new, empty folder, which becomes a run directory. `run_id`
// has 1 to 63 bytes. `rate` is in Hz, or 0 for the default. Both texts are copied.
enum recording_result nestprof_private_record_begin(const char *directory, const char *run_id,
                                                    unsigned rate);

// Any thread may call it. Returns 1 when the directory is ready to be packed, and 0 when this
// process has no recording, as in a child that was forked during one.
int nestprof_private_record_end(void);

#endif
