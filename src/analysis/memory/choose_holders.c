#include "analysis/memory/choose_holders.h"

#include "analysis/engine/columns.h"

#include <math.h>
#include <string.h>

#define AMOUNT(name, number)                                                                       \
    { name, NULL, TYPE_AMOUNT, UNIT_BYTES, .place = (number) }

static const struct row_column amounts[] = {
    AMOUNT("peak", 1), AMOUNT("at_end", 2), AMOUNT("allocated", 3), AMOUNT("growth", 4), {0}};

typedef double amount_values[COUNT_OF(amounts) - 1];

bool choose_holders(struct memory *memory, const struct row_choice *choice, struct error *error) {
    size_t count = memory->holders.count;
    AUTO_FREE struct holder *holders = allocate(count, sizeof *holders);
    AUTO_FREE amount_values *values = allocate(count, sizeof *values);
    AUTO(listing_free)
    struct listing listing = {
        .unit = UNIT_BYTES, .total = memory->peak, .samples = NAN, .amounts = amounts};
    for (uint32_t i = 0; i < count; i++) {
        struct holder holder = holders[i] = memory->holders.items[i];
        struct row row = row_unknown((struct label){.name = holder.name,
                                                    .full_name = holder.name,
                                                    .module = holder.module,
                                                    .file = holder.file,
                                                    .function = NO_ID});
        memcpy(values[i],
               (amount_values){holder.peak, holder.at_end, holder.allocated, holder.growth},
               sizeof *values);
        row.position = i;
        row.self = row.total = holder.peak;
        row.amounts = (struct amounts){amounts, values[i]};
        VECTOR_PUSH(listing.rows, row);
    }
    struct row_choice unlimited = *choice;
    unlimited.limit = 0;
    if (!choose_rows(&listing, &unlimited, error))
        return false;
    memory->holders.count = listing.rows.count;
    for (size_t i = 0; i < listing.rows.count; i++)
        memory->holders.items[i] = holders[listing.rows.items[i].position];
    memory->filtered = choice->match || choice->where;
    return true;
}
