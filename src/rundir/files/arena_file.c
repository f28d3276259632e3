#include "rundir/files/arena_file.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

// Copies, because a mapping could change or shrink under the checks. Returns the bytes read, or -1.
static ssize_t read_start(const char *path, void *bytes, size_t size) {
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0)
        return -1;
    size_t done = 0;
    ssize_t got = 0;
    while (done < size && (got = pread(file, (char *)bytes + done, size - done, (off_t)done)) > 0)
        done += (size_t)got;
    int cause = errno;
    close(file);
    errno = cause;
    return got < 0 ? -1 : (ssize_t)done;
}

static bool header_is_sound(const struct arena_header *header) {
    return header->size >= ARENA_SHORTEST_HEADER && header->size % ARENA_ALIGNMENT == 0 &&
           header->used >= header->size && header->used <= ARENA_MAX_SIZE &&
           memchr(header->run_id, 0, sizeof header->run_id) &&
           memchr(header->host, 0, sizeof header->host) && header->pid > 0 &&
           memchr(header->tool_version, 0, sizeof header->tool_version) &&
           memchr(header->machine, 0, sizeof header->machine) &&
           header->clock <= ARENA_CLOCK_WALL && header->ending <= ARENA_SIGNALED &&
           header->start_unix_ns <= INT64_MAX && header->ns_per_tick >= 0 &&
           header->ns_per_tick <= 1e6 && header->ticks_per_read >= 0 &&
           header->ticks_per_read <= 1e12;
}

bool arena_read_header(const char *path, struct arena_header *header, struct error *error) {
    *header = (struct arena_header){0};
    ssize_t size = read_start(path, header, sizeof *header);
    if (size < 0)
        return fail(error, "%s", strerror(errno));
    return arena_check_header(header, (size_t)size, error);
}

bool arena_check_header(struct arena_header *header, size_t size, struct error *error) {
    if (!header->magic)
        return true;
    if (header->magic != ARENA_MAGIC)
        return fail(error, "it is not an arena");
    if (size < ARENA_SHORTEST_HEADER)
        return fail(error, "byte %zu: the file ends within its header", size);
    if (!header->version || header->version > ARENA_VERSION)
        return fail(error, "it has version %u, and this nestprof reads up to %d", header->version,
                    ARENA_VERSION);
    if (!header_is_sound(header))
        return fail(error, "its header is damaged");
    if (header->size < sizeof *header)
        memset((char *)header + header->size, 0, sizeof *header - header->size);
    return true;
}

// What is known of the record that starts at each aligned offset.
struct mark {
    uint16_t kind;  // ARENA_PADDING where no accepted record starts
    uint16_t depth; // of a node, a timer, or a piece of a name or a line table
};

struct scan {
    struct arena_file *file;
    struct mark *marks;
    arena_ref at;
    bool has_clock;
};

static bool refers_to(const struct scan *scan, arena_ref ref, enum arena_kind kind) {
    return ref < scan->at && ref % ARENA_ALIGNMENT == 0 &&
           scan->marks[ref / ARENA_ALIGNMENT].kind == kind;
}

static bool may_refer_to(const struct scan *scan, arena_ref ref, enum arena_kind kind) {
    return !ref || refers_to(scan, ref, kind);
}

// Marks the record as one level below `parent`. False if that is too deep.
static bool descends(struct scan *scan, arena_ref parent, unsigned limit) {
    unsigned depth = scan->marks[parent / ARENA_ALIGNMENT].depth + 1U;
    scan->marks[scan->at / ARENA_ALIGNMENT].depth = (uint16_t)depth;
    return depth <= limit;
}

// These return the problem, or NULL.
static const char *take_command(struct scan *scan, const struct arena_command *command,
                                size_t size) {
    if (size < sizeof *command || command->text_size > size - sizeof *command)
        return "the command overruns its record";
    scan->file->command = command;
    return NULL;
}

static const char *take_module(struct scan *scan, const struct arena_module *module, size_t size) {
    if (size <= sizeof *module || !memchr(module->path, 0, size - sizeof *module) || !module->id ||
        module->build_id_size > sizeof module->build_id)
        return "a module is malformed";
    VECTOR_PUSH(scan->file->modules, module);
    return NULL;
}

static const char *take_thread(struct scan *scan, const struct arena_thread *thread, size_t size) {
    if (size < ARENA_SHORTEST_THREAD)
        return "a thread is cut short";
    VECTOR_PUSH(scan->file->threads, thread);
    return NULL;
}

static const char *take_thread_name(struct scan *scan, const struct arena_thread_name *name,
                                    size_t size) {
    if (size <= sizeof *name || !memchr(name->text, 0, size - sizeof *name) ||
        !refers_to(scan, name->thread, ARENA_THREAD))
        return "a thread's name is malformed";
    VECTOR_PUSH(scan->file->thread_names, name);
    return NULL;
}

static const char *take_origin(struct scan *scan, const struct arena_origin *origin, size_t size) {
    if (size < sizeof *origin || !refers_to(scan, origin->thread, ARENA_THREAD) ||
        !refers_to(scan, origin->creator, ARENA_THREAD) ||
        !refers_to(scan, origin->leaf, ARENA_NODE))
        return "a thread has no valid origin";
    VECTOR_PUSH(scan->file->origins, origin);
    return NULL;
}

static const char *take_node(struct scan *scan, const struct arena_node *node, size_t size) {
    if (size < sizeof *node || !may_refer_to(scan, node->parent, ARENA_NODE))
        return "a frame has no valid caller";
    if (arena_frame_is_python(node->frame) &&
        !refers_to(scan, python_frame_code(node->frame), ARENA_PYTHON_CODE))
        return "a Python frame has no valid code";
    if (arena_frame_module(node->frame) == GENERATED_MODULE &&
        !refers_to(scan, generated_frame_code(node->frame), ARENA_GENERATED))
        return "a frame of generated code has no valid description";
    return descends(scan, node->parent, ARENA_MAX_DEPTH)
               ? NULL
               : "a stack is deeper than any that is recorded";
}

static const char *take_python(struct scan *scan, const struct arena_python *python, size_t size) {
    if (size < sizeof *python || !memchr(python->version, 0, sizeof python->version))
        return "the description of Python is malformed";
    scan->file->python = python;
    return NULL;
}

static const char *take_python_lines(struct scan *scan, const struct arena_python_lines *lines,
                                     size_t size) {
    bool sound = size >= sizeof *lines && lines->size <= size - sizeof *lines &&
                 lines->size <= PYTHON_LINES_PIECE &&
                 may_refer_to(scan, lines->next, ARENA_PYTHON_LINES) &&
                 descends(scan, lines->next, UINT16_MAX);
    return sound ? NULL : "a Python line table is malformed";
}

static const char *take_python_code(const struct scan *scan, const struct arena_python_code *code,
                                    size_t size) {
    const char *end = (const char *)code + size;
    const char *name_end = size > sizeof *code ? memchr(code->text, 0, size - sizeof *code) : NULL;
    bool sound = name_end && memchr(name_end + 1, 0, (size_t)(end - name_end - 1)) &&
                 may_refer_to(scan, code->lines, ARENA_PYTHON_LINES);
    return sound ? NULL : "a Python function is malformed";
}

static const char *take_generated(struct scan *scan, const struct arena_generated *code,
                                  size_t size) {
    if (size < sizeof *code || code->origin >= GENERATED_ORIGINS ||
        code->start + code->size <= code->start ||
        !refers_to(scan, code->content, ARENA_GENERATED_PIECE))
        return "generated code is malformed";
    VECTOR_PUSH(scan->file->generated, code);
    return NULL;
}

static const char *take_generated_piece(const struct scan *scan,
                                        const struct arena_generated_piece *piece, size_t size) {
    bool sound = size >= sizeof *piece && piece->size && piece->size <= size - sizeof *piece &&
                 may_refer_to(scan, piece->next, ARENA_GENERATED_PIECE);
    return sound ? NULL : "the description of generated code is malformed";
}

static bool metric_is_sound(const struct arena_metric *metric) {
    return *metric->name && memchr(metric->name, 0, sizeof metric->name) &&
           memchr(metric->unit, 0, sizeof metric->unit) &&
           memchr(metric->meaning, 0, sizeof metric->meaning) && metric->scale >= 1e-30 &&
           metric->scale <= 1e30;
}

static const char *take_source(struct scan *scan, const struct arena_source *source, size_t size) {
    bool sound = source->metric_count && source->metric_count <= ARENA_MAX_METRICS &&
                 size >= sizeof *source + source->metric_count * sizeof *source->metrics &&
                 scan->file->sources.count < ARENA_MAX_SOURCES;
    for (size_t i = 0; sound && i < source->metric_count; i++)
        sound = metric_is_sound(&source->metrics[i]);
    if (!sound)
        return "a source's metrics are malformed";
    VECTOR_PUSH(scan->file->sources, source);
    return NULL;
}

static bool has_values(const struct arena_file *file, const struct arena_tally *tally,
                       size_t size) {
    return size >= sizeof *tally && tally->source <= file->sources.count &&
           size >= arena_tally_size(
                       tally->source ? file->sources.items[tally->source - 1]->metric_count : 1);
}

bool arena_source_is_heap(const struct arena_source *source) {
    return !strcmp(source->metrics[0].name, HEAP_FIRST_METRIC);
}

static const char *take_heap(struct scan *scan, const struct arena_heap *heap, size_t size) {
    if (size < sizeof *heap || scan->file->heap)
        return "the heap's record is cut short, or repeated";
    scan->file->heap = heap;
    return NULL;
}

static const char *take_heap_tally(struct scan *scan, const struct arena_tally *tally,
                                   size_t size) {
    if (!scan->file->heap || size < arena_tally_size(HEAP_VALUES))
        return "a sample of the heap is cut short, or comes before the heap's record";
    VECTOR_PUSH(scan->file->heap_tallies, tally);
    return NULL;
}

static const char *take_tally(struct scan *scan, const struct arena_tally *tally, size_t size) {
    if (!has_values(scan->file, tally, size) || tally->walk > ARENA_WALK_NO_ROOM ||
        (tally->walk == ARENA_WALK_NO_ROOM ? tally->thread != 0
                                           : !refers_to(scan, tally->thread, ARENA_THREAD)) ||
        !may_refer_to(scan, tally->leaf, ARENA_NODE) ||
        !may_refer_to(scan, tally->timer_path, ARENA_TIMER))
        return "a sample has no valid source, thread or stack";
    if (tally->source && arena_source_is_heap(scan->file->sources.items[tally->source - 1]))
        return take_heap_tally(scan, tally, size);
    VECTOR_PUSH(scan->file->tallies, tally);
    return NULL;
}

static const char *take_share(struct scan *scan, const struct arena_share *share, size_t size) {
    if (size < sizeof *share || !refers_to(scan, share->tally, ARENA_TALLY) ||
        !may_refer_to(scan, share->file, ARENA_FILE) || share->state >= ARENA_STATES)
        return "a state has no valid sample or file";
    VECTOR_PUSH(scan->file->shares, share);
    return NULL;
}

static const char *take_file_name(const struct arena_file_name *name, size_t size) {
    bool sound = size > sizeof *name && memchr(name->path, 0, size - sizeof *name);
    return sound ? NULL : "a file's name is malformed";
}

static const char *take_wait(struct scan *scan, const struct arena_wait *wait, size_t size) {
    if (size < sizeof *wait || wait->walk > ARENA_WALK_TRUNCATED || wait->cause < ARENA_FOR_LOCK ||
        wait->cause > ARENA_FOR_OTHER || !may_refer_to(scan, wait->leaf, ARENA_NODE) ||
        !may_refer_to(scan, wait->path, ARENA_FILE))
        return "a wait has no valid cause, stack or file";
    VECTOR_PUSH(scan->file->waits, wait);
    return NULL;
}

static const char *take_position(struct scan *scan, const struct arena_position *position,
                                 size_t size) {
    if (size < sizeof *position || !refers_to(scan, position->thread, ARENA_THREAD))
        return "a thread's position is malformed";
    VECTOR_PUSH(scan->file->positions, position);
    return NULL;
}

static const char *take_sighting(struct scan *scan, const struct arena_sighting *sighting,
                                 size_t size) {
    if (size < sizeof *sighting)
        return "a sighting of a thread is cut short";
    VECTOR_PUSH(scan->file->sightings, sighting);
    return NULL;
}

static const char *take_name(struct scan *scan, const struct arena_name *name, size_t size) {
    bool sound = size > sizeof *name && memchr(name->text, 0, size - sizeof *name) &&
                 may_refer_to(scan, name->start, ARENA_NAME) &&
                 descends(scan, name->start, UINT16_MAX);
    return sound ? NULL : "a name is malformed";
}

static const char *take_timer(struct scan *scan, const struct arena_timer *timer, size_t size) {
    // Each level may have a base above it.
    if (size < sizeof *timer || !scan->has_clock || timer->kind >= ARENA_TIMER_KINDS ||
        (timer->kind == ARENA_TIMER_MPI && size < sizeof *timer + sizeof(struct arena_mpi_call)) ||
        !refers_to(scan, timer->thread, ARENA_THREAD) ||
        !may_refer_to(scan, timer->name, ARENA_NAME) ||
        !may_refer_to(scan, timer->parent, ARENA_TIMER) || !(fabs(timer->amount) <= 1e55) ||
        !descends(scan, timer->parent, 2 * ARENA_MAX_TIMER_DEPTH + 4))
        return "a timer is malformed";
    VECTOR_PUSH(scan->file->timers, timer);
    return NULL;
}

static const char *take_misuse(struct scan *scan, const struct arena_misuse *misuse, size_t size) {
    if (size < sizeof *misuse || misuse->kind >= ARENA_MISUSE_KINDS ||
        !may_refer_to(scan, misuse->name, ARENA_NAME) ||
        !may_refer_to(scan, misuse->other, ARENA_NAME))
        return "a warning is malformed";
    VECTOR_PUSH(scan->file->misuses, misuse);
    return NULL;
}

static const char *take_label(struct scan *scan, const struct arena_label *label, size_t size) {
    if (size < sizeof *label || !refers_to(scan, label->key, ARENA_NAME) ||
        !may_refer_to(scan, label->value, ARENA_NAME))
        return "a label is malformed";
    VECTOR_PUSH(scan->file->labels, label);
    return NULL;
}

static const char *take_messages(struct scan *scan, const struct arena_messages *messages,
                                 size_t size) {
    if (size < sizeof *messages || scan->file->messages)
        return "the totals of messages are cut short, or repeated";
    scan->file->messages = messages;
    return NULL;
}

static const char *take_peers(struct scan *scan, const struct arena_peers *peers, size_t size) {
    bool sound = size >= sizeof *peers && scan->file->messages;
    for (size_t i = 0; sound && i < ARENA_PEERS_PER_RECORD; i++)
        sound = peers->ranks_after[i] <= INT32_MAX;
    if (!sound)
        return "a list of peers is malformed";
    VECTOR_PUSH(scan->file->peers, peers);
    return NULL;
}

static const char *take_dismissal(struct scan *scan, const struct arena_dismissal *dismissal,
                                  size_t size) {
    if (size < sizeof *dismissal)
        return "a signal is cut short";
    VECTOR_PUSH(scan->file->dismissals, dismissal);
    return NULL;
}

static const char *take_timeline(struct scan *scan, const struct arena_timeline *timeline,
                                 size_t size) {
    if (size < sizeof *timeline || timeline->stacks > TIMELINE_STACKS || scan->file->timeline)
        return "the timeline is malformed, or repeated";
    scan->file->timeline = timeline;
    return NULL;
}

static const char *take_timeline_page(struct scan *scan, const struct arena_timeline_page *page,
                                      size_t size) {
    if (!scan->file->timeline || size < timeline_page_size(scan->file->timeline->stacks))
        return "bins are cut short, or come before their timeline";
    VECTOR_PUSH(scan->file->timeline_pages, page);
    return NULL;
}

static const char *take_lateness(struct scan *scan, const struct arena_lateness *lateness,
                                 size_t size) {
    if (size < sizeof *lateness || scan->file->lateness)
        return "the record of waits for ranks is cut short, or repeated";
    scan->file->lateness = lateness;
    return NULL;
}

static const char *take_meetings(struct scan *scan, const struct arena_meetings *page,
                                 size_t size) {
    if (size < sizeof *page || scan->file->meetings.count == MEETING_PAGES)
        return "a page of collectives is cut short, or one too many";
    VECTOR_PUSH(scan->file->meetings, page);
    return NULL;
}

static const char *take_record(struct scan *scan, uint16_t kind, size_t size) {
    const void *record = scan->file->bytes + scan->at;
    switch (kind) {
    case ARENA_COMMAND:
        return take_command(scan, record, size);
    case ARENA_MODULE:
        return take_module(scan, record, size);
    case ARENA_THREAD:
        return take_thread(scan, record, size);
    case ARENA_THREAD_NAME:
        return take_thread_name(scan, record, size);
    case ARENA_ORIGIN:
        return take_origin(scan, record, size);
    case ARENA_NODE:
        return take_node(scan, record, size);
    case ARENA_PYTHON:
        return take_python(scan, record, size);
    case ARENA_PYTHON_LINES:
        return take_python_lines(scan, record, size);
    case ARENA_PYTHON_CODE:
        return take_python_code(scan, record, size);
    case ARENA_GENERATED:
        return take_generated(scan, record, size);
    case ARENA_GENERATED_PIECE:
        return take_generated_piece(scan, record, size);
    case ARENA_SOURCE:
        return take_source(scan, record, size);
    case ARENA_TALLY:
        return take_tally(scan, record, size);
    case ARENA_HEAP:
        return take_heap(scan, record, size);
    case ARENA_TIMELINE:
        return take_timeline(scan, record, size);
    case ARENA_TIMELINE_PAGE:
        return take_timeline_page(scan, record, size);
    case ARENA_LATENESS:
        return take_lateness(scan, record, size);
    case ARENA_MEETINGS:
        return take_meetings(scan, record, size);
    case ARENA_MESSAGES:
        return take_messages(scan, record, size);
    case ARENA_PEERS:
        return take_peers(scan, record, size);
    case ARENA_SHARE:
        return take_share(scan, record, size);
    case ARENA_FILE:
        return take_file_name(record, size);
    case ARENA_WAIT:
        return take_wait(scan, record, size);
    case ARENA_POSITION:
        return take_position(scan, record, size);
    case ARENA_SIGHTING:
        return take_sighting(scan, record, size);
    case ARENA_NAME:
        return take_name(scan, record, size);
    case ARENA_TIMER:
        return take_timer(scan, record, size);
    case ARENA_MISUSE:
        return take_misuse(scan, record, size);
    case ARENA_LABEL:
        return take_label(scan, record, size);
    case ARENA_DISMISSAL:
        return take_dismissal(scan, record, size);
    default:
        return NULL;
    }
}

static const char *take_records(struct scan *scan, size_t used, size_t present) {
    while (scan->at < used) {
        struct arena_record record;
        if (scan->at + sizeof record > present)
            return "the file is cut short";
        memcpy(&record, scan->file->bytes + scan->at, sizeof record);
        uint32_t size = record.words * (uint32_t)ARENA_ALIGNMENT;
        if (!size || size > used - scan->at)
            return "a record has an impossible size";
        if (size > present - scan->at)
            return "the file is cut short";
        const char *problem = take_record(scan, record.kind, size);
        if (problem)
            return problem;
        scan->marks[scan->at / ARENA_ALIGNMENT].kind = record.kind;
        scan->at += size;
    }
    return NULL;
}

static int by_creation(const void *left, const void *right) {
    const struct arena_thread *const *a = left, *const *b = right;
    return ((*a)->order > (*b)->order) - ((*a)->order < (*b)->order);
}

static bool list_records(struct arena_file *file, size_t present, const struct arena_header *header,
                         struct error *error) {
    file->size = present;
    struct scan scan = {.file = file, .at = header->size, .has_clock = header->ns_per_tick > 0};
    scan.marks = allocate(present / ARENA_ALIGNMENT + 1, sizeof *scan.marks);
    const char *problem = take_records(&scan, header->used, present);
    free(scan.marks);
    if (file->threads.count)
        qsort(file->threads.items, file->threads.count, sizeof(void *), by_creation);
    return !problem || fail(error, "byte %u: %s", scan.at, problem);
}

bool arena_file_read(struct arena_file *file, const char *path, const struct arena_header *header,
                     struct error *error) {
    struct stat status;
    size_t size = header->used; // which a damaged header may overstate
    if (stat(path, &status) == 0 && (size_t)status.st_size < size)
        size = (size_t)status.st_size;
    *file = (struct arena_file){.bytes = allocate(size, 1)};
    ssize_t present = read_start(path, file->bytes, size);
    if (present < 0)
        return fail(error, "%s", strerror(errno));
    return list_records(file, (size_t)present, header, error);
}

bool arena_file_copy(struct arena_file *file, const void *bytes, const struct arena_header *header,
                     struct error *error) {
    *file = (struct arena_file){.bytes = memcpy(allocate(header->used, 1), bytes, header->used)};
    return list_records(file, header->used, header, error);
}

char *arena_name_text(const struct arena_file *file, arena_ref name) {
    size_t size = 0;
    const struct arena_name *piece;
    for (arena_ref ref = name; ref; ref = piece->start) {
        piece = (const void *)(file->bytes + ref);
        size += strlen(piece->text);
    }
    char *text = allocate(size + 1, 1);
    for (arena_ref ref = name; ref; ref = piece->start) {
        piece = (const void *)(file->bytes + ref);
        size -= strlen(piece->text);
        memcpy(text + size, piece->text, strlen(piece->text));
    }
    return text;
}

void arena_file_free(struct arena_file *file) {
    free(file->bytes);
    VECTOR_FREE(file->modules);
    VECTOR_FREE(file->threads);
    VECTOR_FREE(file->thread_names);
    VECTOR_FREE(file->generated);
    VECTOR_FREE(file->origins);
    VECTOR_FREE(file->sources);
    VECTOR_FREE(file->tallies);
    VECTOR_FREE(file->heap_tallies);
    VECTOR_FREE(file->shares);
    VECTOR_FREE(file->peers);
    VECTOR_FREE(file->meetings);
    VECTOR_FREE(file->timeline_pages);
    VECTOR_FREE(file->waits);
    VECTOR_FREE(file->positions);
    VECTOR_FREE(file->sightings);
    VECTOR_FREE(file->timers);
    VECTOR_FREE(file->misuses);
    VECTOR_FREE(file->labels);
    VECTOR_FREE(file->dismissals);
}
