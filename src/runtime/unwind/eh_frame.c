#include "runtime/unwind/eh_frame.h"

enum {
    PE_ABSPTR = 0x00,
    PE_ULEB128 = 0x01,
    PE_UDATA2 = 0x02,
    PE_UDATA4 = 0x03,
    PE_UDATA8 = 0x04,
    PE_SLEB128 = 0x09,
    PE_SDATA2 = 0x0a,
    PE_SDATA4 = 0x0b,
    PE_SDATA8 = 0x0c,
    PE_FORMAT_MASK = 0x0f,
    PE_PCREL = 0x10,
    PE_DATAREL = 0x30,

    INDEX_ENTRY_SIZE = 8,
    LONGEST_RECORD = 1 << 20, // bounds the time that a damaged length can cost
};

static uint64_t read_number(struct cursor *cursor, uint8_t encoding) {
    switch (encoding & PE_FORMAT_MASK) {
    case PE_ABSPTR:
        return cursor_unsigned(cursor, sizeof(uintptr_t));
    case PE_ULEB128:
        return cursor_uleb(cursor);
    case PE_UDATA2:
        return cursor_unsigned(cursor, 2);
    case PE_UDATA4:
        return cursor_unsigned(cursor, 4);
    case PE_UDATA8:
    case PE_SDATA8:
        return cursor_unsigned(cursor, 8);
    case PE_SLEB128:
        return (uint64_t)cursor_sleb(cursor);
    case PE_SDATA2:
        return (uint64_t)cursor_signed(cursor, 2);
    case PE_SDATA4:
        return (uint64_t)cursor_signed(cursor, 4);
    default:
        cursor->failed = true;
        return 0;
    }
}

uintptr_t eh_frame_pointer(struct cursor *cursor, uint8_t encoding) {
    unsigned relation = encoding & ~PE_FORMAT_MASK;
    if (relation != PE_ABSPTR && relation != PE_PCREL)
        cursor->failed = true;
    uintptr_t base = relation == PE_PCREL ? cursor->at : 0;
    return base + read_number(cursor, encoding);
}

static uint8_t read_byte(struct cursor *cursor) {
    return (uint8_t)cursor_unsigned(cursor, 1);
}

// The contents of the record at `address`, after its length.
static struct cursor open_record(struct reader *reader, uintptr_t address) {
    struct cursor cursor = cursor_at(reader, address, LONGEST_RECORD);
    uint64_t length = cursor_unsigned(&cursor, 4);
    if (length == UINT32_MAX)
        length = cursor_unsigned(&cursor, 8);
    return cursor_take(&cursor, length);
}

// Each letter after the leading 'z' announces a field of `data`.
static bool parse_augmentation(struct cursor letters, struct cursor data, struct fde *fde) {
    for (;;) {
        switch (read_byte(&letters)) {
        case '\0':
            return !data.failed;
        case 'R':
            fde->pointer_encoding = read_byte(&data);
            break;
        case 'P': // the personality routine
            read_number(&data, read_byte(&data));
            break;
        case 'L': // the encoding of exception tables
            read_byte(&data);
            break;
        case 'S':
            fde->signal_frame = true;
            break;
        case 'B': // return addresses are signed with the second key
        case 'G': // the stack is tagged
            break;
        default:
            return false;
        }
    }
}

static bool parse_common(struct cursor cie, struct fde *fde, bool *augmented) {
    uint64_t id = cursor_unsigned(&cie, 4);
    uint8_t version = read_byte(&cie);
    if (id != 0 || (version != 1 && version != 3))
        return false;
    struct cursor letters = cie;
    while (read_byte(&cie))
        continue;
    fde->code_factor = cursor_uleb(&cie);
    fde->data_factor = (uint64_t)cursor_sleb(&cie);
    fde->return_column = version == 1 ? read_byte(&cie) : cursor_uleb(&cie);
    fde->pointer_encoding = PE_ABSPTR;
    fde->signal_frame = false;

    uint8_t first = read_byte(&letters);
    *augmented = first == 'z';
    if (first &&
        !(*augmented && parse_augmentation(letters, cursor_take(&cie, cursor_uleb(&cie)), fde)))
        return false;
    fde->common_program = cie;
    return !cie.failed;
}

bool eh_frame_parse(struct reader *reader, uintptr_t address, struct fde *fde) {
    struct cursor record = open_record(reader, address);
    uintptr_t origin = record.at;
    uint64_t distance = cursor_unsigned(&record, 4);
    bool augmented;
    if (!distance || !parse_common(open_record(reader, origin - distance), fde, &augmented))
        return false;
    fde->address = address;
    fde->start = eh_frame_pointer(&record, fde->pointer_encoding);
    fde->end = fde->start + read_number(&record, fde->pointer_encoding);
    if (augmented)
        cursor_skip(&record, cursor_uleb(&record));
    fde->program = record;
    return !record.failed;
}

bool eh_frame_find(struct reader *reader, uintptr_t index, uintptr_t pc, struct fde *fde) {
    struct cursor header = cursor_at(reader, index, 32);
    uint8_t version = read_byte(&header), section_encoding = read_byte(&header);
    uint8_t count_encoding = read_byte(&header), table_encoding = read_byte(&header);
    read_number(&header, section_encoding);
    uint64_t low = 0, high = read_number(&header, count_encoding);
    if (version != 1 || table_encoding != (PE_DATAREL | PE_SDATA4) || high > UINT32_MAX)
        return false;

    uintptr_t found = 0;
    while (low < high) {
        uint64_t middle = (low + high) / 2;
        struct cursor entry =
            cursor_at(reader, header.at + middle * INDEX_ENTRY_SIZE, INDEX_ENTRY_SIZE);
        if (index + (uintptr_t)cursor_signed(&entry, 4) <= pc) {
            found = index + (uintptr_t)cursor_signed(&entry, 4);
            low = middle + 1;
        } else {
            high = middle;
        }
        if (entry.failed)
            return false;
    }
    return found && eh_frame_parse(reader, found, fde) && fde->start <= pc && pc < fde->end;
}
