#include "runtime/core/modules.h"

#include "layout/generated.h"
#include "runtime/core/arena.h"
#include "runtime/core/lock.h"

#include <string.h>
#include <sys/stat.h>

static arena_ref records[UINT16_MAX];
static uint16_t record_count;

static struct arena_module describe(const struct unwind_module *module) {
    struct arena_module facts = {.start = module->start, .end = module->end, .bias = module->bias};
    struct stat file;
    if (module->build_id_size > 0 && module->build_id_size <= sizeof facts.build_id) {
        facts.build_id_size = (uint16_t)module->build_id_size;
        memcpy(facts.build_id, module->build_id, module->build_id_size);
    } else if (stat(module->path, &file) == 0) {
        facts.file_size = (uint64_t)file.st_size;
        facts.file_mtime_ns = timespec_to_ns(file.st_mtim);
    }
    return facts;
}

static uint16_t find(const struct arena_module *facts, const char *path) {
    for (uint16_t i = 0; i < record_count; i++) {
        const struct arena_module *known = arena_at(records[i]);
        if (memcmp(known->build_id, facts->build_id, sizeof facts->build_id) == 0 &&
            known->file_size == facts->file_size && known->file_mtime_ns == facts->file_mtime_ns &&
            strcmp(known->path, path) == 0)
            return known->id;
    }
    return 0;
}

static uint16_t add(struct arena_module *facts, const char *path) {
    size_t path_size = strlen(path) + 1;
    struct arena_module *module = record_count + 1 < GENERATED_MODULE
                                      ? arena_reserve(ARENA_MODULE, sizeof *module + path_size)
                                      : NULL;
    if (!module)
        return 0;
    facts->record = module->record;
    facts->id = record_count + 1;
    *module = *facts;
    memcpy(module->path, path, path_size);
    records[record_count++] = arena_publish(&module->record);
    return module->id;
}

uint16_t modules_name(const struct unwind_module *module) {
    struct arena_module facts = describe(module);
    lock_acquire();
    uint16_t id = find(&facts, module->path);
    if (!id)
        id = add(&facts, module->path);
    lock_release();
    return id;
}

void modules_after_fork(void) {
    record_count = 0;
}
