#include "formats/nprof/blocks.h"

#include "base/progress.h"
#include "base/spool.h"
#include "formats/nprof/extra_sections.h"
#include "formats/nprof/nprof.h"
#include "formats/nprof/sections.h"
#include "model/batches.h"

#include <string.h>

enum {
    BLOCK_NUMBERS = 256 * 1024, // enough to compress well, and quick to load for one rank
};

static uint32_t rank_of(const struct profile *profile, const struct table *table, size_t series) {
    uint32_t thread = table->series.items[series].thread;
    return thread == NO_ID ? NO_ID : profile->threads.items[thread].rank;
}

// Encodes the next block, which stays within one batch of ranks.
static struct packed_block fill_block(const struct profile *profile, uint32_t id, uint32_t first,
                                      struct series_encoder *encoder) {
    const struct table *table = profile->tables.items[id];
    struct section section = section_of_type(SERIES_SECTION, SECTION_REQUIRED, id);
    uint32_t batch = rank_of(profile, table, first) / RANKS_PER_BATCH, end = first;
    section.last_rank = 0;
    for (size_t numbers = 0; end < table->series.count && numbers < BLOCK_NUMBERS; end++) {
        uint32_t rank = rank_of(profile, table, end);
        if (rank / RANKS_PER_BATCH != batch)
            break;
        section.first_rank = rank < section.first_rank ? rank : section.first_rank;
        section.last_rank = rank > section.last_rank ? rank : section.last_rank;
        const struct series *series = table_values(table, end);
        series_encoder_add(encoder, series);
        numbers += 1 + series->nodes.count + series->values.count;
    }
    return (struct packed_block){section, end - first};
}

static bool compress_block(const struct series_encoder *encoder, struct section *section,
                           struct buffer *stored, struct error *error) {
    AUTO(buffer_free) struct buffer headings = {0};
    series_encoder_headings(encoder, &headings);
    size_t streams = encoder->width + 1;
    AUTO_FREE struct buffer *pieces = allocate(1 + streams, sizeof *pieces); // borrowed
    pieces[0] = headings;
    memcpy(pieces + 1, encoder->streams, streams * sizeof *pieces);
    return container_compress(section, pieces, 1 + streams, stored, error);
}

static bool pack_own_series(const struct profile *profile, uint32_t id, block_taker *take,
                            void *context, struct error *error) {
    const struct table *table = profile->tables.items[id];
    struct share share = own_share(profile->ranks.count, profile->team);
    AUTO(buffer_free) struct buffer stored = {0};
    bool ok = true;
    for (uint32_t next = 0; ok && next < table->series.count;) {
        uint32_t rank = rank_of(profile, table, next);
        if (rank != NO_ID && (rank < share.first || rank >= share.end)) {
            next++;
            continue;
        }
        progress_report("Writing", rank - share.first, share.end - share.first);
        struct series_encoder encoder = series_encoder_begin(table);
        struct packed_block block = fill_block(profile, id, next, &encoder);
        ok = compress_block(&encoder, &block.section, &stored, error) &&
             take(context, block, &stored, error);
        series_encoder_free(&encoder);
        next += block.series;
    }
    progress_end();
    return ok;
}

static bool pack_own_extras(const struct profile *profile, struct extra_set *set, block_taker *take,
                            void *context, struct error *error) {
    struct share share = own_share(profile->ranks.count, profile->team);
    for (uint32_t rank = share.first; rank < share.end; rank += RANKS_PER_BATCH) {
        AUTO(buffer_free) struct buffer contents = {0}, stored = {0};
        struct packed_block block = {0};
        if (!extra_set_load(profile, set, rank / RANKS_PER_BATCH, error))
            return false;
        if (encode_extras(&contents, set, rank / RANKS_PER_BATCH, &block.section) &&
            !(container_compress(&block.section, &contents, 1, &stored, error) &&
              take(context, block, &stored, error)))
            return false;
    }
    return true;
}

static bool pack_own_blocks(const struct profile *profile, uint32_t id, block_taker *take,
                            void *context, struct error *error) {
    size_t tables = profile->tables.count;
    return id < tables
               ? pack_own_series(profile, id, take, context, error)
               : pack_own_extras(profile, &profile->extras[id - tables], take, context, error);
}

// A member sends each block and then its data, and an empty message after the last. All are
// received even after a failure, since the member waits for that.
static bool receive_blocks(struct team *team, uint32_t from, bool ok, block_taker *take,
                           void *context, struct error *error) {
    AUTO(buffer_free) struct buffer message = {0};
    struct packed_block block;
    while (team_receive(team, from, &message) && message.size == sizeof block) {
        memcpy(&block, message.data, sizeof block);
        ok = team_receive(team, from, &message) && ok && take(context, block, &message, error);
    }
    return ok;
}

bool pack_blocks(const struct profile *profile, uint32_t table, block_taker *take, void *context,
                 struct error *error) {
    struct team *team = profile->team;
    AUTO(buffer_free) struct buffer request = {0};
    buffer_add(&request, &table, sizeof table);
    team_broadcast(team, &request);
    bool ok = pack_own_blocks(profile, table, take, context, error);
    for (uint32_t from = 1; from < team->size; from++)
        ok = receive_blocks(team, from, ok, take, context, error);
    return team_succeeded(team, ok, error);
}

static bool put_aside(void *spool, struct packed_block block, const struct buffer *stored,
                      struct error *error) {
    (void)error;
    spool_add(spool, &block, sizeof block);
    spool_add(spool, stored->data, stored->size);
    return true;
}

static bool send_blocks(struct team *team, const struct spool *spool, struct error *error) {
    AUTO(buffer_free) struct buffer heading = {0}, stored = {0};
    struct packed_block *block = (void *)buffer_extend(&heading, sizeof *block);
    bool ok = true;
    for (uint64_t at = 0; ok && at < spool_size(spool) && !team->broken;) {
        buffer_truncate(&stored, 0);
        ok = spool_read(spool, &at, block, sizeof *block, error) &&
             spool_read(spool, &at, buffer_extend(&stored, block->section.stored_size),
                        block->section.stored_size, error);
        if (ok && team_send(team, 0, &heading))
            team_send(team, 0, &stored);
    }
    return ok;
}

// Blocks are put aside first, so that members work while the leader hears one of them.
void nprof_assist(const struct profile *profile) {
    struct team *team = profile->team;
    AUTO(buffer_free) struct buffer request = {0};
    uint32_t table;
    while (team_broadcast(team, &request) && request.size == sizeof table) {
        memcpy(&table, request.data, sizeof table);
        struct spool spool = {0};
        struct error error;
        bool ok = pack_own_blocks(profile, table, put_aside, &spool, &error) &&
                  send_blocks(team, &spool, &error);
        team_send(team, 0, &(struct buffer){0});
        team_succeeded(team, ok, &error);
        spool_free(&spool);
    }
}

void nprof_dismiss(struct team *team) {
    team_broadcast(team, &(struct buffer){0});
}
