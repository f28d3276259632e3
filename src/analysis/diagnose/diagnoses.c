#include "analysis/diagnose/diagnoses.h"

#include <stdarg.h>
#include <string.h>

static void repeat_sentence(struct inquiry *inquiry) {
    add_finding(inquiry, "%s", text_of(inquiry->profile, inquiry->note->subject));
}

// Findings come in this order, and a diagnosis sees those before it.
static const struct {
    const char *kind;
    diagnosis *examine;
    enum evidence evidence;
    enum note_topic topic;
} diagnoses[] = {
    {"memory-kill", find_memory_kill, .evidence = OF_LIMITS},
    {"memory-limit", find_memory_limit, .evidence = OF_LIMITS},
    {"standstill", find_standstill, .evidence = OF_LIMITS},
    {"late-rank", find_late_rank, .evidence = OF_BALANCE},
    {"moving-imbalance", find_moving_imbalance, .evidence = OF_BALANCE},
    {"serialised-ranks", find_serialised_ranks, .evidence = OF_BALANCE},
    {"balance", find_balance, .evidence = OF_BALANCE},
    {"communication", find_communication, .evidence = OF_BALANCE},
    {"efficiency", find_efficiency, .evidence = OF_BALANCE},
    {"thread-imbalance", find_thread_imbalance, .evidence = OF_RUN},
    {"serial-section", find_serial_section, .evidence = OF_RUN},
    {"lock", find_lock, .evidence = OF_RUN},
    {"io", find_io, .evidence = OF_RUN},
    {"slowdown", find_slowdown, .evidence = OF_RUN},
    {"hot-spot", find_hot_spot, .evidence = OF_RUN},
    {"sleep", find_sleep, .evidence = OF_RUN},
    {"system-time", find_system_time, .evidence = OF_RUN},
    {"allocation", find_allocation, .evidence = OF_RUN},
    {"memory-growth", find_memory_growth, .evidence = OF_RUN},
    {"shared-core", find_crowded_cores, .evidence = OF_RUN},
    {"late-rank", settle_late_rank, .evidence = OF_RUN},
    {"summed-wall", find_summed_wall, .evidence = OF_RUN},
    {"whole-ranks", find_whole_ranks, .evidence = OF_RUN},
    {"timer-cost", find_timer_cost, .evidence = OF_RUN},
    {"memory-errors", find_memory_errors, .evidence = OF_QUALITY},
    {"missing-symbols", find_missing_symbols, .evidence = OF_QUALITY},
    {"low-totals", find_low_totals, .evidence = OF_QUALITY},
    {"few-samples", find_few_samples, .evidence = OF_QUALITY},
    {"rough-waits", find_rough_waits, .evidence = OF_QUALITY},
    {"loss", repeat_sentence, OF_NOTE, NOTE_SENTENCE},
    {"low-rate", find_low_rate, OF_NOTE, NOTE_SAMPLING},
    {"no-samples", find_no_samples, OF_NOTE, NOTE_SAMPLING},
    {"cut-stacks", find_cut_stacks, OF_NOTE, NOTE_SAMPLING},
    {"unsampled-time", find_unsampled_time, OF_NOTE, NOTE_SAMPLING},
    {"cpu-left-out", find_cpu_left_out, OF_NOTE, NOTE_UNRECORDED_CPU},
    {"cpu-left-out", find_cpu_left_out, OF_NOTE, NOTE_OUTSIDE_CPU},
    {"shared-core", find_shared_cores, OF_NOTE, NOTE_SHARED_CORES},
    {"absent-ranks", find_absent_ranks, OF_NOTE, NOTE_ABSENT_RANKS},
    {"spawned-ranks", find_spawned_ranks, OF_NOTE, NOTE_SPAWNED_RANKS},
    {"static-mpi", find_static_mpi, OF_NOTE, NOTE_STATIC_MPI},
    {"timer-misuse", find_timer_misuse, OF_NOTE, NOTE_TIMER_MISUSE},
};

struct finding *add_finding(struct inquiry *inquiry, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    AUTO_FREE char *text = format_list(format, arguments);
    va_end(arguments);
    VECTOR_PUSH(inquiry->found, (struct finding){.kind = inquiry->kind,
                                                 .rank = NAN,
                                                 .seconds = NAN,
                                                 .text = listing_copy(inquiry->texts, text)});
    return &inquiry->found.items[inquiry->found.count - 1];
}

const struct finding *finding_of_kind(const struct inquiry *inquiry, const char *kind) {
    for (size_t i = 0; i < inquiry->found.count; i++)
        if (!strcmp(inquiry->found.items[i].kind, kind))
            return &inquiry->found.items[i];
    return NULL;
}

bool found_imbalance(const struct inquiry *inquiry) {
    return finding_of_kind(inquiry, "late-rank") || finding_of_kind(inquiry, "moving-imbalance") ||
           finding_of_kind(inquiry, "serialised-ranks");
}

const char *finding_in_words(struct inquiry *inquiry, const struct finding *finding) {
    return finding->advice ? listing_text(inquiry->texts, "%s %s", finding->text, finding->advice)
                           : finding->text;
}

void diagnose(struct inquiry *inquiry, enum evidence evidence) {
    for (size_t i = 0; i < COUNT_OF(diagnoses); i++)
        if (diagnoses[i].evidence == evidence &&
            (evidence != OF_NOTE || diagnoses[i].topic == inquiry->note->topic)) {
            inquiry->kind = diagnoses[i].kind;
            diagnoses[i].examine(inquiry);
        }
}

void diagnose_balance(struct balance *balance) {
    struct inquiry inquiry = {.balance = balance, .texts = &balance->texts};
    diagnose(&inquiry, OF_BALANCE);
    for (size_t i = 0; i < inquiry.found.count; i++)
        VECTOR_PUSH(balance->sentences, finding_in_words(&inquiry, &inquiry.found.items[i]));
    VECTOR_FREE(inquiry.found);
}

void diagnose_notes(struct profile *profile) {
    AUTO(listing_free) struct listing texts = {0};
    struct inquiry inquiry = {.profile = profile, .texts = &texts};
    // Runs that were added up may have the same trouble.
    AUTO(dictionary_free) struct dictionary given = {0};
    for (size_t note = 0, i = 0; note < profile->notes.count; note++) {
        inquiry.note = &profile->notes.items[note];
        diagnose(&inquiry, OF_NOTE);
        for (; i < inquiry.found.count; i++) {
            const char *words = finding_in_words(&inquiry, &inquiry.found.items[i]);
            if (dictionary_intern(&given, words, strlen(words)) != profile->warnings.count)
                continue;
            char *warning = copy_text(words);
            VECTOR_PUSH(profile->warnings, warning);
            if (inquiry.note->topic == NOTE_SAMPLING || inquiry.note->topic == NOTE_SHARED_CORES)
                VECTOR_PUSH(profile->warnings_of_time, warning);
        }
    }
    VECTOR_FREE(inquiry.found);
}
