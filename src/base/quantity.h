// Numbers as people read them. Results are returned by value, so `in_seconds(x).text` can be passed
// straight to printf. Unknown (NAN) reads as "-".
#ifndef NESTPROF_BASE_QUANTITY_H
#define NESTPROF_BASE_QUANTITY_H

struct quantity {
    char text[48];
};

struct quantity quantity(double value, const char *unit); // by the unit of a metric or counter
struct quantity in_seconds(double value);                 // "812 ms"
struct quantity in_bytes(double value);                   // "1.50 MiB"
struct quantity in_count(double value);                   // "12,345"
struct quantity in_percent(double fraction);              // "12.5%"
struct quantity in_fixed(double value, int decimals);
struct quantity in_full(double value); // for programs: 15 digits

#endif
