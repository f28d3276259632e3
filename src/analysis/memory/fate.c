// What became of a holder's memory, in words.
#include "analysis/memory/holders.h"

#include <math.h>

#define STANDARD_ERRORS 2

const char *fate_name(enum fate fate) {
    static const char *const names[] = {[FATE_FREED] = "freed",
                                        [FATE_PARTLY_HELD] = "partly-held",
                                        [FATE_HELD] = "held",
                                        [FATE_GREW] = "grew",
                                        [FATE_GROWS] = "grows"};
    return names[fate];
}

bool holder_is_uncertain(const struct holder *holder) {
    return fmax(holder->peak, holder->at_end) <
           STANDARD_ERRORS * fmax(holder->peak_error, holder->at_end_error);
}

char *fate_in_words(const struct memory *memory, const struct holder *holder) {
    if (holder_is_uncertain(holder))
        return copy_text("too few samples to tell");
    const char *held = memory->running ? "held now" : "held at the end";
    if (holder->fate == FATE_FREED)
        return copy_text("freed again");
    if (holder->fate == FATE_HELD)
        return copy_text(held);
    if (holder->fate == FATE_PARTLY_HELD)
        return format_text("partly %s", held);
    bool by_steps = holder->growth_steps > 0;
    double per = by_steps ? holder->growth_steps : holder->growth_ended - holder->growth_began;
    return format_text(holder->fate == FATE_GROWS ? "grows by %s a %s, and is still held"
                                                  : "grew by %s a %s, and was freed",
                       in_bytes(holder->growth / per).text, by_steps ? "step" : "second");
}
