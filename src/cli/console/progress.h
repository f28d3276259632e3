// A progress bar on standard error, for work that turns out to be long. Only on a terminal.
#ifndef NESTPROF_CLI_CONSOLE_PROGRESS_H
#define NESTPROF_CLI_CONSOLE_PROGRESS_H

#include "base/progress.h"

progress_listener progress_show;

#endif
