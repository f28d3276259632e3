#include "formats/pprof/units.h"

#include "base/memory.h"

#include <string.h>

struct pprof_unit pprof_unit_named(const char *name) {
    static const struct {
        const char *short_name, *long_name;
        struct pprof_unit unit;
    } units[] = {
        {"", "count", {UNIT_COUNT, 1}},
        {"samples", "objects", {UNIT_COUNT, 1}},
        {"ns", "nanoseconds", {UNIT_SECONDS, 1e-9}},
        {"us", "microseconds", {UNIT_SECONDS, 1e-6}},
        {"ms", "milliseconds", {UNIT_SECONDS, 1e-3}},
        {"s", "seconds", {UNIT_SECONDS, 1}},
        {"mins", "minutes", {UNIT_SECONDS, 60}},
        {"hrs", "hours", {UNIT_SECONDS, 3600}},
        {"days", "day", {UNIT_SECONDS, 86400}},
        {"B", "bytes", {UNIT_BYTES, 1}},
        {"kB", "kilobytes", {UNIT_BYTES, 0x1p10}},
        {"MB", "megabytes", {UNIT_BYTES, 0x1p20}},
        {"GB", "gigabytes", {UNIT_BYTES, 0x1p30}},
        {"TB", "terabytes", {UNIT_BYTES, 0x1p40}},
        {"PB", "petabytes", {UNIT_BYTES, 0x1p50}},
    };
    for (size_t i = 0; i < COUNT_OF(units); i++)
        if (!strcmp(name, units[i].short_name) || !strcmp(name, units[i].long_name))
            return units[i].unit;
    return (struct pprof_unit){UNIT_OTHER, 1};
}
