// Takes C++ and Fortran function names apart and shortens them. The caller frees each result.
#ifndef NESTPROF_NAMES_NAMES_H
#define NESTPROF_NAMES_NAMES_H

#include <stddef.h>

// A symbol as its author wrote it, with arguments, and without the compiler's suffixes (".cold",
// ".isra.0") or a symbol version. Fortran's is "module::procedure". Other text is copied.
char *name_demangle(const char *symbol);

// A demangled name without return type, argument list and qualifiers. Template arguments stay.
char *name_without_arguments(const char *name);

// The class, namespace or module that holds the function; "" when there is none.
char *name_scope(const char *name);

// Fits valid UTF-8 into `width` characters. It gives up arguments, template arguments and outer
// namespaces in turn, and then letters, keeping something of both class and method.
char *name_shorten(const char *name, size_t width);

#endif
