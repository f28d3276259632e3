// The units that pprof's files and tables use.
#ifndef NESTPROF_FORMATS_PPROF_UNITS_H
#define NESTPROF_FORMATS_PPROF_UNITS_H

struct pprof_unit {
    const char *ours; // NULL for a unit that is not known
    double scale;
};

struct pprof_unit pprof_unit_named(const char *name);

#endif
