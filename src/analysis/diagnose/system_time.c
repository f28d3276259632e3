// The kernel does much of the work, other than for files.
#include "analysis/diagnose/memory_words.h"
#include "analysis/diagnose/wait_words.h"

#define NOTABLE_SHARE 0.15 // of the wall time
#define NOTABLE_TIME 0.1   // seconds
#define SMALLEST_PAGE 4096 // where they are larger, it takes more faults to be sure
#define REPEATED_FAULTS 3  // times the pages that were ever resident at once

// Pages that are touched only once take no more faults than the peak has pages.
static bool refaults_memory(const struct inquiry *inquiry) {
    const struct profile *profile = inquiry->profile;
    double resident = 0;
    for (size_t i = 0; i < profile->ranks.count; i++)
        resident += profile->ranks.items[i].peak_memory;
    resident *= fmax(profile_counter(profile, COUNTER_PROCESSES) / (double)profile->ranks.count, 1);
    return profile_counter(profile, "page-faults") * SMALLEST_PAGE > REPEATED_FAULTS * resident;
}

// Giving pages back is the other half of the cost, and shows even where they are huge.
static bool returns_memory(const struct waits *waits) {
    static const char *const calls[] = {"free",    "cfree",           "munmap",
                                        "madvise", "operator delete", "realloc"};
    double seconds = 0;
    for (size_t i = 0; i < waits->rows.count; i++) {
        const struct wait *wait = &waits->rows.items[i];
        if (wait->activity == ACTIVITY_SYSTEM && wait->call &&
            text_starts_with_any(wait->call, calls, COUNT_OF(calls)))
            seconds += wait->seconds;
    }
    return seconds > 0.25 * waits->budgets.run.parts[PART_SYSTEM];
}

// Page faults fall on who first touches the memory, which need not be who allocates it.
static void add_allocator(struct inquiry *inquiry, struct buffer *text) {
    const struct memory *memory = inquiry->memory;
    for (size_t i = 0; memory->known && i < memory->holders.count; i++) {
        const struct holder *holder = &memory->holders.items[i];
        if (holder->allocated > fmax(memory->allocated / 2, REPEATED_FAULTS * memory->peak))
            buffer_printf(text, ". %s allocates %s in all%s",
                          holder_in_words(inquiry->texts, holder), in_bytes(holder->allocated).text,
                          process_in_words(inquiry->texts, memory));
    }
}

void find_system_time(struct inquiry *inquiry) {
    if (!inquiry->budgets)
        return;
    const struct budget *budget = &inquiry->budgets->run;
    double seconds = budget->parts[PART_SYSTEM], of_function;
    double curable = curable_seconds(inquiry->budgets, PART_SYSTEM);
    struct error error;
    AUTO(waits_free) struct waits waits = {0};
    if (curable < fmax(NOTABLE_SHARE * budget->wall, NOTABLE_TIME) ||
        !waits_of(&waits, inquiry->profile, inquiry->selection, &error))
        return;
    const struct wait *wait = worst_wait(&waits, PART_SYSTEM, &of_function);
    // Without a place it is the loading of programs and the like, for which there is no advice.
    if (!wait || (!wait->name && !wait->call && wait->activity != ACTIVITY_PAGE_FAULTS))
        return;
    bool faults = budget->activities[ACTIVITY_PAGE_FAULTS] > seconds / 2 ||
                  wait->activity == ACTIVITY_PAGE_FAULTS;
    AUTO(buffer_free) struct buffer text = {0};
    buffer_printf(&text, "The kernel takes %s of the run", in_percent(curable / budget->wall).text);
    if (faults)
        buffer_printf(&text, ", %s for page faults",
                      budget->activities[ACTIVITY_PAGE_FAULTS] > seconds / 2 ? "mostly" : "partly");
    if (wait->name)
        buffer_printf(&text, ", with %s in %s", in_seconds(of_function * curable / seconds).text,
                      who_waits(inquiry, wait));
    if (wait->call && !faults)
        buffer_printf(&text, "%s %s", wait->name ? ", which calls" : ", in", wait->call);
    bool churns = (faults && refaults_memory(inquiry)) || returns_memory(&waits);
    if (churns)
        add_allocator(inquiry, &text);
    struct finding *finding = add_finding(inquiry, "%s.", text.data);
    place_at_wait(inquiry, finding, wait);
    finding->seconds = curable;
    if (churns)
        finding->advice = "Memory is given back and taken again: allocate it once and reuse it.";
    else if (faults)
        finding->advice =
            "Touch less fresh memory, or use huge pages (madvise with MADV_HUGEPAGE).";
    else
        finding->advice = "Make fewer system calls: batch them, or move them out of the loop.";
}
