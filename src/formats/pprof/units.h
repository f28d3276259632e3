// The units that pprof's files and tables use.
#ifndef NESTPROF_FORMATS_PPROF_UNITS_H
#define NESTPROF_FORMATS_PPROF_UNITS_H

#include "base/quantity.h"

struct pprof_unit {
    enum unit ours;
    double scale;
};

struct pprof_unit pprof_unit_named(const char *name);

#endif
