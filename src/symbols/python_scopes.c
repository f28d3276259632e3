#include "symbols/python_scopes.h"

#include "base/source_file.h"
#include "base/text.h"
#include "base/words.h"

#define DEEPEST_SCOPE 100 // as in CPython

// A `def` or a `class`. The first scope of a file is the module.
struct scope {
    char *name; // qualified
    uint32_t parent, depth;
    size_t indent;
    bool is_class;
};

struct line {
    uint32_t defines; // the scope whose statement, with its decorators, begins here; or 0
    uint32_t holder;  // of its expressions
    bool has_lambda, has_bracket_or_for;
};

struct python_outline {
    VECTOR(struct scope) scopes;
    VECTOR(struct line) lines;
};

struct scan {
    struct python_outline *outline;
    const char *at;
    uint32_t scope;
    size_t first_decorator; // its line; 0 if none is waiting for its statement
};

static char *name_within(const struct scope *scope, const char *name, size_t size) {
    const char *link = !scope->depth ? "" : scope->is_class ? "." : ".<locals>.";
    return format_text("%s%s%.*s", scope->name, link, (int)size, name);
}

static struct line *present_line(const struct scan *scan) {
    return &scan->outline->lines.items[scan->outline->lines.count - 1];
}

static void advance(struct scan *scan) {
    if (*scan->at && *scan->at++ == '\n')
        VECTOR_PUSH(scan->outline->lines, (struct line){.holder = scan->scope});
}

static void skip_escape(struct scan *scan) {
    scan->at += scan->at[1] == '\r' ? 2 : 1;
    advance(scan);
}

static void skip_string(struct scan *scan) {
    const char *opening = scan->at;
    size_t size = opening[1] == *opening && opening[2] == *opening ? 3 : 1;
    for (scan->at += size; *scan->at && strncmp(scan->at, opening, size) != 0;)
        if (*scan->at == '\\')
            skip_escape(scan);
        else
            advance(scan);
    scan->at += *scan->at ? size : 0;
}

static bool take_keyword(const char **text, const char *keyword) {
    const char *rest = *text;
    if (!take_text(&rest, keyword) || !is_blank(*rest))
        return false;
    *text = skip_blanks(rest);
    return true;
}

// Returns the scope that the statement opens, or 0.
static uint32_t open_scope(struct scan *scan, size_t indent) {
    struct python_outline *outline = scan->outline;
    const char *name = scan->at;
    take_keyword(&name, "async");
    bool is_class = take_keyword(&name, "class");
    const struct scope *parent = &outline->scopes.items[scan->scope];
    if ((!is_class && !take_keyword(&name, "def")) || parent->depth == DEEPEST_SCOPE)
        return 0;
    struct scope scope = {name_within(parent, name, strcspn(name, " \t\r\n\\(:")), scan->scope,
                          parent->depth + 1, indent, is_class};
    size_t first_line = scan->first_decorator ?: outline->lines.count;
    outline->lines.items[first_line - 1].defines = (uint32_t)outline->scopes.count;
    VECTOR_PUSH(outline->scopes, scope);
    return (uint32_t)outline->scopes.count - 1;
}

// Defaults and annotations belong to the scope around, and what follows the colon to `opened`.
static void skip_logical_line(struct scan *scan, uint32_t opened) {
    for (int brackets = 0; *scan->at && (*scan->at != '\n' || brackets > 0);) {
        char next = *scan->at;
        struct line *line = present_line(scan);
        line->has_lambda |= text_starts_with(scan->at, "lambda");
        line->has_bracket_or_for |= strchr("([{", next) || text_starts_with(scan->at, "for ");
        brackets += (strchr("([{", next) != NULL) - (strchr(")]}", next) != NULL);
        if (next == ':' && !brackets && opened) {
            scan->scope = opened;
            line->holder = strchr("#\r\n", *skip_blanks(scan->at + 1)) ? line->holder : opened;
        }
        if (next == '#')
            scan->at += strcspn(scan->at, "\n");
        else if (next == '"' || next == '\'')
            skip_string(scan);
        else if (next == '\\')
            skip_escape(scan);
        else
            advance(scan);
    }
    advance(scan);
}

static void read_logical_line(struct scan *scan) {
    size_t indent = strspn(scan->at, " \t");
    scan->at += indent;
    uint32_t opened = 0;
    if (!strchr("#\f\r\n", *scan->at)) {
        const struct scope *scopes = scan->outline->scopes.items;
        while (scan->scope && scopes[scan->scope].indent >= indent)
            scan->scope = scopes[scan->scope].parent;
        present_line(scan)->holder = scan->scope;
        opened = open_scope(scan, indent);
        scan->first_decorator =
            *scan->at == '@' ? scan->first_decorator ?: scan->outline->lines.count : 0;
    }
    skip_logical_line(scan, opened);
}

static struct python_outline outline_of(const char *path) {
    struct python_outline outline = {0};
    struct source_file file;
    struct error ignored;
    if (*path != '/' || !source_file_open(&file, path, &(struct source_folders){0}, &ignored))
        return outline;
    VECTOR_PUSH(outline.scopes, (struct scope){.name = copy_text("")});
    VECTOR_PUSH(outline.lines, (struct line){0});
    for (struct scan scan = {.outline = &outline, .at = file.bytes}; *scan.at;)
        read_logical_line(&scan);
    source_file_close(&file);
    return outline;
}

static bool may_begin(struct line line, const char *anonymous) {
    if (!strcmp(anonymous, "<lambda>"))
        return line.has_lambda;
    return line.has_bracket_or_for &&
           (!strcmp(anonymous, "<genexpr>") || ends_with(anonymous, "comp>"));
}

char *python_qualified_name(struct python_scopes *scopes, const char *path, uint32_t first_line,
                            const char *name) {
    uint32_t id = dictionary_intern(&scopes->paths, path, strlen(path));
    if (id == scopes->outlines.count)
        VECTOR_PUSH(scopes->outlines, outline_of(path));
    const struct python_outline *outline = &scopes->outlines.items[id];
    if (!first_line || first_line > outline->lines.count)
        return copy_text(name);
    struct line line = outline->lines.items[first_line - 1];
    if (may_begin(line, name))
        return name_within(&outline->scopes.items[line.holder], name, strlen(name));
    const char *defined = outline->scopes.items[line.defines].name, *dot = strrchr(defined, '.');
    return copy_text(dot && !strcmp(dot + 1, name) ? defined : name);
}

void python_scopes_free(struct python_scopes *scopes) {
    for (size_t i = 0; i < scopes->outlines.count; i++) {
        struct python_outline *outline = &scopes->outlines.items[i];
        for (size_t scope = 0; scope < outline->scopes.count; scope++)
            free(outline->scopes.items[scope].name);
        VECTOR_FREE(outline->scopes);
        VECTOR_FREE(outline->lines);
    }
    VECTOR_FREE(scopes->outlines);
    dictionary_free(&scopes->paths);
}
