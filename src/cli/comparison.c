#include "cli/comparison.h"

#include <string.h>

void runs_open(struct runs *runs, const struct arguments *arguments, const char *const *paths,
               size_t count) {
    size_t per_run = option_given(arguments, "as-ranks") ? count : 1;
    for (size_t i = 0; i < count; i += per_run)
        VECTOR_PUSH(runs->list,
                    (struct run){open_profiles(arguments, paths + i, per_run), paths[i]});
}

void runs_close(struct runs *runs) {
    for (size_t i = 0; i < runs->list.count; i++)
        profile_free(runs->list.items[i].profile);
    VECTOR_FREE(runs->list);
}

bool has_extension(const char *path, const char *extension) {
    const char *dot = path ? strrchr(path, '.') : NULL;
    return dot && !strcasecmp(dot + 1, extension);
}

const char *redirect_output(struct view_request *request, const struct arguments *arguments,
                            struct output_file *file) {
    const char *path = option_value(arguments, "output");
    struct error error;
    if (!path)
        return NULL;
    if (!output_file_open(file, path, &error))
        die("%s", error.message);
    request->output.stream = file->stream;
    request->output.colour = false;
    return path;
}

void finish_output(const char *path, struct output_file *file) {
    struct error error;
    if (path && !output_file_commit(file, &error))
        die("%s", error.message);
}
