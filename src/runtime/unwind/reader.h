// Reads memory that may not be there. Signal safe, and never faults.
#ifndef NESTPROF_RUNTIME_UNWIND_READER_H
#define NESTPROF_RUNTIME_UNWIND_READER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "runtime/unwind/mapping.h"

enum {
    READER_WINDOW = 512 // divides the page size, so a window is readable whole or not at all
};

// The watcher builds this code for the addresses of another process.
#ifndef READS_IN_PLACE
#define READS_IN_PLACE true
#endif

struct reader {
    uintptr_t low, high; // known to stay mapped, and read in place
    bool confined;       // nothing else may be read; otherwise the kernel copies it to the window
    struct address_range lasting; // never unmapped, so a page that is readable now may be copied
    uintptr_t window_address;     // 0 while the window is empty
    uint8_t window[READER_WINDOW];
};

// A position in a reader, with a limit. After one failed read, all reads give 0.
struct cursor {
    struct reader *reader;
    uintptr_t at, end;
    bool failed;
};

// Valgrind reports each probe of a page, and each read of a freed block, as the program's error.
extern bool under_valgrind;

// Copies through the kernel. False if any byte is unreadable.
bool copy_checked(void *to, uintptr_t from, size_t size);
// The same at a tenth of the cost, but it faults if the memory is unmapped meanwhile.
bool copy_probed(void *to, uintptr_t from, size_t size);

typedef uint64_t __attribute__((may_alias, aligned(1))) any_word;

// Not memcpy, which sanitizers intercept.
static inline void copy_in_place(void *to, uintptr_t from, size_t size) {
    size_t done = 0;
    for (; done + sizeof(any_word) <= size; done += sizeof(any_word))
        *(any_word *)((char *)to + done) = *(const volatile any_word *)(from + done);
    for (; done < size; done++)
        ((char *)to)[done] = *(const volatile char *)(from + done);
}

static inline void reader_init(struct reader *reader, uintptr_t low, uintptr_t high) {
    reader->low = low;
    reader->high = high;
    reader->confined = false;
    reader->lasting = (struct address_range){0};
    reader->window_address = 0;
}

bool reader_byte_outside(struct reader *reader, uintptr_t address, uint8_t *byte);
bool reader_word_outside(struct reader *reader, uintptr_t address, uintptr_t *word);

static inline bool reader_byte(struct reader *reader, uintptr_t address, uint8_t *byte) {
    if (!READS_IN_PLACE || address < reader->low || address >= reader->high)
        return reader_byte_outside(reader, address, byte);
    *byte = *(const uint8_t *)address;
    return true;
}

static inline bool reader_word(struct reader *reader, uintptr_t address, uintptr_t *word) {
    if (!READS_IN_PLACE || address < reader->low || address >= reader->high ||
        reader->high - address < sizeof *word)
        return reader_word_outside(reader, address, word);
    __builtin_memcpy(word, (const void *)address, sizeof *word);
    return true;
}

static inline struct cursor cursor_at(struct reader *reader, uintptr_t at, size_t size) {
    return (struct cursor){reader, at, size > UINTPTR_MAX - at ? UINTPTR_MAX : at + size, false};
}

static inline bool cursor_has_more(const struct cursor *cursor) {
    return !cursor->failed && cursor->at < cursor->end;
}

void cursor_skip(struct cursor *cursor, uint64_t size);

// Splits off the next `size` bytes.
struct cursor cursor_take(struct cursor *cursor, uint64_t size);

// Little-endian numbers of 1 to 8 bytes, and DWARF's numbers of variable length.
uint64_t cursor_unsigned(struct cursor *cursor, size_t size);
int64_t cursor_signed(struct cursor *cursor, size_t size);
uint64_t cursor_uleb(struct cursor *cursor);
int64_t cursor_sleb(struct cursor *cursor);

#endif
