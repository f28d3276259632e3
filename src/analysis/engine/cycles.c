#include "analysis/engine/cycles.h"

#include "base/id_map.h"
#include "base/vector.h"

#include <stdbool.h>

// A depth-first search that uses each arc once, over all its starts.
struct search {
    const struct arc *arcs;
    bool backwards;
    uint32_t *first, *next; // one more than the next unused arc, by vertex and by arc
    uint32_t *start_of;     // by vertex: where the search that reached it began, or NO_ID
    VECTOR(uint32_t) path;
    VECTOR(uint32_t) finished;
};

static struct search search_over(size_t vertex_count, const struct arc *arcs, size_t arc_count,
                                 bool backwards) {
    struct search search = {.arcs = arcs,
                            .backwards = backwards,
                            .first = allocate(vertex_count, sizeof(uint32_t)),
                            .next = allocate(arc_count, sizeof(uint32_t)),
                            .start_of = allocate(vertex_count, sizeof(uint32_t))};
    for (size_t i = 0; i < vertex_count; i++)
        search.start_of[i] = NO_ID;
    for (uint32_t i = 0; i < arc_count; i++) {
        uint32_t *first = &search.first[backwards ? arcs[i].to : arcs[i].from];
        search.next[i] = *first;
        *first = i + 1;
    }
    return search;
}

static void enter(struct search *search, uint32_t vertex, uint32_t start) {
    if (search->start_of[vertex] != NO_ID)
        return;
    search->start_of[vertex] = start;
    VECTOR_PUSH(search->path, vertex);
}

static void search_from(struct search *search, uint32_t start) {
    enter(search, start, start);
    while (search->path.count) {
        uint32_t vertex = search->path.items[search->path.count - 1], arc = search->first[vertex];
        if (arc--) {
            search->first[vertex] = search->next[arc];
            enter(search, search->backwards ? search->arcs[arc].from : search->arcs[arc].to, start);
        } else {
            search->path.count--;
            VECTOR_PUSH(search->finished, vertex);
        }
    }
}

static void end_search(struct search *search) {
    free(search->first);
    free(search->next);
    VECTOR_FREE(search->path);
    VECTOR_FREE(search->finished);
}

// Kosaraju's method: searching backwards, last finished first, reaches one cycle at a time.
uint32_t *find_cycles(size_t vertex_count, const struct arc *arcs, size_t arc_count) {
    struct search forwards = search_over(vertex_count, arcs, arc_count, false);
    struct search backwards = search_over(vertex_count, arcs, arc_count, true);
    for (uint32_t vertex = 0; vertex < vertex_count; vertex++)
        search_from(&forwards, vertex);
    for (size_t i = forwards.finished.count; i--;)
        search_from(&backwards, forwards.finished.items[i]);
    free(forwards.start_of);
    end_search(&forwards);
    end_search(&backwards);
    return backwards.start_of;
}
