// Under RTLD_DEEPBIND a library finds libc before anything that is preloaded.
#ifndef NESTPROF_RUNTIME_INTERPOSE_DEEP_BINDING_H
#define NESTPROF_RUNTIME_INTERPOSE_DEEP_BINDING_H

// Makes libc's own symbols lead to our wrappers. Call before such a library is loaded, so that its
// constructors find them too. Every other name binds as it would. Not signal safe.
void deep_binding_prepare(void);

#endif
