// The targets that take text: --where, and the names of functions.
#include "analysis/filter/choose.h"
#include "analysis/listings/top.h"
#include "base/text.h"
#include "formats/foreign.h"
#include "fuzz.h"
#include "names/names.h"

static struct profile *small_profile(void) {
    static const char *const names[] = {"main", "Solver::step(int)", "operator[]", "MPI_Wait"};
    struct profile *profile = profile_new("folded");
    profile_add_rank(profile, 0);
    struct table *table = foreign_sample_table(
        profile, profile_metric(profile, "cpu", MEANING_CPU_TIME, UNIT_SECONDS, 0.01, 0));
    uint32_t series = foreign_series(profile, table), node = ROOT_NODE;
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        node = table_child(table, node, foreign_frame(profile, names[i], NO_ID, 0));
        double *cell = table_cell(table, series, node);
        cell[0] = cell[1] = (double)(i * i);
    }
    return profile;
}

void fuzz_where(const struct target *target, struct bytes input) {
    (void)target;
    struct profile *profile = small_profile();
    struct selection selection = {0};
    struct query query;
    struct listing listing;
    struct error error;
    char *text = copy_bytes((const char *)input.data, input.size);
    if (!query_open(&query, profile, &selection, &error))
        abort();
    list_top(&query, &listing);
    choose_rows(&listing, &(struct row_choice){.where = text}, &error);
    listing_free(&listing);
    query_close(&query);
    profile_free(profile);
    free(text);
}

void fuzz_names(const struct target *target, struct bytes input) {
    (void)target;
    char *symbol = copy_bytes((const char *)input.data, input.size);
    char *name = name_demangle(symbol), *printable = text_printable(name);
    free(name_without_arguments(name));
    free(name_scope(name));
    for (size_t width = 1; width < 100; width += 1 + width / 2) {
        char *shorter = name_shorten(printable, width);
        if (text_width(shorter) > width)
            abort();
        free(shorter);
    }
    free(printable);
    free(name);
    free(symbol);
}
