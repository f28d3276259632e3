#include "rundir/tables/python_code.h"

#include "base/buffer.h"
#include "symbols/python_lines.h"

#include <string.h>

static uint32_t first_line_of(const struct arena_python_code *code) {
    return code->first_line > 0 ? (uint32_t)code->first_line : 0;
}

static uint32_t line_at(const struct arena_file *file, const struct arena_python_code *code,
                        uint32_t index) {
    if (index == PYTHON_ENTERING || index == PYTHON_NO_LINE)
        return index == PYTHON_ENTERING ? first_line_of(code) : 0;
    AUTO(buffer_free) struct buffer bytes = {0};
    for (arena_ref ref = code->lines; ref;) {
        const struct arena_python_lines *piece = (const void *)(file->bytes + ref);
        buffer_add(&bytes, piece->bytes, piece->size);
        ref = piece->next;
    }
    struct cursor table = cursor_over(bytes.data, bytes.size);
    switch (code->line_format) {
    case PYTHON_LINES_LNOTAB:
        return python_line_in_lnotab(table, code->first_line, index);
    case PYTHON_LINES_RANGES:
        return python_line_in_ranges(table, code->first_line, index);
    case PYTHON_LINES_LOCATIONS:
        return python_line_in_locations(table, code->first_line, index);
    default:
        return 0;
    }
}

uint32_t python_code_frame(struct profile *profile, struct symbolizer *symbolizer,
                           const struct arena_file *file, uint64_t frame) {
    const struct arena_python_code *code = (const void *)(file->bytes + python_frame_code(frame));
    const char *name = *code->text ? code->text : "<unnamed>";
    const char *path = code->text + strlen(code->text) + 1;
    struct function function = {.file = profile_text(profile, *path ? path : "<unknown>")};
    function.module = profile_module(profile, (struct module){.path = function.file});
    function.name =
        code->is_qualified
            ? profile_text(profile, name)
            : profile_take_text(
                  profile, symbolizer_python_name(symbolizer, path, first_line_of(code), name));
    return profile_frame(profile,
                         (struct frame){.function = profile_function(profile, function),
                                        .file = function.file,
                                        .line = line_at(file, code, python_frame_index(frame))});
}

void python_warn_if_unread(struct profile *profile, const struct arena_file *file) {
    const struct arena_python *python = file->python;
    if (!python || python->support == PYTHON_SUPPORTED)
        return;
    profile_warn(profile, "Python%s%s %s, so its stacks have native frames only.",
                 *python->version ? " " : "", python->version,
                 python->support == PYTHON_TOO_OLD ? "is older than 3.9"
                 : python->support == PYTHON_NOT_CPYTHON
                     ? "is not CPython"
                     : "is a build that nestprof does not know");
}
