// A parallel region whose threads do not finish together.
#include "analysis/diagnose/threads.h"
#include "model/window.h"

#define NOTABLE_IMBALANCE 0.12 // of the busiest thread's work; cores differ in speed by less
#define NOTABLE_WAITING 0.3    // the same, where the totals are even
#define NO_WORK 0.02

static const char *thread_in_words(struct inquiry *inquiry, double number, const char *otherwise) {
    return isnan(number) ? otherwise : listing_text(inquiry->texts, "thread %.0f", number);
}

static const char *subject_of(struct inquiry *inquiry, const struct section_row *row) {
    return listing_text(inquiry->texts,
                        row->kind == SECTION_REGION ? "The parallel region in %s"
                                                    : "The division of work in %s",
                        section_in_words(inquiry, row));
}

static void tell_uneven_work(struct inquiry *inquiry, const struct section_row *row) {
    const char *busiest = thread_in_words(inquiry, row->busiest, "one thread");
    const char *idlest = thread_in_words(inquiry, row->idlest, "another");
    bool one_is_idle = row->least < NO_WORK * row->most;
    struct finding *finding =
        one_is_idle
            ? add_finding(inquiry, "%s gives %s %s of work and %s next to none.",
                          subject_of(inquiry, row), busiest, in_seconds(row->most).text, idlest)
            : add_finding(inquiry, "%s gives %s about %s times the work of %s.",
                          subject_of(inquiry, row), busiest,
                          in_fixed(row->most / row->least, 1).text, idlest);
    place_finding(finding, row, row->lost,
                  row->kind != SECTION_REGION
                      ? "Let the threads take small pieces of work from a shared counter."
                  : one_is_idle
                      ? "Try schedule(dynamic), on a loop with more iterations than threads."
                      : "Try schedule(dynamic).");
}

static void tell_waiting(struct inquiry *inquiry, const struct section_row *row) {
    bool of_openmp = row->kind == SECTION_REGION;
    struct finding *finding = add_finding(
        inquiry,
        of_openmp ? "The threads of the parallel region in %s wait for each other for %s of its "
                    "time, though their totals of work are close."
                  : "The threads that %s starts are idle or gone for %s of their rounds.",
        section_in_words(inquiry, row), in_percent(row->lost / row->time).text);
    place_finding(finding, row, row->lost,
                  of_openmp ? "Try schedule(dynamic) if its loops are long, and fewer, larger "
                              "loops if they are short."
                            : "Keep the threads, and let them take small pieces of work in turn.");
}

void find_thread_imbalance(struct inquiry *inquiry) {
    if (profile_fact(inquiry->profile, FACT_WINDOW)) // which hardly tells workers apart
        return;
    for (size_t i = 0; inquiry->threads && i < inquiry->threads->rows.count; i++) {
        const struct section_row *row = &inquiry->threads->rows.items[i];
        if (row->kind == SECTION_SERIAL || !loss_is_notable(inquiry, row->lost) ||
            row->lost < imbalance_by_chance(inquiry, row))
            continue;
        if (row->uneven >= row->lost / 2 && row->uneven >= NOTABLE_IMBALANCE * row->most)
            tell_uneven_work(inquiry, row);
        else if (row->lost >= NOTABLE_WAITING * row->time)
            tell_waiting(inquiry, row);
    }
}
