// PETSc's `-log_view :FILE:ascii_csv`: a row for each rank, stage and event, with inclusive values.
#include "analysis/engine/abilities.h"
#include "analysis/listings/stage_table.h"
#include "base/quantity.h"
#include "base/text.h"
#include "views/export/export.h"

#include <math.h>
#include <string.h>

// The format has no quoting.
static void put_name(struct export *export, const char *name) {
    AUTO_FREE char *field = copy_text(name);
    for (char *next = field; (next = strpbrk(next, ",\""));)
        *next = *next == ',' ? ';' : '\'';
    AUTO_FREE char *inert = text_inert_cell(field);
    export->renamed |= strcmp(inert, name) != 0;
    fprintf(export->stream, "%s,", inert);
}

struct csv {
    struct export *export;
    bool unknown;
};

static void take_row(const struct stage_row *row, void *context) {
    struct csv *csv = context;
    bool reserved = row->event && !strcmp(row->event, "summary");
    csv->export->renamed |= reserved;
    put_name(csv->export, row->stage);
    put_name(csv->export, reserved ? "summary_" : row->event ?: "summary");
    fprintf(csv->export->stream, "%u", row->rank);
    for (size_t i = 0; i < STAGE_FIGURES; i++) {
        csv->unknown |= isnan(row->figures[i]);
        fprintf(csv->export->stream, ",%s",
                in_full(isnan(row->figures[i]) ? 0 : row->figures[i]).text);
    }
    fputc('\n', csv->export->stream);
}

static bool write_petsc_csv(struct export *export, struct error *error) {
    const struct query *query = export->query;
    if (!need_each_rank(query, error) || !export_need_seconds(export, error))
        return false;
    fprintf(export->stream,
            "Stage Name,Event Name,Rank,Count,Time,Num Messages,Message Length,Num Reductions,FLOP,"
            "dof0,dof1,dof2,dof3,dof4,dof5,dof6,dof7,e0,e1,e2,e3,e4,e5,e6,e7,%zu\n",
            query->ranks.count);
    struct csv csv = {.export = export};
    for_each_stage_row(query, take_row, &csv);
    export_note_losses(export, KEEPS_RANKS | KEEPS_PETSC_METRICS);
    if (csv.unknown)
        export_note(export,
                    "The format cannot say `unknown`, so figures that the profile lacks are 0.");
    export_note_renaming(export);
    return true;
}

const struct exporter exporter_petsc_csv = {
    .name = "petsc-csv", .preferred_metric = METRIC_TIME, .write = write_petsc_csv};
