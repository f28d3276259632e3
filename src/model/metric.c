#include "model/metric.h"

#include <string.h>

enum meaning meaning_named(const char *word) {
    // Those that a source in the runtime can measure.
    static const char *const words[MEANING_COUNT] = {[MEANING_CPU_TIME] = "cpu-time",
                                                     [MEANING_WALL_TIME] = "wall-time",
                                                     [MEANING_EFFORT] = "effort",
                                                     [MEANING_INSTRUCTIONS] = "instructions"};
    for (enum meaning meaning = MEANING_PLAIN; meaning < MEANING_COUNT; meaning++)
        if (words[meaning] && !strcmp(word, words[meaning]))
            return meaning;
    return MEANING_PLAIN;
}
