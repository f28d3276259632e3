// The words in a picture, and the room that they take. The caller frees each text.
#ifndef NESTPROF_VIEWS_PICTURES_LETTERING_H
#define NESTPROF_VIEWS_PICTURES_LETTERING_H

#include "analysis/engine/listing.h"

#define PICTURE_FONTS "Helvetica, Arial, 'Liberation Sans', sans-serif"

// The width of printable text in those fonts, in the unit of `size`.
double lettering_width(const char *text, double size);

// Any bytes, as a printable name no wider than `room`; "" if too little would be left.
char *lettering_fit(const char *name, double size, double room);

// The same, but from where the name starts to differ from `other`.
char *lettering_fit_difference(const char *name, const char *other, double size, double room);

char *describe_listing(const struct listing *listing);            // "2.03 s of cpu, mean of..."
char *describe_cost(const struct listing *listing, double value); // "812 ms (40.0%)"
char *describe_row(const struct listing *listing, const struct row *row); // lines, for a tooltip

#endif
