#include "formats/pprof/wire.h"

#include "model/limits.h"

enum wire_type {
    VARINT = 0,
    FIXED64 = 1,
    DELIMITED = 2,
    FIXED32 = 5,
};

bool wire_field(struct cursor *message, struct field *field) {
    if (!cursor_left(message))
        return false;
    uint64_t key = cursor_varint(message);
    *field = (struct field){.number = key >> 3, .has_body = (key & 7) == DELIMITED};
    switch (key & 7) {
    case VARINT:
        field->value = cursor_varint(message);
        break;
    case FIXED64:
        field->value = cursor_u64(message);
        break;
    case FIXED32:
        field->value = cursor_u32(message);
        break;
    case DELIMITED: {
        size_t size = cursor_count(message, 1), start = message->offset;
        cursor_bytes(message, size);
        field->body =
            (struct cursor){.bytes = message->bytes, .size = start + size, .offset = start};
        break;
    }
    default:
        cursor_fail(message, "a field has an unknown wire type");
    }
    return !message->problem;
}

void wire_integers(struct field *field, struct integers *integers) {
    if (!field->has_body)
        VECTOR_PUSH(integers->list, field->value);
    while (cursor_left(&field->body) && integers->list.count <= DEEPEST_PATH)
        VECTOR_PUSH(integers->list, cursor_varint(&field->body));
    if (integers->list.count > DEEPEST_PATH)
        cursor_fail(&field->body, TOO_DEEP);
}

void wire_close(struct cursor *message, const struct field *field) {
    if (field->body.problem && !message->problem) {
        message->offset = field->body.offset;
        message->problem = field->body.problem;
    }
}
