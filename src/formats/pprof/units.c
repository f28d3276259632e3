#include "formats/pprof/units.h"

#include "base/memory.h"

#include <string.h>

struct pprof_unit pprof_unit_named(const char *name) {
    static const struct {
        const char *short_name, *long_name;
        struct pprof_unit unit;
    } units[] = {
        {"", "count", {"count", 1}},
        {"samples", "objects", {"count", 1}},
        {"ns", "nanoseconds", {"seconds", 1e-9}},
        {"us", "microseconds", {"seconds", 1e-6}},
        {"ms", "milliseconds", {"seconds", 1e-3}},
        {"s", "seconds", {"seconds", 1}},
        {"mins", "minutes", {"seconds", 60}},
        {"hrs", "hours", {"seconds", 3600}},
        {"days", "day", {"seconds", 86400}},
        {"B", "bytes", {"bytes", 1}},
        {"kB", "kilobytes", {"bytes", 0x1p10}},
        {"MB", "megabytes", {"bytes", 0x1p20}},
        {"GB", "gigabytes", {"bytes", 0x1p30}},
        {"TB", "terabytes", {"bytes", 0x1p40}},
        {"PB", "petabytes", {"bytes", 0x1p50}},
    };
    for (size_t i = 0; i < COUNT_OF(units); i++)
        if (!strcmp(name, units[i].short_name) || !strcmp(name, units[i].long_name))
            return units[i].unit;
    return (struct pprof_unit){NULL, 1};
}
