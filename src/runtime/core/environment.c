#include "runtime/core/environment.h"

#include "layout/run.h"
#include "runtime/core/string_builder.h"

#include <dlfcn.h>
#include <limits.h>
#include <unistd.h>

enum {
    MAX_VARIABLES = 64
};

// A variable that holds a list, and the items that must be in it.
struct search_list {
    const char *name, *separators;
    const char *ours; // joined by colons; empty when nothing is needed
};

static struct search_list preload = {.name = "LD_PRELOAD", .separators = ": ", .ours = ""};
static struct search_list library_path = {
    .name = "LD_LIBRARY_PATH", .separators = ":;", .ours = ""};
static char *our_variables[MAX_VARIABLES + 1];
static size_t our_count;
static struct preflight preflight;

static char storage[8 * PATH_MAX];
static size_t stored;

static struct string_builder start_copy(void) {
    return string_start(storage + stored, sizeof storage - stored);
}

// The last byte stays free, so there is always room to start another.
static char *keep(const struct string_builder *copy) {
    stored += copy->length + (copy->length + 1 < copy->capacity);
    return copy->text;
}

static bool same_name(const char *variable, const char *other) {
    for (; *other && *other != '='; variable++, other++)
        if (*variable != *other)
            return false;
    return *variable == '=';
}

const char *environment_find(char *const *variables, const char *name) {
    for (; variables && *variables; variables++)
        if (same_name(*variables, name))
            return strchr(*variables, '=') + 1;
    return NULL;
}

const char *environment_remembered(const char *name) {
    return environment_find(our_variables, name) ?: "";
}

const struct preflight *environment_preflight(void) {
    return &preflight;
}

// Moves `item` to the start of the next item, and returns its length: 0 at the end.
static size_t next_item(const char **item, const char *separators) {
    *item += strspn(*item, separators);
    return strcspn(*item, separators);
}

static bool is_our_library(const char *item, size_t length) {
    const char *slash = memrchr(item, '/', length);
    return string_starts_with(slash ? slash + 1 : item, "libnestprof");
}

static void remember_variables(void) {
    for (char **variable = environ; *variable && our_count < MAX_VARIABLES; variable++) {
        if (!string_starts_with(*variable, RUN_ENV_PREFIX) ||
            same_name(*variable, RUN_ENV_CPU_SPENT))
            continue;
        struct string_builder copy = start_copy();
        string_add(&copy, *variable);
        if (!copy.overflowed)
            our_variables[our_count++] = keep(&copy);
    }
}

static void remember_own_folder(void) {
    Dl_info self;
    const char *slash = dladdr(&preload, &self) ? strrchr(self.dli_fname, '/') : NULL;
    struct string_builder folder = start_copy();
    if (slash)
        string_add_bytes(&folder, self.dli_fname, (size_t)(slash - self.dli_fname));
    library_path.ours = keep(&folder);
    preflight.library = slash ? self.dli_fname : NULL;
}

static void remember_first_library(void) {
    struct string_builder path = start_copy();
    string_add_bytes(&path, preload.ours, (size_t)(strchrnul(preload.ours, ':') - preload.ours));
    preflight.library = path.length ? keep(&path) : NULL;
}

static void remember_libraries(void) {
    struct string_builder ours = start_copy();
    bool by_name = false;
    const char *item = environment_find(environ, preload.name);
    for (size_t length; item && (length = next_item(&item, preload.separators)); item += length) {
        if (!is_our_library(item, length))
            continue;
        string_add(&ours, ours.length ? ":" : "");
        string_add_bytes(&ours, item, length);
        by_name |= !memchr(item, '/', length);
    }
    preload.ours = keep(&ours);
    if (by_name)
        remember_own_folder();
    else
        remember_first_library();
}

void environment_remember(void) {
    remember_libraries();
    remember_variables();
    preflight = preflight_start(preflight.library);
}

static bool lacks_ours(char *const *variables, const struct search_list *list) {
    size_t wanted = (size_t)(strchrnul(list->ours, ':') - list->ours);
    const char *item = environment_find(variables, list->name);
    for (size_t length; item && (length = next_item(&item, list->separators)); item += length)
        if (length == wanted && memcmp(item, list->ours, length) == 0)
            return false;
    return wanted > 0;
}

bool environment_is_complete(char *const *variables) {
    const char *run = environment_find(variables, RUN_ENV_ID);
    if (run && strcmp(run, environment_remembered(RUN_ENV_ID)) != 0)
        return true;
    return run && !lacks_ours(variables, &preload) && !lacks_ours(variables, &library_path);
}

static size_t pointer_count(char *const *variables) {
    size_t count = our_count + 4; // the two lists, the extra variable and the terminator
    for (; variables && *variables; variables++)
        count++;
    return count;
}

static size_t list_space(char *const *variables, const struct search_list *list) {
    if (!lacks_ours(variables, list))
        return 0;
    const char *theirs = environment_find(variables, list->name);
    return strlen(list->name) + strlen(list->ours) + (theirs ? strlen(theirs) : 0) + sizeof "=:";
}

// The loader heeds the last of several, and getenv the first.
static size_t preloads_space(char *const *variables) {
    size_t size = 0;
    for (; variables && *variables; variables++)
        size += same_name(*variables, preload.name) ? strlen(*variables) + 1 : 0;
    return size;
}

size_t environment_space(char *const *variables, bool without_ours) {
    size_t pointers = pointer_count(variables) * sizeof(char *);
    if (without_ours)
        return pointers + preloads_space(variables);
    return pointers + list_space(variables, &preload) + list_space(variables, &library_path);
}

static void put(char **variables, char *variable) {
    while (*variables && !same_name(*variables, variable))
        variables++;
    *variables = variable;
}

// Returns the end of what it used of `space`.
static char *extend_list(char **variables, const struct search_list *list, char *space) {
    size_t size = list_space(variables, list);
    if (size == 0)
        return space;
    const char *theirs = environment_find(variables, list->name);
    struct string_builder variable = string_start(space, size);
    string_add(&variable, list->name);
    string_add(&variable, "=");
    if (theirs && *theirs) {
        string_add(&variable, theirs);
        string_add(&variable, ":");
    }
    string_add(&variable, list->ours);
    put(variables, space);
    return space + size;
}

char **environment_complete(char *const *variables, char *extra, void *space) {
    size_t count = pointer_count(variables);
    char **result = memset(space, 0, count * sizeof(char *));
    for (size_t i = 0; variables && variables[i]; i++)
        result[i] = variables[i];
    if (!environment_is_complete(variables)) {
        for (size_t i = 0; i < our_count; i++)
            put(result, our_variables[i]);
        extend_list(result, &library_path, extend_list(result, &preload, (char *)(result + count)));
    }
    if (extra)
        put(result, extra);
    return result;
}

// False when nothing is left to preload.
static bool copy_their_preloads(const char *variable, char *space) {
    const char *item = strchr(variable, '=') + 1;
    size_t name_length = (size_t)(item - variable);
    struct string_builder copy = string_start(space, strlen(variable) + 1);
    string_add_bytes(&copy, variable, name_length);
    for (size_t length; (length = next_item(&item, preload.separators)); item += length)
        if (!is_our_library(item, length)) {
            string_add(&copy, copy.length > name_length ? ":" : "");
            string_add_bytes(&copy, item, length);
        }
    return copy.length > name_length;
}

char **environment_without_ours(char *const *variables, void *space) {
    char **result = space, **next = result, *text = (char *)(result + pointer_count(variables));
    for (; variables && *variables; variables++) {
        if (!same_name(*variables, preload.name)) {
            *next++ = *variables;
        } else if (copy_their_preloads(*variables, text)) {
            *next++ = text;
            text += strlen(text) + 1;
        }
    }
    *next = NULL;
    return result;
}
