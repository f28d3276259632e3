#include "base/duration.h"

#include <stdlib.h>
#include <string.h>

#define LONGEST (10 * 365 * 24 * 3600.0)

bool duration_parse(const char *text, double *seconds) {
    static const struct {
        const char *name;
        double seconds;
    } units[] = {{"", 1}, {"ms", 1e-3}, {"s", 1}, {"min", 60}, {"h", 3600}};
    char *unit;
    double number = strtod(text, &unit);
    // strtod also takes signs, hexadecimal and "inf".
    if (unit == text || strspn(text, "0123456789.") != (size_t)(unit - text))
        return false;
    for (size_t i = 0; i < sizeof units / sizeof *units; i++)
        if (!strcmp(unit + (*unit == ' '), units[i].name))
            return (*seconds = number * units[i].seconds) <= LONGEST;
    return false;
}
