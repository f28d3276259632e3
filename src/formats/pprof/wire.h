// Protocol buffers' wire format, on top of the cursor.
#ifndef NESTPROF_FORMATS_PPROF_WIRE_H
#define NESTPROF_FORMATS_PPROF_WIRE_H

#include "base/cursor.h"
#include "base/vector.h"

struct field {
    uint64_t number, value; // the value is 0 for a field with a body
    bool has_body;
    struct cursor body; // its offsets are those of the whole file
};

struct integers {
    VECTOR(uint64_t) list;
};

// False at the end, or on a failure of the cursor.
bool wire_field(struct cursor *message, struct field *field);
// Adds a repeated integer, whether or not it is packed.
void wire_integers(struct field *field, struct integers *integers);
// Passes a failure in the field's body on to the message.
void wire_close(struct cursor *message, const struct field *field);

#endif
