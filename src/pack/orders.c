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

static double run_start_ns(const struct inventory *inventory, const struct arena_header *header) {
    int64_t delay = (int64_t)(header->start_unix_ns - inventory_start_unix_ns(inventory));
    return (double)header->start_ns - (double)delay;
}

#define LEAST_LEAD_NS 1e8 // less is more likely the spread of MPI_Init than of the calendars

// The first of the rank's images in which MPI_Init has returned, or NULL.
static const struct member *mpi_beginner(const struct rank_members *rank) {
    for (size_t i = 0; i < rank->count; i++)
        if (rank->members[i].image->header.mpi_began_ns)
            return &rank->members[i];
    return NULL;
}

// How far the calendar of a rank's host is ahead of the first rank's. MPI_Init returns in all ranks
// of a job at about one moment.
static double lead_of_host_ns(const struct profile *profile, const struct inventory *inventory,
                              const struct membership *membership, uint32_t rank) {
    const struct member *own = mpi_beginner(&membership->ranks.items[rank]),
                        *first = mpi_beginner(&membership->ranks.items[0]);
    if (!own || !first || own->job != first->job || own->first_rank != first->first_rank ||
        profile->ranks.items[rank].host == profile->ranks.items[0].host)
        return 0;
    const struct arena_header *a = &own->image->header, *b = &first->image->header;
    double lead = ((double)a->mpi_began_ns - run_start_ns(inventory, a)) -
                  ((double)b->mpi_began_ns - run_start_ns(inventory, b));
    return lead > LEAST_LEAD_NS || lead < -LEAST_LEAD_NS ? lead : 0;
}

static void encode_rank(struct buffer *out, const struct profile *profile,
                        const struct inventory *inventory, const struct membership *membership,
                        uint32_t rank) {
    const struct rank_members *listed = &membership->ranks.items[rank];
    double lead_ns = lead_of_host_ns(profile, inventory, membership, rank);
    double delayed = delayed_seconds(inventory, membership, listed);
    for (size_t i = 0; i < listed->count; i++) {
        const struct member *member = &listed->members[i];
        // A job is named after what its ranks ran, not after mpirun or a wrapper.
        bool may_name = membership->is_job ? member->leads && member->image->last
                                           : !profile_fact(profile, FACT_COMMAND);
        const struct arena_header *header = &member->image->header;
        double start_ns = run_start_ns(inventory, header);
        double delay_end_ns = end_of_delay_ns(inventory, header);
        encode_order(out,
                     &(struct order){*member->image, rank, member->leads, may_name,
                                     unseen_ns(inventory, member->image),
                                     last_known_ns(inventory, member->image), start_ns + lead_ns,
                                     delay_end_ns, profile->ranks.items[rank].wall, delayed,
                                     (delay_end_ns > 0 ? delay_end_ns : start_ns) + lead_ns,
                                     member->first_rank, listed->number});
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
