#include "model/extra_kinds.h"

const struct extra_kind *const extra_kinds[] = {
    NULL,
};
