#include "base/quantity.h"

#include "base/memory.h"

#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const struct quantity unknown = {"-"};

static PRINTF_LIKE(1) struct quantity spelt(const char *format, ...) {
    struct quantity result;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(result.text, sizeof result.text, format, arguments);
    va_end(arguments);
    return result;
}

// At least three significant digits.
static struct quantity with_unit(double value, const char *unit) {
    double size = fabs(value);
    int decimals = (size < 99.95) + (size < 9.995);
    if (size >= 1e15 || (size < 0.1 && size > 0))
        return spelt("%.3g%s", value, unit);
    return spelt("%.*f%s", size == 0 ? 0 : decimals, value, unit);
}

struct quantity in_seconds(double value) {
    if (isnan(value))
        return unknown;
    double size = fabs(value);
    if (size == 0)
        return with_unit(0, "");
    if (size >= 0.9995)
        return with_unit(value, " s");
    if (size >= 0.9995e-3)
        return with_unit(value * 1e3, " ms");
    return size >= 0.9995e-6 ? with_unit(value * 1e6, " us") : with_unit(value * 1e9, " ns");
}

struct quantity in_moment(double seconds) {
    if (!(seconds >= 600))
        return in_seconds(seconds);
    return seconds < 36000 ? with_unit(seconds / 60, " min") : with_unit(seconds / 3600, " h");
}

struct quantity in_bytes(double value) {
    static const char *const units[] = {" KiB", " MiB", " GiB", " TiB", " PiB"};
    if (isnan(value))
        return unknown;
    if (fabs(value) < 1024)
        return spelt("%.4g B", value);
    size_t unit = 0;
    for (value /= 1024; fabs(value) >= 1024 && unit + 1 < COUNT_OF(units); unit++)
        value /= 1024;
    return with_unit(value, units[unit]);
}

struct quantity in_count(double value) {
    if (isnan(value))
        return unknown;
    if (fabs(value) >= 1e15 || (fabs(value) < 999.5 && value != round(value)))
        return with_unit(value, "");
    char digits[24];
    int size = snprintf(digits, sizeof digits, "%.0f", fabs(value));
    struct quantity result = {{0}};
    char *next = result.text;
    if (value < 0)
        *next++ = '-';
    for (int i = 0; i < size; i++) {
        if (i && (size - i) % 3 == 0)
            *next++ = ',';
        *next++ = digits[i];
    }
    return result;
}

struct quantity in_percent(double fraction) {
    if (!isfinite(fraction))
        return unknown;
    double percent = fabs(fraction) < 5e-5 ? 0 : fmin(fmax(100 * fraction, -1e12), 1e12);
    return spelt("%.*f%%", fabs(percent) < 0.095 && fabs(percent) >= 0.005 ? 2 : 1, percent);
}

struct quantity in_fixed(double value, int decimals) {
    return fabs(value) < 1e15 ? spelt("%.*f", decimals, value) : in_count(value);
}

struct quantity in_full(double value) {
    if (!isfinite(value))
        return unknown;
    // Fifteen digits drop the noise that scaling leaves; only whole counts need more.
    bool whole = value == round(value) && fabs(value) < 1e19;
    if (whole && fabs(value) < 0x1p63) // three times as quick
        return spelt("%lld", (long long)value);
    return whole ? spelt("%.0f", value + 0.0) : spelt("%.15g", value);
}

const char *const unit_names[] = {"count", "seconds", "bytes", "percent", ""};

enum unit unit_named(const char *name) {
    enum unit unit = UNIT_COUNT;
    while (unit < UNIT_OTHER && strcmp(name, unit_names[unit]) != 0)
        unit++;
    return unit;
}

struct quantity quantity(double value, enum unit unit) {
    return unit == UNIT_SECONDS ? in_seconds(value)
           : unit == UNIT_BYTES ? in_bytes(value)
                                : in_count(value);
}
