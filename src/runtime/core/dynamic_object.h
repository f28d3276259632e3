// The dynamic symbols and relocations of loaded objects, read and changed in memory. Nothing here
// calls dlopen or dlsym, so it may run while the loader starts a library. Not signal safe.
#ifndef NESTPROF_RUNTIME_CORE_DYNAMIC_OBJECT_H
#define NESTPROF_RUNTIME_CORE_DYNAMIC_OBJECT_H

#include <link.h>
#include <stdbool.h>
#include <stdint.h>

// Valid during the visit that it was passed to.
struct object {
    const struct dl_phdr_info *image;
    bool is_executable;
    ElfW(Sym) * symbols;
    const char *names;
    size_t names_size;
    ElfW(Versym) * versions; // of each symbol, or NULL
    const uint32_t *gnu_hash, *old_hash;
    struct relocations {
        const ElfW(Rela) * first;
        size_t bytes;
    } relocations[2];
};

// Returns false to end the walk.
typedef bool object_visitor(const struct object *object, void *data);

// In the order of loading, from the object at position `first`. Walks may nest.
void objects_visit(size_t first, object_visitor *visit, void *data);

// One object, of any namespace. Its segments are unknown, so it holds nothing and takes no store.
// Signal safe.
void object_visit_link(const struct link_map *link, object_visitor *visit, void *data);

// Whether the name of a symbol or version is among its dynamic strings. This one is signal safe.
bool object_link_mentions(const struct link_map *link, const char *name);

// NULL unless the object itself defines one of that name. These three are signal safe.
ElfW(Sym) * object_function(const struct object *object, const char *name);
ElfW(Sym) * object_variable(const struct object *object, const char *name);
void *object_address(const struct object *object, const ElfW(Sym) * symbol);

// Each function that it defines, in each of its versions.
typedef void function_visitor(const struct object *object, const ElfW(Sym) * symbol,
                              const void *data);
void object_visit_functions(const struct object *object, function_visitor *visit, const void *data);

// Whether it needs another object's symbol whose name starts so.
bool object_imports(const struct object *object, const char *prefix);

bool object_holds(const struct object *object, const void *address);
size_t object_size(const struct object *object); // in bytes, from its bias to its end

// Each word that the loader fills with the address of a function, whether it has done so or not.
typedef void slot_visitor(const struct object *object, const char *name, uintptr_t *slot,
                          const void *data);
void object_visit_slots(const struct object *object, slot_visitor *visit, const void *data);

// Writes a word of the object, even a read-only one. False if the system forbids that.
bool object_store(const struct object *object, uintptr_t *word, uintptr_t value);

// Makes its functions of these names unversioned, if the system allows. NULL ends the list.
void object_drop_versions(const struct object *object, const char *const *names);

#endif
