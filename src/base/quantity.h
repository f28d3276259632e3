// Numbers as people read them. Results are returned by value, so `in_seconds(x).text` can be passed
// straight to printf. Unknown (NAN) reads as "-".
#ifndef NESTPROF_BASE_QUANTITY_H
#define NESTPROF_BASE_QUANTITY_H

enum unit {
    UNIT_COUNT,
    UNIT_SECONDS,
    UNIT_BYTES,
    UNIT_PERCENT, // of an event whose count the file does not give
    UNIT_OTHER,   // a foreign file's own
};

extern const char *const unit_names[]; // as files and JSON spell them
enum unit unit_named(const char *name);

struct quantity {
    char text[48];
};

struct quantity quantity(double value, enum unit unit);
struct quantity in_seconds(double value);    // "812 ms"
struct quantity in_moment(double seconds);   // of a run: "12.5 s", "41.0 min", "12.0 h"
struct quantity in_bytes(double value);      // "1.50 MiB"
struct quantity in_count(double value);      // "12,345"
struct quantity in_percent(double fraction); // "12.5%"
struct quantity in_fixed(double value, int decimals);
struct quantity in_full(double value); // for programs: 15 digits

#endif
