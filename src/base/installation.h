// Finds our libraries, in the tree that holds this executable. The caller frees what these return.
#ifndef NESTPROF_BASE_INSTALLATION_H
#define NESTPROF_BASE_INSTALLATION_H

char *library_place(const char *name);     // where it would be; NULL without /proc
char *installed_library(const char *name); // its plain path; NULL if it is not there

#endif
