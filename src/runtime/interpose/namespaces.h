// Samples the threads that are started in the namespaces of dlmopen. Nothing is preloaded there,
// and each has a libc of its own. Not signal safe.
#ifndef NESTPROF_RUNTIME_INTERPOSE_NAMESPACES_H
#define NESTPROF_RUNTIME_INTERPOSE_NAMESPACES_H

// Call before dlmopen. No code of ours may run after it, since it goes by its caller's address. So
// a namespace is entered when the program first looks a name up in it, after its constructors.
void namespaces_watch(void);

#endif
