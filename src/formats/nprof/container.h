// The outside of a .nprof file: a header, compressed sections, and their directory.
#ifndef NESTPROF_FORMATS_NPROF_CONTAINER_H
#define NESTPROF_FORMATS_NPROF_CONTAINER_H

#include "base/buffer.h"
#include "base/cursor.h"
#include "base/vector.h"

#include <stdio.h>

#define SECTION_REQUIRED 1U

struct section {
    char type[5];
    uint32_t flags;
    uint32_t table;                 // or NO_ID
    uint32_t first_rank, last_rank; // bounds on the indices of the ranks within, or NO_ID
    uint32_t size, stored_size, checksum;
    size_t offset;
};

struct section section_of_type(const char *type, uint32_t flags, uint32_t table);
bool section_is(const struct section *section, const char *type);

struct container_writer {
    FILE *stream; // borrowed; its owner checks for failed writes
    struct buffer directory;
    uint64_t size, stored_size; // of all sections so far
};

void container_begin(struct container_writer *writer, FILE *stream);
// Works out the section's sizes and checksum.
bool container_add(struct container_writer *writer, struct section section,
                   const struct buffer *contents, struct error *error);
// The same in two steps, of which the first needs no writer. It replaces `stored`. Each of the
// pieces gets codes of its own, which suits unlike ones, and is cheap if it repeats an earlier one.
bool container_compress(struct section *section, const struct buffer *pieces, size_t count,
                        struct buffer *stored, struct error *error);
void container_add_stored(struct container_writer *writer, struct section section,
                          const struct buffer *stored);
void container_finish(struct container_writer *writer);
void container_writer_free(struct container_writer *writer);

struct container {
    const uint8_t *bytes; // borrowed
    bool mapped;          // from a file, so that pages which have been read can be given back
    VECTOR(struct section) sections;
};

// Checks the directory and every limit. Close the container whatever the result.
bool container_open(struct container *container, const uint8_t *bytes, size_t size,
                    struct error *error);
bool container_check(const struct container *container, struct error *error); // every checksum

// Checks the section and puts a cursor over its contents. After a success, end the section: that
// frees them, and fails unless the cursor took them all without objection.
bool container_expand(const struct container *container, const struct section *section,
                      struct cursor *contents, struct error *error);
bool container_end_section(struct cursor *contents, struct error *error);
void container_close(struct container *container);

// Names the section before the error's message. Always false.
bool fail_in_section(struct error *error, const struct section *section);

#endif
