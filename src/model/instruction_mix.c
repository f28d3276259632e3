#include "model/instruction_mix.h"

static const char *problem(const void *records, size_t count) {
    const struct sampled_instructions *all = records;
    for (size_t i = 0; i < count; i++) {
        if (!(all[i].samples >= 0) || all[i].thread == NO_ID || all[i].node == NO_ID)
            return "sampled instructions lack their count, thread or path";
        if ((all[i].kind & INSTRUCTION_FLOATING) >= FLOATING_KINDS ||
            all[i].kind >= (INSTRUCTION_MEMORY | INSTRUCTION_DIVISION))
            return "sampled instructions are of no known kind";
    }
    return NULL;
}

const struct extra_kind instruction_mix_kind = {"IMIX", "nhSi", sizeof(struct sampled_instructions),
                                                .adds_up = true, .problem = problem};
