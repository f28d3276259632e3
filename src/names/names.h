// Takes C++ and Fortran function names apart and shortens them. The caller frees each `char *`.
#ifndef NESTPROF_NAMES_NAMES_H
#define NESTPROF_NAMES_NAMES_H

#include <stddef.h>

// A symbol as its author wrote it, with arguments, and without the compiler's suffixes (".cold",
// ".isra.0") or a symbol version. Fortran's is "module::procedure". Other text is copied.
char *name_demangle(const char *symbol);

// Spells out the words that are results of C++'s `typeid`: Kokkos names a kernel without a label
// so.
char *name_demangle_types(const char *label);

// A demangled name without return type, argument list and qualifiers. Template arguments stay.
char *name_without_arguments(const char *name);

// The class, namespace or module that holds the function; "" when there is none.
char *name_scope(const char *name);

// The rest of `name` after that scope; all of it if it does not start with one.
const char *name_own_part(const char *name);

// Fits valid UTF-8 into `width` characters. It gives up arguments, template arguments and outer
// namespaces in turn, and then letters, keeping something of both class and method.
char *name_shorten(const char *name, size_t width);

// What a script needs to shorten a printable name alike, when it knows the width. As lines: the own
// part, the bare class (or nothing), the bare method, and then ever shorter forms that cut no word.
// NULL if the name has only letters to give up.
char *name_forms(const char *name);

#endif
