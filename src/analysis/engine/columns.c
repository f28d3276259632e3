#include "analysis/engine/columns.h"

#include "analysis/engine/transfers.h"
#include "base/text.h"

#include <math.h>
#include <string.h>

static double self_share(const struct listing *listing, const struct row *row) {
    return row->self / listing->total;
}

static double total_share(const struct listing *listing, const struct row *row) {
    return row->total / listing->total;
}

static double running_share(const struct listing *listing, const struct row *row) {
    return row->running / listing->total;
}

static double parent_share(const struct listing *listing, const struct row *row) {
    return row->total / (row->depth ? row->parent_total : listing->total);
}

static double calls_per_parent(const struct listing *listing, const struct row *row) {
    (void)listing;
    return row->calls / (row->depth ? row->parent_calls : 1);
}

static double per_second(const struct listing *listing, double rate) {
    return listing->unit == UNIT_SECONDS && rate > 0 ? rate : NAN;
}

static double flop_rate(const struct listing *listing, const struct row *row) {
    return per_second(listing, row_amount(row, MEANING_FLOPS) * 1e-6 / row->total);
}

static double byte_rate(const struct listing *listing, const struct row *row) {
    return per_second(listing, transfer_rate(row, row_amount(row, MEANING_MESSAGE_BYTES) / 0x1p20));
}

static double reduction_rate(const struct listing *listing, const struct row *row) {
    return per_second(listing, transfer_rate(row, row_amount(row, MEANING_REDUCTIONS)));
}

// Without sample counts, SimpleProfiler's names stand for the values themselves.
static double self_weight(const struct listing *listing, const struct row *row) {
    return isnan(listing->samples) ? row->self : row->self_samples;
}

static double total_weight(const struct listing *listing, const struct row *row) {
    return isnan(listing->samples) ? row->total : row->total_samples;
}

#define AT(field) .offset = offsetof(struct row, field)

static const struct row_column columns[] = {
    {"self", "self", TYPE_VALUE, AT(self)},
    {"total", "total", TYPE_VALUE, AT(total)},
    {"calls", "calls", TYPE_NUMBER, AT(calls)},
    {"min", "min @rank", TYPE_VALUE, AT(min)},
    {"max", "max @rank", TYPE_VALUE, AT(max)},
    {"name", "name", TYPE_TEXT, AT(label.name)},
    {"module", "module", TYPE_TEXT, AT(label.module)},
    {"stage", "stage", TYPE_TEXT, AT(label.stage)},
    {"nsmp", NULL, TYPE_SAMPLES, .work_out = self_weight},
    {"psmp", "self %", TYPE_SHARE, .work_out = self_share},
    {"nsub", NULL, TYPE_SAMPLES, .work_out = total_weight},
    {"psub", "total %", TYPE_SHARE, .work_out = total_share},
    {"running", "running %", TYPE_SHARE, .work_out = running_share},
    {"parent_share", "% parent", TYPE_SHARE, .work_out = parent_share},
    {"per_parent", "per parent", TYPE_NUMBER, .work_out = calls_per_parent},
    {"flops", "flops", TYPE_AMOUNT, .meaning = MEANING_FLOPS},
    {"messages", NULL, TYPE_AMOUNT, .meaning = MEANING_MESSAGES},
    {"bytes", NULL, TYPE_AMOUNT, .meaning = MEANING_MESSAGE_BYTES, .unit = UNIT_BYTES},
    {"reductions", NULL, TYPE_AMOUNT, .meaning = MEANING_REDUCTIONS},
    {"flop_rate", "MFlop/s", TYPE_NUMBER, .work_out = flop_rate},
    {"byte_rate", "MiB/s", TYPE_NUMBER, .work_out = byte_rate},
    {"reduction_rate", "reduct/s", TYPE_NUMBER, .work_out = reduction_rate},
    {"longest", NULL, TYPE_NUMBER, AT(longest), .unit = UNIT_SECONDS},
    {"thread_sum", "all threads", TYPE_VALUE, AT(thread_sum)},
    {"cpu", NULL, TYPE_NUMBER, AT(sampled_self), .unit = UNIT_SECONDS},
    {"cpu_total", NULL, TYPE_NUMBER, AT(sampled_total), .unit = UNIT_SECONDS},
    {"self_samples", NULL, TYPE_SAMPLES, AT(self_samples)},
    {"total_samples", NULL, TYPE_SAMPLES, AT(total_samples)},
    {"min_rank", NULL, TYPE_NUMBER, AT(min_rank)},
    {"max_rank", NULL, TYPE_NUMBER, AT(max_rank)},
    {"ranks_present", NULL, TYPE_NUMBER, AT(ranks_present)},
    {"vector", "vector", TYPE_SHARE, AT(mix.vector)},
    {"vector_bits", "bits", TYPE_NUMBER, AT(mix.vector_bits)},
    {"memory_share", "memory", TYPE_SHARE, AT(mix.memory)},
    {"division_share", "division", TYPE_SHARE, AT(mix.division)},
    {"full_name", NULL, TYPE_TEXT, AT(label.full_name)},
    {"file", NULL, TYPE_TEXT, AT(label.file)},
};

const struct row_column *row_column(const char *name) {
    for (size_t i = 0; i < COUNT_OF(columns); i++)
        if (!strcmp(columns[i].name, name))
            return &columns[i];
    return NULL;
}

bool column_is_ratio(const struct row_column *column) {
    return column->place && column->title;
}

bool column_is_counter(const struct row_column *column) {
    return column->place && !column_is_ratio(column) &&
           (column->meaning == MEANING_COUNTER || column->meaning == MEANING_PLAIN);
}

const struct row_column *listing_column(const struct listing *listing, const char *name,
                                        struct error *error) {
    const struct row_column *common = row_column(name), *own;
    if (common && common->type != TYPE_AMOUNT)
        return common;
    for (own = listing->amounts; own && own->name; own++)
        if (!strcmp(own->name, name) ||
            (text_starts_with(name, USER_PREFIX) && own->meaning == MEANING_COUNTER &&
             !strcmp(own->name, name + strlen(USER_PREFIX))))
            return own;
    for (size_t i = 0; !common && i < COUNT_OF(columns); i++)
        if (columns[i].title && !strcmp(columns[i].title, name))
            common = &columns[i];
    if (common)
        return common;
    AUTO(buffer_free) struct buffer valid = {0};
    for (size_t i = 0; i < COUNT_OF(columns); i++)
        text_add_item(&valid, columns[i].name);
    for (own = listing->amounts; own && own->name; own++)
        if (!row_column(own->name))
            text_add_item(&valid, own->name);
    error_set(error, "there is no column '%s'. The columns are %s", name, valid.data);
    return NULL;
}

enum unit column_unit(const struct listing *listing, const struct row_column *column) {
    return column->type == TYPE_VALUE ? listing->unit : column->unit;
}

double row_amount(const struct row *row, enum meaning meaning) {
    for (size_t i = 0; row->amounts.values && row->amounts.columns[i].name; i++)
        if (row->amounts.columns[i].meaning == meaning)
            return row->amounts.values[i];
    return NAN;
}

double row_number(const struct listing *listing, const struct row *row,
                  const struct row_column *column) {
    if (column->work_out)
        return column->work_out(listing, row);
    if (column_is_ratio(column))
        return row->amounts.values ? row->amounts.values[column->place - 1] : NAN;
    if (column->type != TYPE_AMOUNT)
        return *(const double *)((const char *)row + column->offset);
    return column->place && row->amounts.values ? row->amounts.values[column->place - 1]
                                                : row_amount(row, column->meaning);
}

const char *row_text(const struct row *row, const struct row_column *column) {
    return *(const char *const *)((const char *)row + column->offset);
}
