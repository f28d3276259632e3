// From linkers' symbols to the names in the source.
#include "base/text.h"
#include "names/itanium.h"
#include "names/names.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define FORTRAN_LETTERS "abcdefghijklmnopqrstuvwxyz0123456789_"

static size_t before_suffix(const char *text, size_t size, const char *suffix) {
    size_t length = strlen(suffix);
    return size > length && !memcmp(text + size - length, suffix, length) ? size - length : size;
}

// The size without one suffix that marks a compiler's copy or piece of a function.
static size_t before_clone_suffix(const char *text, size_t size) {
    static const struct {
        const char *word;
        bool numbered;
    } clones[] = {{".cold", false},       {".localalias", false}, {".cold", true},
                  {".localalias", true},  {".part", true},        {".isra", true},
                  {".constprop", true},   {".lto_priv", true},    {".llvm", true},
                  {".specialized", true}, {".__uniq", true}};
    size_t digits = size;
    while (digits && isdigit((unsigned char)text[digits - 1]))
        digits--;
    bool numbered = digits && digits < size && text[digits - 1] == '.';
    size_t word_end = numbered ? digits - 1 : size;
    for (size_t i = 0; i < COUNT_OF(clones); i++) {
        size_t start = before_suffix(text, word_end, clones[i].word);
        if (clones[i].numbered == numbered && start < word_end)
            return start;
    }
    return size;
}

// "memcpy@@GLIBC_2.14" has a version; "memcpy@plt" and Go's "module@v1.2/pkg.F" have none.
static size_t before_version(const char *symbol) {
    const char *at = strchr(symbol, '@');
    bool versioned = at && at > symbol && (at[1] == '@' || isupper((unsigned char)at[1]));
    return versioned && !strchr(symbol, ' ') ? (size_t)(at - symbol) : strlen(symbol);
}

static char *without_compiler_suffixes(const char *symbol) {
    size_t size = before_version(symbol);
    for (size_t shorter; (shorter = before_clone_suffix(symbol, size)) < size;)
        size = shorter;
    return copy_bytes(symbol, size);
}

// Where the part starts that says "an OpenMP body of" or "a stub for" the function before it.
static size_t role_start(const char *symbol) {
    static const char *const roles[] = {"._omp_", ".omp_outlined", "@plt"};
    for (size_t i = 0; i < COUNT_OF(roles); i++) {
        const char *found = strstr(symbol, roles[i]);
        if (found)
            return (size_t)(found - symbol);
    }
    return strlen(symbol);
}

static char *from_gfortran(const char *symbol) {
    const char *mark = text_starts_with(symbol, "__") ? strstr(symbol + 2, "_MOD_") : NULL;
    if (!mark || !islower((unsigned char)symbol[2]) || !mark[5])
        return NULL;
    return format_text("%.*s::%s", (int)(mark - symbol - 2), symbol + 2, mark + 5);
}

static char *from_intel_fortran(const char *symbol) {
    size_t size = strspn(symbol, FORTRAN_LETTERS);
    const char *mark = strstr(symbol, "_mp_");
    if (!mark || symbol[size] || symbol[size - 1] != '_' || !islower((unsigned char)symbol[0]) ||
        !islower((unsigned char)mark[4]))
        return NULL;
    return format_text("%.*s::%.*s", (int)(mark - symbol), symbol, (int)strlen(mark + 4) - 1,
                       mark + 4);
}

// "_Q", then names, each after a letter: Module, Submodule, host Function, Procedure.
static char *from_flang(const char *symbol) {
    if (!text_starts_with(symbol, "_Q"))
        return NULL;
    struct buffer name = {0};
    const char *next = symbol + 2;
    char tag = 0;
    while (*next && strchr("MSFP", *next)) {
        tag = *next++;
        size_t size = strspn(next, FORTRAN_LETTERS);
        buffer_add_text(&name, name.size ? "::" : "");
        buffer_add(&name, next, size);
        next += size;
    }
    if (tag == 'P' && !*next && name.size)
        return buffer_take(&name);
    buffer_free(&name);
    return NULL;
}

char *name_demangle(const char *symbol) {
    static char *(*const schemes[])(const char *) = {name_from_itanium, from_gfortran, from_flang,
                                                     from_intel_fortran, copy_text};
    AUTO_FREE char *whole = without_compiler_suffixes(symbol);
    size_t role = role_start(whole);
    AUTO_FREE char *function = copy_bytes(whole, role), *plain = NULL;
    for (size_t i = 0; !plain; i++)
        plain = schemes[i](function);
    return format_text("%s%s", plain, whole + role);
}

// Only a nested, local or template type, so that a label such as "3Dim" stays as it is.
static char *from_type_id(const char *text) {
    static const char prefix[] = "typeinfo name for ";
    size_t size = strlen(text);
    if (size < 8 || !strchr("NZ123456789", text[0]) || !strchr("E_", text[size - 1]))
        return NULL;
    AUTO_FREE char *symbol = format_text("_ZTS%s", text), *name = name_from_itanium(symbol);
    return name && text_starts_with(name, prefix) ? copy_text(name + strlen(prefix)) : NULL;
}

char *name_demangle_types(const char *label) {
    struct buffer name = {0};
    for (size_t size; *label; label += size) {
        size = strcspn(label, "/ ") ?: 1;
        AUTO_FREE char *word = copy_bytes(label, size), *type = from_type_id(word);
        buffer_add_text(&name, type ? type : word);
    }
    return buffer_take(&name);
}
