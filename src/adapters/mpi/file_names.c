#include "adapters/mpi/file_names.h"

#include "layout/timers.h"

#include <errno.h>
#include <limits.h>
#include <pthread.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    CALL_NUMBERS = 1 << 14,
    // Kept back from new files, so that those which have a name keep it in all their calls.
    SPARE_NUMBERS = 1024,
};

struct named_call {
    struct named_call *next;
    unsigned function, number;
    char name[];
};

struct named_file {
    char *path;
    struct named_call *calls;
};

struct opening {
    word handle;
    struct named_file *file;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static void *files, *openings; // trees of tsearch
static unsigned next_number = FIRST_NAMED_CALL;

static int enter(void) {
    pthread_mutex_lock(&lock);
    return errno;
}

static void leave(int saved_errno) {
    pthread_mutex_unlock(&lock);
    errno = saved_errno;
}

static int by_path(const void *a, const void *b) {
    return strcmp(((const struct named_file *)a)->path, ((const struct named_file *)b)->path);
}

static int by_handle(const void *a, const void *b) {
    word first = ((const struct opening *)a)->handle, second = ((const struct opening *)b)->handle;
    return (first > second) - (first < second);
}

// Of what chooses ROMIO's driver, as in "lustre:out.dat", and of "./".
static size_t size_of_lead(const char *name, size_t size) {
    static const char *const leads[] = {
        "ufs:", "nfs:", "lustre:", "gpfs:", "panfs:", "pvfs2:", "xfs:", "daos:", "ime:", "./"};
    size_t at = 0;
    for (size_t i = 0; i < sizeof leads / sizeof *leads; i++)
        if (size - at > strlen(leads[i]) && !strncmp(name + at, leads[i], strlen(leads[i])))
            at += strlen(leads[i]);
    return at;
}

// Links stay unresolved: that would have every rank ask the file system's server.
static char *whole_path(const char *name, size_t size) {
    size_t lead = size_of_lead(name, size);
    char *folder = name[lead] == '/' ? NULL : getcwd(NULL, 0), *path;
    if (asprintf(&path, "%s%s%.*s", folder ?: "", folder && folder[1] ? "/" : "",
                 (int)(size - lead), name + lead) < 0)
        path = NULL;
    free(folder);
    return path;
}

// Takes the path.
static struct named_file *find_or_add(char *path) {
    struct named_file **found = tfind(&(struct named_file){.path = path}, &files, by_path);
    struct named_file *file =
        found || next_number >= CALL_NUMBERS - SPARE_NUMBERS ? NULL : calloc(1, sizeof *file);
    if (file) {
        file->path = path;
        if (tsearch(file, &files, by_path))
            return file;
    }
    free(file);
    free(path);
    return found ? *found : NULL;
}

struct named_file *file_named(const char *name, size_t size) {
    int saved_errno = enter();
    char *path = size && size < PATH_MAX ? whole_path(name, size) : NULL;
    struct named_file *file = path ? find_or_add(path) : NULL;
    leave(saved_errno);
    return file;
}

static struct opening *opening_of(word handle) {
    struct opening **found = tfind(&(struct opening){.handle = handle}, &openings, by_handle);
    return found ? *found : NULL;
}

struct named_file *file_of_handle(word handle) {
    int saved_errno = enter();
    const struct opening *opening = opening_of(handle);
    struct named_file *file = opening ? opening->file : NULL;
    leave(saved_errno);
    return file;
}

void file_opened(word handle, struct named_file *file) {
    int saved_errno = enter();
    struct opening *opening = opening_of(handle) ?: malloc(sizeof *opening);
    if (opening) {
        *opening = (struct opening){handle, file};
        if (!tsearch(opening, &openings, by_handle))
            free(opening);
    }
    leave(saved_errno);
}

struct named_file *file_closing(word handle) {
    int saved_errno = enter();
    struct opening *opening = opening_of(handle);
    struct named_file *file = opening ? opening->file : NULL;
    if (opening)
        tdelete(opening, &openings, by_handle);
    free(opening);
    leave(saved_errno);
    return file;
}

static struct named_call *add_call(struct named_file *file, struct file_timer function) {
    size_t size = strlen(function.name) + strlen(file->path) + 2;
    struct named_call *call = next_number < CALL_NUMBERS ? malloc(sizeof *call + size) : NULL;
    if (!call)
        return NULL;
    *call = (struct named_call){file->calls, function.number, next_number++};
    snprintf(call->name, size, "%s%c%s", function.name, ARENA_MPI_BEFORE_PATH, file->path);
    return file->calls = call;
}

struct file_timer file_timer(struct named_file *file, struct file_timer function) {
    if (!file)
        return function;
    int saved_errno = enter();
    struct named_call *call = file->calls;
    while (call && call->function != function.number)
        call = call->next;
    call = call ?: add_call(file, function);
    leave(saved_errno);
    return call ? (struct file_timer){call->number, call->name} : function;
}
