#include "watcher/objects.h"

#include "base/clock.h"
#include "base/process_file.h"
#include "base/text.h"
#include "layout/run.h"
#include "runtime/unwind/files.h"
#include "runtime/unwind/hash.h"
#include "watcher/memory.h"

#include <sys/stat.h>

enum {
    REST_PER_COST = 1000 // between listings for an address that is probably no code
};

static struct {
    struct objects *objects;
    pid_t tid;
    struct waits_file *file;
    bool listed, expects_data, missed;
} selected;

// Numbers the distinct files of all processes, which share the unwinder's cache of rules.
static struct id_map files;

void objects_select(struct objects *objects, pid_t tid, struct waits_file *file) {
    selected.objects = objects;
    selected.tid = tid;
    selected.file = file;
    selected.listed = selected.expects_data = selected.missed = false;
}

void objects_expect_data(void) {
    selected.expects_data = true;
}

bool objects_may_be_stale(void) {
    return selected.missed && !selected.listed;
}

void objects_free(struct objects *objects) {
    for (size_t i = 0; i < objects->list.count; i++)
        free(objects->list.items[i].path);
    VECTOR_FREE(objects->list);
    *objects = (struct objects){0};
}

static struct object *object_at(const struct objects *objects, uintptr_t address) {
    for (size_t i = 0; i < objects->list.count; i++)
        if (range_holds(objects->list.items[i].range, address))
            return &objects->list.items[i];
    return NULL;
}

struct maps_line {
    struct address_range range;
    bool is_code;
    uint64_t offset;
    char *path;
};

// START-END PERMISSIONS OFFSET DEVICE INODE PATH
static struct maps_line parse_line(char *text) {
    struct maps_line line = {.range.start = strtoull(text, &text, 16)};
    line.range.end = strtoull(text + (*text == '-'), &text, 16);
    text += strspn(text, " ");
    line.is_code = memchr(text, 'x', strcspn(text, " "));
    line.offset = strtoull(text + strcspn(text, " "), &text, 16);
    text += strspn(text, " ");
    strtoull(text + strcspn(text, " "), &text, 10);
    line.path = text + strspn(text, " ");
    drop_deleted_mark(line.path);
    return line;
}

static void add_code(struct objects *objects, const struct maps_line *head,
                     const struct maps_line *code) {
    bool has_header = head->path && !strcmp(head->path, code->path);
    struct object object = {
        .range = {has_header ? head->range.start : code->range.start, code->range.end},
        .state = has_header ? OBJECT_UNREAD : OBJECT_NOT_ELF};
    struct object *last =
        objects->list.count ? &objects->list.items[objects->list.count - 1] : NULL;
    if (last && last->range.start == object.range.start) {
        last->range.end = object.range.end;
        return;
    }
    object.path = has_header ? copy_text(head->path) : NULL;
    VECTOR_PUSH(objects->list, object);
}

static void keep_known(struct objects *fresh, const struct objects *old) {
    for (size_t i = 0; i < old->list.count; i++) {
        const struct object *known = &old->list.items[i];
        struct object *same =
            known->state == OBJECT_KNOWN ? object_at(fresh, known->range.start) : NULL;
        if (same && same->path && same->range.start == known->range.start &&
            !strcmp(same->path, known->path)) {
            same->state = OBJECT_KNOWN;
            same->module = known->module;
        }
    }
}

static void list_objects(void) {
    uint64_t began = clock_ns(CLOCK_THREAD_CPUTIME_ID);
    AUTO(buffer_free) struct buffer maps = process_file((uint64_t)selected.tid, "maps");
    struct objects fresh = {.listed_ns = clock_ns(CLOCK_MONOTONIC)};
    struct maps_line head = {0};
    for (char *rest = maps.data, *text; (text = strsep(&rest, "\n")) && *text;) {
        struct maps_line line = parse_line(text);
        // The segments of a small file may all start within its first page.
        bool continues = head.path && !strcmp(head.path, line.path) && line.is_code;
        if (!line.offset && !continues && (*line.path == '/' || !strcmp(line.path, "[vdso]")))
            head = line;
        if (line.is_code)
            add_code(&fresh, &head, &line);
    }
    keep_known(&fresh, selected.objects);
    objects_free(selected.objects);
    fresh.listing_cost_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID) - began;
    *selected.objects = fresh;
    selected.listed = true;
}

static bool describe(struct object *object) {
    struct module *module = &object->module;
    if (object->state == OBJECT_UNREAD) {
        *module = (struct module){0};
        if (!mapping_describe_at(object->range.start, &module->object))
            return false;
        uint64_t key = mix_bytes(module->object.content_hash, object->path, strlen(object->path));
        uint32_t file = id_map_intern(&files, key, (uint32_t)files.count + 1);
        module->file = file <= UINT16_MAX ? (uint16_t)file : 0;
        object->state = OBJECT_KNOWN;
    }
    return object->state == OBJECT_KNOWN;
}

static uint16_t name_object(const struct object *object) {
    const struct mapping *mapping = &object->module.object;
    struct arena_module facts = {.build_id_size = (uint16_t)mapping->build_id_size,
                                 .start = mapping->extent.start,
                                 .end = mapping->extent.end,
                                 .bias = mapping->bias};
    struct stat file;
    if (!copy_checked(facts.build_id, mapping->build_id, mapping->build_id_size))
        return 0;
    if (!facts.build_id_size && stat(object->path, &file) == 0) {
        facts.file_size = (uint64_t)file.st_size;
        facts.file_mtime_ns = ns_of(file.st_mtim);
    }
    return waits_file_module(selected.file, facts, object->path);
}

static bool is_worth_listing(void) {
    const struct objects *objects = selected.objects;
    uint64_t rested_ns = clock_ns(CLOCK_MONOTONIC) - objects->listed_ns;
    return !selected.listed &&
           (!selected.expects_data || rested_ns > REST_PER_COST * objects->listing_cost_ns);
}

bool modules_find(uintptr_t address, enum likelihood likelihood, struct module *module) {
    (void)likelihood;
    struct object *object = object_at(selected.objects, address);
    bool replaced = object && object->state == OBJECT_KNOWN &&
                    !mapping_has_same_content(&object->module.object);
    if (replaced)
        object->state = OBJECT_UNREAD;
    if (replaced || (!object && is_worth_listing())) {
        list_objects();
        object = object_at(selected.objects, address);
    }
    selected.missed |= !object;
    if (!object || !describe(object))
        return false;
    if (!object->module.id)
        object->module.id = name_object(object);
    *module = object->module;
    return true;
}

const struct object *objects_runtime(void) {
    if (!selected.objects->list.count)
        list_objects();
    for (size_t i = 0; i < selected.objects->list.count; i++) {
        struct object *object = &selected.objects->list.items[i];
        if (object->path && text_starts_with(text_base_name(object->path), RUN_LIBRARY) &&
            describe(object) && object->module.object.beacon)
            return object;
    }
    return NULL;
}

// The unwinder asks only to know what it may read in place, which here is nothing.
bool loader_is_program(const struct mapping *object) {
    (void)object;
    return false;
}

bool loader_is_itself(const struct mapping *object) {
    const struct object *found = object_at(selected.objects, object->entry);
    return found && found->path && text_starts_with(text_base_name(found->path), "ld-");
}
