// A function holds more and more memory for as long as the program runs.
#include "analysis/diagnose/diagnosis.h"
#include "analysis/diagnose/holder_time.h"
#include "analysis/diagnose/memory_words.h"

#define NOTABLE_SHARE 0.1 // of the heap's peak
#define NOTABLE_BYTES (16 << 20)
#define STANDARD_ERRORS 5
#define SHORTEST_GROWTH 0.25 // seconds
// Of the process's life. What stops earlier is a start-up, which a longer run would not add to.
#define SHORTEST_SPAN 0.3
#define EARLIEST_END 0.7
#define LOADING_SHARE 0.6  // of the growth's time
#define LONGEST_LOADING 30 // seconds

static struct holder_time time_of(const struct inquiry *inquiry, const struct memory *memory,
                                  const struct holder *holder) {
    return holder_time_of(holder, memory, inquiry->profile, inquiry->selection);
}

// A line that does most of the work while it gains is filling something, as a reader of input does.
static bool is_loading(const struct inquiry *inquiry, const struct memory *memory,
                       const struct holder *holder) {
    double span = holder->growth_ended - holder->growth_began;
    struct holder_time time = time_of(inquiry, memory, holder);
    return span < LONGEST_LOADING && time.all >= LOADING_SHARE * span &&
           time.work > time.page_faults;
}

// Touching a large block for the first time is slow, and no sign that earlier growth had settled.
static double later_page_faults(const struct inquiry *inquiry, const struct memory *memory,
                                const struct holder *holder) {
    const struct holder *largest = memory->holders.items;
    if (largest == holder || largest->fate != FATE_FREED ||
        memory->peak_time < holder->growth_ended)
        return 0;
    struct holder_time time = time_of(inquiry, memory, largest);
    return time.page_faults > time.work ? fmin(time.all, memory->ended - holder->growth_ended) : 0;
}

static bool keeps_growing(const struct inquiry *inquiry, const struct memory *memory,
                          const struct holder *holder) {
    double span = holder->growth_ended - holder->growth_began;
    if (!(holder->growth >= fmax(NOTABLE_SHARE * memory->peak, NOTABLE_BYTES) &&
          holder->growth > STANDARD_ERRORS * fmax(holder->peak_error, holder->at_end_error) &&
          span >= SHORTEST_GROWTH && *holder->name != '['))
        return false;
    double life = memory->ended - memory->began - later_page_faults(inquiry, memory, holder);
    return span >= SHORTEST_SPAN * life &&
           holder->growth_ended - memory->began >= EARLIEST_END * life &&
           !is_loading(inquiry, memory, holder);
}

// The one that grows most, apart from `other`; or NULL.
static const struct holder *fastest(const struct inquiry *inquiry, const struct memory *memory,
                                    const struct holder *other) {
    const struct holder *best = NULL;
    for (size_t i = 0; i < memory->holders.count; i++) {
        const struct holder *holder = &memory->holders.items[i];
        if (holder != other && (!best || holder->growth > best->growth) &&
            keeps_growing(inquiry, memory, holder))
            best = holder;
    }
    return best;
}

static const char *fate_of(const struct memory *memory, const struct holder *holder) {
    if (holder->fate != FATE_GROWS)
        return "and frees it only near the end";
    return memory->running ? "and still holds it" : "and holds it at the end";
}

void find_memory_growth(struct inquiry *inquiry) {
    AUTO(memory_free) struct memory memory = {0};
    struct error error;
    if (!inquiry->memory->known ||
        !memory_of_growth(&memory, inquiry->profile, inquiry->selection, &error))
        return;
    const struct holder *holder = fastest(inquiry, &memory, NULL);
    if (!holder)
        return;
    const struct holder *second = fastest(inquiry, &memory, holder);
    struct listing *texts = inquiry->texts;
    struct finding *finding = add_finding(
        inquiry, "Memory grows steadily%s: %s gains %s in %s, %s.%s",
        process_in_words(texts, &memory), listing_short_name(texts, holder->name),
        in_bytes(holder->growth).text, in_seconds(holder->growth_ended - holder->growth_began).text,
        fate_of(&memory, holder),
        second ? listing_text(texts, " %s gains %s more.", holder_in_words(texts, second),
                              in_bytes(second->growth).text)
               : "");
    finding->rank = memory.ranks > 1 ? (double)memory.rank : NAN;
    finding->place = (struct label){
        .name = listing_copy(texts, holder->name),
        .file = holder->file && holder->line ? listing_copy(texts, holder->file) : NULL,
        .line = holder->line,
        .function = NO_ID};
    finding->advice = "A longer run will need more: free what is done with, or write it out.";
}
