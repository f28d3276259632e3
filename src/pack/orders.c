#include "pack/orders.h"

#include "base/cursor.h"
#include "rundir/facts/delay.h"
#include "rundir/facts/run_facts.h"

#include <string.h>

static struct run_sampling sampling_of(const struct membership *membership) {
    for (size_t i = 0; i < membership->members.count; i++) {
        const struct arena_header *header = &membership->members.items[i].image->header;
        if (header->clock != ARENA_CLOCK_NONE)
            return (struct run_sampling){header->clock, header->rate};
    }
    return (struct run_sampling){ARENA_CLOCK_NONE, 0};
}

// The members of a team are one program, so records travel as they lie in memory.
static void encode_order(struct buffer *out, const struct order *order) {
    buffer_add(out, order, sizeof *order);
    buffer_add(out, order->image.path, strlen(order->image.path) + 1);
    buffer_add(out, order->image.slot, order->image.slot ? order->image.header.used : 0);
}

static struct orders decode_orders(const struct buffer *message) {
    struct orders orders = {0};
    struct cursor in = cursor_over(message->data, message->size);
    cursor_copy(&in, &orders.sampling, sizeof orders.sampling);
    while (cursor_left(&in)) {
        struct order order;
        struct image *image = &order.image;
        cursor_copy(&in, &order, sizeof order);
        image->path = copy_text(cursor_text(&in));
        if (image->slot)
            cursor_copy(&in, image->slot = allocate(1, image->header.used), image->header.used);
        VECTOR_PUSH(orders.list, order);
    }
    return orders;
}

static void encode_rank(struct buffer *out, const struct profile *profile,
                        const struct inventory *inventory, const struct membership *membership,
                        uint32_t rank) {
    const struct rank_members *listed = &membership->ranks.items[rank];
    uint64_t run_start_unix_ns = inventory_start_unix_ns(inventory);
    double delayed = delayed_seconds(inventory, membership, listed);
    for (size_t i = 0; i < listed->count; i++) {
        const struct member *member = &listed->members[i];
        // A job is named after what its ranks ran, not after mpirun or a wrapper.
        bool may_name = membership->is_job ? member->leads && member->image->last
                                           : !profile_fact(profile, FACT_COMMAND);
        const struct arena_header *header = &member->image->header;
        int64_t delay = (int64_t)(header->start_unix_ns - run_start_unix_ns);
        encode_order(out, &(struct order){*member->image, rank, member->leads, may_name,
                                          unseen_ns(inventory, member->image),
                                          last_known_ns(inventory, member->image),
                                          (double)header->start_ns - (double)delay,
                                          end_of_delay_ns(inventory, header),
                                          profile->ranks.items[rank].wall, delayed});
    }
}

struct orders orders_give(struct team *team, const struct profile *profile,
                          const struct inventory *inventory, const struct membership *membership) {
    struct run_sampling sampling = sampling_of(membership);
    AUTO(buffer_free) struct buffer message = {0};
    for (uint32_t member = team->size; member--;) {
        struct share share = share_of(membership->ranks.count, member, team->size);
        buffer_truncate(&message, 0);
        buffer_add(&message, &sampling, sizeof sampling);
        for (uint32_t rank = share.first; rank < share.end; rank++)
            encode_rank(&message, profile, inventory, membership, rank);
        if (member)
            team_send(team, member, &message);
    }
    return decode_orders(&message);
}

struct orders orders_await(struct team *team) {
    AUTO(buffer_free) struct buffer message = {0};
    team_receive(team, 0, &message);
    return decode_orders(&message);
}

void orders_free(struct orders *orders) {
    for (size_t i = 0; i < orders->list.count; i++)
        image_free(&orders->list.items[i].image);
    VECTOR_FREE(orders->list);
    buffer_free(&orders->counters);
}
