// Turns each kind of row of functions.h into WRAP and WRAP_LARGE; see wrappers.h.
#ifndef NESTPROF_ADAPTERS_MPI_ROWS_H
#define NESTPROF_ADAPTERS_MPI_ROWS_H

#define SPECIAL(Name, name, count, ierror, before, after)                                          \
    WRAP(Name, name, count, ierror, AFTER_##ierror, before, after)
#define WITH_TEXT(Name, name, count, fortran_count)                                                \
    WRAP(Name, name, count, count, fortran_count, (void)0, (void)0)
#define PLAIN(Name, name, count) SPECIAL(Name, name, count, count, (void)0, (void)0)
#define SENDING(Name, name, count, rule) SPECIAL(Name, name, count, count, (void)0, ADD(rule))
#define PERSISTENT(Name, name, count, rule)                                                        \
    SPECIAL(Name, name, count, count, (void)0, REMEMBER(count, rule))
#define LARGE(Name, name, count, rule)                                                             \
    SENDING(Name, name, count, rule) WRAP_LARGE(Name, count, ADD(rule))
#define LARGE_PERSISTENT(Name, name, count, rule)                                                  \
    PERSISTENT(Name, name, count, rule) WRAP_LARGE(Name, count, REMEMBER(count, rule))
#define WITH_TWIN(Name, name, count, after)                                                        \
    SPECIAL(Name, name, count, count, (void)0, after) WRAP_LARGE(Name, count, after)
#define SEND(Name, name, count, comm) WITH_TWIN(Name, name, count, add_send(call, timer, comm))
#define PERSISTENT_SEND(Name, name, count)                                                         \
    WITH_TWIN(Name, name, count, REMEMBER_PEER(count, sent(call, 1, 3), 3, 5))
#define CREATING(Name, name, count, comm)                                                          \
    SPECIAL(Name, name, count, count, (void)0, note_communicator(call, comm, communicator_note_new))

#endif
