#include "symbols/debug_file.h"

#include "base/text.h"

#include <elfutils/libdwelf.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

struct proof {
    const char *build_id;
    bool has_checksum;
    GElf_Word checksum;
};

static bool is_proven(const struct elf_file *file, struct proof proof) {
    if (*proof.build_id && *file->build_id)
        return !strcmp(file->build_id, proof.build_id);
    size_t size;
    const char *bytes = proof.has_checksum ? elf_rawfile(file->elf, &size) : NULL;
    return bytes && crc32_z(0, (const Bytef *)bytes, size) == proof.checksum;
}

// Frees the path. A stripped binary has the build id of its debug file, and may have its name too.
static struct elf_file *try_path(char *path, struct proof proof) {
    struct error ignored;
    GElf_Shdr header;
    struct elf_file *file = elf_file_open(path, &ignored);
    free(path);
    if (file &&
        (elf_file_section_of_type(file, SHT_SYMTAB, &header) ||
         elf_file_section(file, ".debug_str", &header)) &&
        is_proven(file, proof))
        return file;
    elf_file_close(file);
    return NULL;
}

// Frees the path.
static struct elf_file *try_debug_directories(char *relative_path, struct proof proof) {
    const char *extra = getenv("NESTPROF_DEBUG_PATH");
    char *directories = format_text("%s:/usr/lib/debug", extra ? extra : ""), *rest = directories;
    struct elf_file *file = NULL;
    for (const char *directory; !file && (directory = strsep(&rest, ":"));)
        if (*directory)
            file = try_path(format_text("%s/%s", directory, relative_path), proof);
    free(directories);
    free(relative_path);
    return file;
}

// With its final slash, and with links followed.
static char *directory_of(const struct elf_file *file) {
    char *path = realpath(file->path, NULL);
    if (!path)
        path = copy_text(file->path);
    path[text_folder_size(path)] = '\0';
    return path;
}

struct elf_file *debug_file_by_build_id(const char *build_id) {
    size_t digits = strspn(build_id, "0123456789abcdef");
    if (digits < 4 || build_id[digits])
        return NULL;
    return try_debug_directories(format_text(".build-id/%.2s/%s.debug", build_id, build_id + 2),
                                 (struct proof){.build_id = build_id});
}

struct elf_file *debug_file_by_link(const struct elf_file *binary) {
    struct proof proof = {.build_id = binary->build_id, .has_checksum = true};
    const char *name = dwelf_elf_gnu_debuglink(binary->elf, &proof.checksum);
    if (!name)
        return NULL;
    AUTO_FREE char *directory = directory_of(binary);
    struct elf_file *file = try_path(format_text("%s%s", directory, name), proof);
    if (!file)
        file = try_path(format_text("%s.debug/%s", directory, name), proof);
    if (!file)
        file = try_debug_directories(format_text("%s%s", directory, name), proof);
    return file;
}

struct elf_file *debug_file_shared(const struct elf_file *user, const char *name,
                                   const char *build_id) {
    AUTO_FREE char *directory = directory_of(user);
    struct elf_file *file = try_path(format_text("%s%s", *name == '/' ? "" : directory, name),
                                     (struct proof){.build_id = build_id});
    return file ? file : debug_file_by_build_id(build_id);
}
