// C++ symbols, through the C++ library's demangler.
#ifndef NESTPROF_NAMES_ITANIUM_H
#define NESTPROF_NAMES_ITANIUM_H

// The caller frees the result. NULL if the symbol is not C++, or its name is absurdly long.
char *name_from_itanium(const char *symbol);

#endif
