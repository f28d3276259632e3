// Processes that share one piece of work. Member 0 leads; the others talk to it alone.
#ifndef NESTPROF_BASE_TEAM_H
#define NESTPROF_BASE_TEAM_H

#include "base/buffer.h"
#include "base/error.h"

// A way to carry messages fills in all but `broken`. Both sides of a call give the same size.
struct team {
    uint32_t index, size;
    bool broken; // a member is gone, and every later call fails at once
    bool (*send)(struct team *team, uint32_t to, const void *bytes, size_t size);
    bool (*receive)(struct team *team, uint32_t from, void *bytes, size_t size);
    bool (*broadcast)(struct team *team, void *bytes, size_t size); // from the leader
    void (*leave)(struct team *team);
};

struct team *team_alone(void); // always the same one
void team_leave(struct team *team);

static inline bool team_leads(const struct team *team) {
    return team->index == 0;
}

// What is received replaces the buffer's contents, and is empty after a failure.
bool team_send(struct team *team, uint32_t to, const struct buffer *message);
bool team_receive(struct team *team, uint32_t from, struct buffer *message);
bool team_broadcast(struct team *team, struct buffer *message);

// Every member calls these, and all get the same answer.
bool team_any(struct team *team, bool vote);
bool team_succeeded(struct team *team, bool succeeded, struct error *error); // or the first error

#endif
