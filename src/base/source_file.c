#include "base/source_file.h"

#include "base/inputs.h"
#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

enum {
    TAB_WIDTH = 8,
    LONGEST_LINE = 1000, // bytes; generated code can be one line
    LARGEST_FILE = 256 << 20,
};

bool is_regular_file(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

static char *locate(const char *name, const struct source_folders *folders) {
    for (const char *ending = name; ending; ending = strchr(ending, '/')) {
        ending += strspn(ending, "/");
        if (text_starts_with(ending, "../"))
            continue;
        for (size_t i = 0; i < folders->paths.count; i++) {
            char *path = format_text("%s/%s", folders->paths.items[i], ending);
            if (is_regular_file(path))
                return path;
            free(path);
        }
    }
    return copy_text(name);
}

static bool load(struct source_file *file, struct error *error) {
    struct stat status;
    if (stat(file->path, &status) != 0)
        return fail(error, "%s", strerror(errno));
    if (!S_ISREG(status.st_mode))
        return fail(error, "not a regular file");
    if (status.st_size > LARGEST_FILE)
        return fail(error, "larger than %d MiB", LARGEST_FILE >> 20);
    int descriptor = open(file->path, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
    FILE *stream = descriptor < 0 ? NULL : fdopen(descriptor, "r");
    if (!stream)
        return fail(error, "%s", strerror(errno));
    inputs_add(&status);
    file->modified = status.st_mtim;
    file->bytes = allocate((size_t)status.st_size + 1, 1);
    size_t size = fread(file->bytes, 1, (size_t)status.st_size, stream);
    bool loaded = !ferror(stream) || fail(error, "%s", strerror(errno));
    fclose(stream);
    VECTOR_PUSH(file->starts, 0);
    for (size_t i = 0; i < size; i++)
        if (file->bytes[i] == '\n' || i + 1 == size)
            VECTOR_PUSH(file->starts, i + 1);
    return loaded;
}

bool source_file_open(struct source_file *file, const char *name,
                      const struct source_folders *folders, struct error *error) {
    *file = (struct source_file){.path = locate(name, folders)};
    if (load(file, error))
        return true;
    error_add_context(error, "%s", file->path);
    source_file_close(file);
    return false;
}

void source_file_close(struct source_file *file) {
    free(file->path);
    free(file->bytes);
    VECTOR_FREE(file->starts);
    *file = (struct source_file){0};
}

size_t source_file_length(const struct source_file *file) {
    return file->starts.count ? file->starts.count - 1 : 0;
}

char *source_file_line(const struct source_file *file, size_t line) {
    if (line < 1 || line > source_file_length(file))
        return NULL;
    const char *at = file->bytes + file->starts.items[line - 1];
    const char *end = file->bytes + file->starts.items[line];
    while (end > at && end[-1] && strchr(" \t\r\n", end[-1]))
        end--;
    AUTO(buffer_free) struct buffer text = {0};
    for (size_t column = 0; at < end; at++) {
        bool starts_character = (*at & 0xc0) != 0x80;
        if (text.size >= LONGEST_LINE && starts_character) {
            buffer_add_text(&text, "...");
            break;
        }
        size_t width = *at == '\t' ? TAB_WIDTH - column % TAB_WIDTH : starts_character;
        if (*at == '\t')
            buffer_printf(&text, "%*s", (int)width, "");
        else if (*at)
            buffer_add_char(&text, *at);
        else
            buffer_add_text(&text, "\\x00");
        column += width;
    }
    return text_printable(buffer_text(&text));
}
