#include "model/messages.h"

#include <math.h>

static const char *sent_problem(const void *records, size_t count) {
    const struct sent *sent = records;
    for (size_t i = 0; i < count; i++) {
        if (!(sent[i].messages >= 0 && sent[i].bytes >= 0))
            return "a count of messages or bytes is negative or unknown";
        if ((uint32_t)sent[i].destination >= DESTINATIONS ||
            (sent[i].destination == TO_RANK && sent[i].to == NO_ID))
            return "messages have no valid destination";
    }
    return NULL;
}

static const char *sizes_problem(const void *records, size_t count) {
    const struct sent_size *sizes = records;
    for (size_t i = 0; i < count; i++)
        if (!(sizes[i].messages >= 0 && sizes[i].size_class >= 0 &&
              sizes[i].size_class < SIZE_CLASSES &&
              sizes[i].size_class == floor(sizes[i].size_class)))
            return "the sizes of messages are malformed";
    return NULL;
}

const struct extra_kind extra_sent = {"SENT", "nnri", sizeof(struct sent), .adds_up = true,
                                      .problem = sent_problem};
const struct extra_kind extra_sent_sizes = {"SIZE", "nn", sizeof(struct sent_size), .adds_up = true,
                                            .problem = sizes_problem};
