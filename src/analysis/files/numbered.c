#include "analysis/files/numbered.h"

#include "base/buffer.h"

enum {
    MOST_APART = 16
};

#define DIGITS "0123456789"

// With a NUL, which no path has, for each number.
static uint32_t shape_of(struct dictionary *shapes, const char *path) {
    AUTO(buffer_free) struct buffer shape = {0};
    while (*path) {
        size_t digits = strspn(path, DIGITS);
        buffer_add(&shape, digits ? "" : path, 1);
        path += digits ?: 1;
    }
    return dictionary_intern(shapes, shape.data, shape.size);
}

// The two have the same shape.
static char *widened(const char *pattern, const char *path) {
    struct buffer wider = {0};
    while (*path) {
        size_t digits = strspn(path, DIGITS), size = digits ? strspn(pattern, DIGITS) ?: 1 : 1;
        bool same = size == (digits ?: 1) && !memcmp(pattern, path, size);
        buffer_add(&wider, same ? path : "*", same ? size : 1);
        path += digits ?: 1;
        pattern += size;
    }
    return buffer_take(&wider);
}

void numbered_files_add(struct numbered_files *files, const char *path) {
    if (!*path || dictionary_intern(&files->paths, path, strlen(path)) < files->shape_of.count)
        return;
    uint32_t shape = shape_of(&files->shapes, path);
    VECTOR_PUSH(files->shape_of, shape);
    if (shape == files->series.count)
        VECTOR_PUSH(files->series, (struct file_series){.pattern = copy_text(path)});
    struct file_series *series = &files->series.items[shape];
    AUTO_FREE char *narrow = series->pattern;
    series->pattern = widened(narrow, path);
    series->files++;
}

const struct file_series *numbered_files_series(const struct numbered_files *files,
                                                const char *path) {
    uint32_t id = dictionary_find(&files->paths, path, strlen(path));
    if (id == NO_ID)
        return NULL;
    const struct file_series *series = &files->series.items[files->shape_of.items[id]];
    return series->files > MOST_APART ? series : NULL;
}

void numbered_files_free(struct numbered_files *files) {
    for (size_t i = 0; i < files->series.count; i++)
        free(files->series.items[i].pattern);
    VECTOR_FREE(files->series);
    VECTOR_FREE(files->shape_of);
    dictionary_free(&files->paths);
    dictionary_free(&files->shapes);
}
