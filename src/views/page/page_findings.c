#include "views/page/page_findings.h"

#include "analysis/diagnose/cures.h"
#include "analysis/parallel/waits.h"
#include "model/job_memory.h"
#include "views/layout/records.h"

enum {
    MOST_WAITS = 200
};

static void write_budget(struct json *json, const struct budget *budget) {
    json_begin_object(json, "budget");
    json_number(json, "wall", budget->wall);
    json_number(json, "threads", budget->threads);
    json_begin_array(json, "parts");
    for (enum budget_part part = 0; part < PART_COUNT; part++) {
        json_begin_object(json, NULL);
        json_text(json, "name", budget_part_name(part));
        json_text(json, "words", budget_part_words(part));
        json_number(json, "seconds", budget->parts[part]);
        json_end_object(json);
    }
    json_end_array(json);
    json_end_object(json);
}

static void write_wait(struct records *records, const void *item) {
    const struct wait *wait = item;
    AUTO_FREE char *line =
        wait->line ? format_text("%s:%u", text_base_name(wait->file), wait->line) : NULL;
    record_text(records, "part", budget_part_name(budget_part(wait->activity)));
    record_text(records, "name", wait->name);
    record_text(records, "call", wait->call);
    record_text(records, "cause", wait->cause);
    record_text(records, "line", line);
    record_number(records, "seconds", wait->seconds);
}

static void write_waits(struct json *json, const struct findings *findings) {
    AUTO(waits_free) struct waits waits;
    struct error ignored;
    waits_of(&waits, findings->profile, findings->selection, &ignored);
    struct record_list rows = RECORDS_OF(waits.rows, write_wait);
    rows.count = rows.count < MOST_WAITS ? rows.count : MOST_WAITS;
    json_records(json, "waits", rows);
}

static void write_diagnosis(struct records *records, const void *item) {
    const struct finding *cure = item;
    AUTO_FREE char *text = diagnosis_with_place(cure);
    record_text(records, "kind", cure->kind);
    record_number(records, "seconds", cure->seconds);
    record_text(records, "text", text);
    record_text(records, "advice", cure->advice);
    record_text(records, "name", cure->place.name);
    record_number(records, "rank", cure->rank);
    record_text(records, "view", view_of_evidence(cure));
}

void write_page_findings(struct json *json, const struct findings *findings) {
    if (findings->budgets.known) {
        write_budget(json, &findings->budgets.run);
        write_waits(json, findings);
    }
    json_records(json, "diagnoses", RECORDS_OF(findings->diagnoses, write_diagnosis));
    json_records(json, "remarks", RECORDS_OF(findings->remarks, write_diagnosis));
    json_bool(json, "job_memory_at_least", job_memory_of(findings->profile).at_least);
    json_text(json, "memory_kill", findings->memory_kill);
    json_text(json, "own_cost", findings->own_cost);
}
