#include "analysis/listings/own_source.h"

#include "analysis/engine/culprit.h"
#include "base/dictionary.h"
#include "base/text.h"

#include <string.h>
#include <strings.h>

enum origin {
    OWN_SOURCE,
    OWN_HEADER,
    ELSEWHERE,
    ORIGINS
};

static bool is_header(const char *path) {
    static const char *const endings[] = {".h",   ".hh",  ".hpp", ".hxx", ".cuh", ".icc",
                                          ".tcc", ".inl", ".inc", ".ipp", ".tpp", ".txx"};
    const char *ending = strrchr(text_base_name(path), '.');
    for (size_t i = 0; ending && i < COUNT_OF(endings); i++)
        if (!strcasecmp(ending, endings[i]))
            return true;
    return !ending; // as <vector> has none
}

static bool is_installed(const char *path) {
    static const char *const places[] = {"/usr/include/", "/usr/lib/",      "/usr/src/debug/",
                                         "/lib/python",   "/lib64/python",  "/site-packages/",
                                         "/share/julia/", "/dist-packages/"};
    for (size_t i = 0; i < COUNT_OF(places); i++)
        if (strstr(path, places[i]))
            return true;
    return false;
}

bool is_own_function(const struct label *label) {
    return label->kind == ROW_FUNCTION && label->file && !is_installed(label->file) &&
           !is_plumbing(label);
}

static size_t folder_size(const char *path) {
    return (size_t)(text_base_name(path) - path);
}

// Whether it is under an include/ that lies in one of the folders, or beside one named src/.
static bool is_in_own_include(const char *path, const struct dictionary *own_folders) {
    for (const char *step = path; (step = strstr(step, "include/")); step++) {
        int size = (int)(step - path);
        AUTO_FREE char *sources = format_text("%.*ssrc/", size, path);
        if ((!size || step[-1] == '/') &&
            (dictionary_find(own_folders, path, (size_t)size) != NO_ID ||
             dictionary_find(own_folders, sources, strlen(sources)) != NO_ID))
            return true;
    }
    return false;
}

static enum origin origin_of(const char *path, const struct dictionary *own_folders) {
    if (!path || is_installed(path))
        return ELSEWHERE;
    if (!is_header(path))
        return OWN_SOURCE;
    bool beside = dictionary_find(own_folders, path, folder_size(path)) != NO_ID;
    return beside || is_in_own_include(path, own_folders) ? OWN_HEADER : ELSEWHERE;
}

static void order_files(struct annotated_function *function, const struct dictionary *own_folders) {
    struct annotated_function ordered = {.row = function->row};
    for (enum origin origin = 0; origin < ORIGINS; origin++)
        for (size_t i = 0; i < function->lines.count; i++)
            if (origin_of(function->lines.items[i].file, own_folders) == origin)
                VECTOR_PUSH(ordered.lines, function->lines.items[i]);
    VECTOR_FREE(function->lines);
    *function = ordered;
}

void annotation_put_own_first(struct annotation *annotation) {
    AUTO(dictionary_free) struct dictionary own_folders = {0};
    struct annotated_function *functions = annotation->functions.items;
    size_t count = annotation->functions.count, own = 0;
    for (size_t i = 0; i < count; i++)
        for (size_t line = 0; line < functions[i].lines.count; line++) {
            const char *path = functions[i].lines.items[line].file;
            if (origin_of(path, &own_folders) == OWN_SOURCE)
                dictionary_intern(&own_folders, path, folder_size(path));
        }
    for (size_t i = 0; i < count; i++) {
        order_files(&functions[i], &own_folders);
        struct annotated_function function = functions[i];
        if (origin_of(function.lines.items[0].file, &own_folders) == ELSEWHERE)
            continue;
        memmove(&functions[own + 1], &functions[own], (i - own) * sizeof *functions);
        functions[own++] = function;
    }
}
