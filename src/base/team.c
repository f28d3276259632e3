#include "base/team.h"

struct team *team_alone(void) {
    static struct team alone = {.size = 1};
    return &alone;
}

void team_leave(struct team *team) {
    if (team->leave)
        team->leave(team);
}

static bool keep_track(struct team *team, bool carried, struct buffer *received) {
    team->broken = !carried;
    if (!carried && received)
        buffer_truncate(received, 0);
    return carried;
}

bool team_send(struct team *team, uint32_t to, const struct buffer *message) {
    uint64_t size = message->size;
    bool sent = !team->broken && team->send(team, to, &size, sizeof size) &&
                team->send(team, to, message->data, size);
    return keep_track(team, sent, NULL);
}

bool team_receive(struct team *team, uint32_t from, struct buffer *message) {
    uint64_t size = 0;
    buffer_truncate(message, 0);
    bool received = !team->broken && team->receive(team, from, &size, sizeof size) &&
                    team->receive(team, from, buffer_extend(message, size), size);
    return keep_track(team, received, message);
}

bool team_broadcast(struct team *team, struct buffer *message) {
    if (team->size == 1)
        return true;
    uint64_t size = message->size;
    bool carried = !team->broken && team->broadcast(team, &size, sizeof size);
    if (carried && !team_leads(team)) {
        buffer_truncate(message, 0);
        buffer_extend(message, size);
    }
    return keep_track(team, carried && team->broadcast(team, message->data, size), message);
}

// Leaves every member with the first of their messages that is not empty.
static void choose_first(struct team *team, struct buffer *message) {
    AUTO(buffer_free) struct buffer later = {0};
    if (!team_leads(team))
        team_send(team, 0, message);
    for (uint32_t from = 1; team_leads(team) && from < team->size; from++)
        team_receive(team, from, message->size ? &later : message);
    team_broadcast(team, message);
}

bool team_any(struct team *team, bool vote) {
    AUTO(buffer_free) struct buffer message = {0};
    buffer_add(&message, "+", vote);
    choose_first(team, &message);
    return message.size > 0;
}

bool team_succeeded(struct team *team, bool succeeded, struct error *error) {
    AUTO(buffer_free) struct buffer message = {0};
    if (!succeeded)
        buffer_add_text(&message, error->message);
    choose_first(team, &message);
    if (team->broken)
        succeeded = fail(error, "one of the processes that share the work has died");
    else if (message.size)
        succeeded = fail(error, "%s", message.data);
    return succeeded;
}
