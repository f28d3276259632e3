// A progress bar on standard error, for work that turns out to be long. Only on a terminal.
#ifndef NESTPROF_CLI_PROGRESS_H
#define NESTPROF_CLI_PROGRESS_H

#include <stdint.h>

void progress_show(uint64_t bytes_done, uint64_t size); // `size` is 0 when unknown
void progress_clear(void);

#endif
