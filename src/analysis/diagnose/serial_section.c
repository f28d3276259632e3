// Work that one thread does while the others have none.
#include "analysis/diagnose/threads.h"

#include <string.h>

#define NOTABLE_SCATTERED 0.15 // of the run

// That diagnosis has these seconds already.
static bool makes_rank_late(const struct inquiry *inquiry, const struct section_row *row) {
    const struct finding *late = finding_of_kind(inquiry, "late-rank");
    return late && late->place.name && row->place.name &&
           !strcmp(late->place.name, row->place.name);
}

static void tell_scattered(struct inquiry *inquiry, const struct section_row *largest, size_t count,
                           double lost, double time) {
    struct finding *finding = add_finding(
        inquiry, "One thread of %.0f works alone for %s in %zu functions, most of all in %s.",
        largest->threads, in_seconds(time).text, count, section_in_words(inquiry, largest));
    place_finding(
        finding, largest, lost,
        "Use fewer threads in each process, or parallelise what `nestprof threads` lists.");
    finding->rank = NAN;
}

void find_serial_section(struct inquiry *inquiry) {
    if (!inquiry->threads)
        return;
    const struct section_row *largest = NULL; // of those that do not matter by themselves
    double lost = 0, time = 0;
    size_t count = 0;
    for (size_t i = 0; i < inquiry->threads->rows.count; i++) {
        const struct section_row *row = &inquiry->threads->rows.items[i];
        if (row->kind != SECTION_SERIAL || makes_rank_late(inquiry, row))
            continue;
        if (loss_is_notable(inquiry, row->lost)) {
            place_finding(add_finding(inquiry, "%s runs on one thread of %.0f, while the other%s.",
                                      section_in_words(inquiry, row), row->threads,
                                      row->threads > 2 ? "s wait" : " waits"),
                          row, row->lost, "Parallelise it.");
            continue;
        }
        largest = largest ? largest : row;
        lost += row->lost;
        time += row->time;
        count++;
    }
    if (largest && loss_is_notable(inquiry, lost) &&
        lost >= NOTABLE_SCATTERED * inquiry->threads->undisturbed)
        tell_scattered(inquiry, largest, count, lost, time);
}
