#include "analysis/filter/columns.h"

#include "base/text.h"

#include <math.h>
#include <string.h>

static const struct row_column columns[] = {
    {"self", TYPE_VALUE, offsetof(struct row, self)},
    {"total", TYPE_VALUE, offsetof(struct row, total)},
    {"calls", TYPE_COUNT, offsetof(struct row, calls)},
    {"min", TYPE_VALUE, offsetof(struct row, min)},
    {"max", TYPE_VALUE, offsetof(struct row, max)},
    {"name", TYPE_TEXT, offsetof(struct row, label.name)},
    {"module", TYPE_TEXT, offsetof(struct row, label.module)},
    {"stage", TYPE_TEXT, offsetof(struct row, label.stage)},
    {"nsmp", TYPE_SAMPLES, offsetof(struct row, self_samples)},
    {"psmp", TYPE_PERCENT, offsetof(struct row, self)},
    {"nsub", TYPE_SAMPLES, offsetof(struct row, total_samples)},
    {"psub", TYPE_PERCENT, offsetof(struct row, total)},
};

const struct row_column *row_column_named(const char *name, struct error *error) {
    for (size_t i = 0; i < COUNT_OF(columns); i++)
        if (!strcmp(columns[i].name, name))
            return &columns[i];
    struct buffer valid = {0};
    for (size_t i = 0; i < COUNT_OF(columns); i++)
        text_add_item(&valid, columns[i].name);
    error_set(error, "there is no column '%s'. The columns are %s", name, valid.data);
    buffer_free(&valid);
    return NULL;
}

double row_number(const struct listing *listing, const struct row *row,
                  const struct row_column *column) {
    double value = *(const double *)((const char *)row + column->offset);
    if (column->type == TYPE_PERCENT)
        return 100 * value / listing->total;
    // Without sample counts, the older names stand for the values themselves.
    if (column->type == TYPE_SAMPLES && isnan(listing->samples))
        return column->offset == offsetof(struct row, self_samples) ? row->self : row->total;
    return value;
}

const char *row_text(const struct row *row, const struct row_column *column) {
    const char *text = *(const char *const *)((const char *)row + column->offset);
    return text ? text : "";
}
