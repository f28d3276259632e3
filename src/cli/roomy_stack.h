// libdw takes more stack in one call than `ulimit -s 128` allows in all. The limit cannot be raised
// instead: the shell has lowered the hard one too, and `run` must leave the program's as it is.
#ifndef NESTPROF_CLI_ROOMY_STACK_H
#define NESTPROF_CLI_ROOMY_STACK_H

// Calls `main_function`. Under a low limit it does so on a stack of its own, and exits afterwards.
int on_roomy_stack(int (*main_function)(int, char **), int argc, char **argv);

#endif
