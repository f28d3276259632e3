// Follows this process's perf map and jitdump as they grow, and adds their code to the index. All
// is signal safe, and all but the first needs the lock.
#ifndef NESTPROF_RUNTIME_GENERATED_FILES_H
#define NESTPROF_RUNTIME_GENERATED_FILES_H

#include <stdbool.h>

// For a new image. What the map holds by now is an earlier process's, unless `joins_late` says that
// this one has been running without us.
void announced_files_start(bool joins_late);

// Looks for the jitdump, which a compiler maps into memory to say where it is. It is slow.
void announced_files_search(void);
bool announced_files_include_dump(void);

// `is_last` says that no more will be written.
void announced_files_read(bool is_last);

#endif
