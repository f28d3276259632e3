#include "model/lateness.h"

#define KEY_LIMIT 0x1p53

static const char *site_problem(const void *records, size_t count) {
    for (const struct call_site *site = records; count--; site++)
        if (!(site->ns >= 0 && site->calls >= 0 && site->bytes >= 0) || site->caller == NO_ID ||
            site->call == NO_ID)
            return "a place of an MPI call is malformed";
    return NULL;
}

static const char *peer_problem(const void *records, size_t count) {
    for (const struct awaited_peer *awaited = records; count--; awaited++)
        if (!(awaited->ns >= 0))
            return "a wait for a rank has no valid time";
    return NULL;
}

static const char *stack_problem(const void *records, size_t count) {
    for (const struct site_stack *stack = records; count--; stack++)
        if (!(stack->ns > 0) || stack->node == NO_ID)
            return "a stack of an MPI call is malformed";
    return NULL;
}

static const char *meeting_problem(const void *records, size_t count) {
    for (const struct meeting *meeting = records; count--; meeting++)
        if (!(meeting->key >= 0 && meeting->key < KEY_LIMIT && meeting->ns >= 0 &&
              meeting->weight >= WHOLE_MEETING && meeting->work_ns >= 0) ||
            meeting->members < 2)
            return "a collective is malformed";
    return NULL;
}

// None adds up: the collectives of different runs have the same keys.
const struct extra_kind call_site_kind = {"WSIT", "nnnff", sizeof(struct call_site), false,
                                          site_problem};
const struct extra_kind awaited_peer_kind = {"WFOR", "nir", sizeof(struct awaited_peer), false,
                                             peer_problem};
const struct extra_kind site_stack_kind = {"WSTK", "niS", sizeof(struct site_stack), false,
                                           stack_problem};
const struct extra_kind meeting_kind = {"WMET", "nnnniiS", sizeof(struct meeting), false,
                                        meeting_problem};
