// Finds one profile's frames and paths in another, adding those that it lacks.
#ifndef NESTPROF_MODEL_TRANSLATE_H
#define NESTPROF_MODEL_TRANSLATE_H

#include "model/profile.h"

text_id translate_text(struct profile *into, const struct profile *from, text_id id);

// These return the id in `into` of each such record of `from`. The caller frees them.
uint32_t *translate_modules(struct profile *into, const struct profile *from);
uint32_t *translate_functions(struct profile *into, const struct profile *from);
uint32_t *translate_frames(struct profile *into, const struct profile *from);
uint32_t *translate_nodes(struct table *into, const struct table *from, const uint32_t *frames);

void copy_notes(struct profile *into, const struct profile *from);

#endif
