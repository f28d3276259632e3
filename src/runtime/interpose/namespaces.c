#include "runtime/interpose/namespaces.h"

#include "runtime/core/process.h"
#include "runtime/interpose/rebind.h"
#include "runtime/interpose/threads.h"
#include "runtime/life/threads.h"
#include "runtime/unwind/unwind.h"

#include <dlfcn.h>
#include <errno.h>

// Besides the program's own, as many as glibc allows.
#define NAMESPACES(X)                                                                              \
    X(1) X(2) X(3) X(4) X(5) X(6) X(7) X(8) X(9) X(10) X(11) X(12) X(13) X(14) X(15)

struct starters {
    __typeof__(&pthread_create) posix;
    __typeof__(&thrd_create) c11;
};

static struct starters theirs[UNWIND_NAMESPACES];

// A thread must be made by the libc that it will use, and only a stand-in's address tells which.
#define STAND_INS(id)                                                                              \
    static int create_posix_##id(pthread_t *handle, const pthread_attr_t *attributes,              \
                                 void *(*routine)(void *), void *argument) {                       \
        return threads_create_posix(theirs[id].posix, handle, attributes, routine, argument);      \
    }                                                                                              \
    static int create_c11_##id(thrd_t *handle, thrd_start_t routine, void *argument) {             \
        return threads_create_c11(theirs[id].c11, handle, routine, argument);                      \
    }
NAMESPACES(STAND_INS)

static struct starters stand_ins_for(Lmid_t id) {
    switch (id) {
#define CHOICE(id)                                                                                 \
    case id:                                                                                       \
        return (struct starters){create_posix_##id, create_c11_##id};
        NAMESPACES(CHOICE)
    default:
        return (struct starters){0};
    }
}

static void rebind(const struct link_map *member, struct rebinding rebinding) {
    if (!rebinding.from)
        return;
    rebind_definition(rebinding);
    rebind_references(member, rebinding);
}

static void enter_namespace(void *handle, Lmid_t id) {
    struct link_map *member;
    struct starters ours = stand_ins_for(id);
    if (!ours.posix || dlinfo(handle, RTLD_DI_LINKMAP, &member) != 0)
        return;
    unwind_note_namespace((size_t)id, member);
    struct starters found = {dlsym(handle, "pthread_create"), dlsym(handle, "thrd_create")};
    struct key_calls keys = {dlsym(handle, "pthread_key_create"),
                             dlsym(handle, "pthread_key_delete")};
    if (!found.posix || found.posix == ours.posix || !keys.create || !keys.discard ||
        !threads_notice_ends_in(keys))
        return;
    theirs[id] = found;
    rebind(member, (struct rebinding){"pthread_create", found.posix, ours.posix});
    rebind(member, (struct rebinding){"thrd_create", found.c11, ours.c11});
}

static __attribute__((noinline)) void note_lookup(void *handle) {
    int saved_errno = errno;
    Lmid_t id;
    if (handle != RTLD_DEFAULT && handle != RTLD_NEXT && process_is_recorded() &&
        dlinfo(handle, RTLD_DI_LMID, &id) == 0)
        enter_namespace(handle, id);
    errno = saved_errno;
}

// Ends in a tail call, because dlsym too goes by its caller's address.
static void *look_up(void *handle, const char *name) {
    note_lookup(handle);
    return dlsym(handle, name);
}

void namespaces_watch(void) {
    // Otherwise the program or another preloaded library has a dlsym, which must stay in charge.
    if (dlsym(RTLD_NEXT, "dlsym") == (void *)dlsym)
        rebind_references(rebind_object_at(look_up), (struct rebinding){"dlsym", dlsym, look_up});
}
