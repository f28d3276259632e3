#include "model/extra_kinds.h"

#include "model/instruction_mix.h"
#include "model/last_stacks.h"
#include "model/lateness.h"
#include "model/messages.h"
#include "model/timeline.h"

const struct extra_kind *const extra_kinds[] = {
    &time_bins,
    &time_entries,
    &extra_sent,
    &extra_sent_sizes,
    &call_site_kind,
    &awaited_peer_kind,
    &site_stack_kind,
    &meeting_kind,
    &last_stack_kind,
    &instruction_mix_kind,
    NULL,
};
