#include "formats/nprof/extra_sections.h"

#include "formats/nprof/coding.h"
#include "model/batches.h"

#define HEADING_FIELDS "ii"
struct rank_heading {
    uint32_t rank, records;
};

// References are stored as the integers that they are. The caller frees the result.
static char *stored_fields(const struct extra_kind *kind) {
    char *fields = copy_text(kind->fields);
    for (char *field = fields; *field; field++)
        if (*field != EXTRA_NUMBER)
            *field = EXTRA_INTEGER;
    return fields;
}

bool encode_extras(struct buffer *out, const struct extra_set *set, uint32_t batch,
                   struct section *section) {
    struct rank_heading headings[RANKS_PER_BATCH];
    AUTO(buffer_free) struct buffer records = {0};
    size_t count = 0, size = set->kind->size;
    for (uint32_t rank = batch * RANKS_PER_BATCH;
         rank / RANKS_PER_BATCH == batch && rank < set->of_rank.count; rank++) {
        const struct buffer *own = &set->of_rank.items[rank];
        if (!own->size)
            continue;
        headings[count++] = (struct rank_heading){rank, (uint32_t)(own->size / size)};
        buffer_add(&records, own->data, own->size);
    }
    if (!count)
        return false;
    AUTO_FREE char *fields = stored_fields(set->kind);
    encode_records(out, HEADING_FIELDS, headings, count);
    encode_records(out, fields, records.data, records.size / size);
    *section = section_of_type(set->kind->type, 0, NO_ID);
    section->first_rank = headings[0].rank;
    section->last_rank = headings[count - 1].rank;
    return true;
}

static void decode_extras(struct cursor *in, const struct section *section, struct extra_set *set) {
    AUTO_FREE char *fields = stored_fields(set->kind);
    size_t ranks, count, taken = 0;
    AUTO_FREE struct rank_heading *headings = decode_records(in, HEADING_FIELDS, &ranks);
    AUTO_FREE char *records = decode_records(in, fields, &count);
    for (size_t i = 0; i < ranks && !in->problem; i++) {
        struct rank_heading own = headings[i];
        if (own.rank < section->first_rank || own.rank > section->last_rank)
            cursor_fail(in, "records are outside the ranks that the directory states");
        else if (own.records <= count - taken)
            extra_set_add(set, own.rank, records + taken * set->kind->size, own.records);
        else
            cursor_fail(in, "it has fewer records than its ranks claim");
        taken += own.records;
    }
    if (taken != count)
        cursor_fail(in, "it has more records than its ranks claim");
}

static bool expand_extras(const struct container *container, const struct section *section,
                          struct extra_set *set, struct error *error) {
    struct cursor in;
    if (!container_expand(container, section, &in, error))
        return false;
    decode_extras(&in, section, set);
    return container_end_section(&in, error);
}

static bool load_extras(void *source, struct extra_set *set, uint32_t batch, uint64_t place,
                        struct error *error) {
    const struct indexed_file *indexed = source;
    const struct section *section = &indexed->container.sections.items[place];
    (void)batch;
    if (expand_extras(&indexed->container, section, set, error))
        return true;
    fail_in_section(error, section);
    return fail_in(error, "%s", indexed->path);
}

struct extra_set *set_of_section(const struct profile *profile, const struct section *section) {
    for (size_t i = 0; extra_kinds[i]; i++)
        if (section_is(section, extra_kinds[i]->type))
            return &profile->extras[i];
    return NULL;
}

bool read_extras(const struct profile *profile, const struct container *container,
                 const struct section *section, struct indexed_file *indexed, struct error *error) {
    struct extra_set *set = set_of_section(profile, section);
    uint32_t batch = section->first_rank / RANKS_PER_BATCH;
    if (section->last_rank >= profile->ranks.count || section->last_rank / RANKS_PER_BATCH != batch)
        return fail(error, "its ranks are not those of one batch");
    if (batch < set->places.count || section->first_rank < set->of_rank.count)
        return fail(error, "it is repeated or out of order");
    if (!indexed)
        return expand_extras(container, section, set, error);
    set->load = load_extras;
    set->source = indexed;
    extra_set_place(set, batch, (uint64_t)(section - container->sections.items));
    return true;
}
