#include "symbols/debug_sections.h"

#include "base/text.h"

#include <dlfcn.h>
#include <pthread.h>
#include <sys/mman.h>
#include <zstd.h>

enum {
    COMPRESSED_BY_ZSTD = 2, // ELFCOMPRESS_ZSTD, which libelf has only from 0.189 on
    // What each format can express.
    MOST_ZLIB_EXPANSION = 1032,
    MOST_ZSTD_EXPANSION = 1 << 15,
    HUGE_PAGE = 2 << 20
};

// Loaded on first use, so that nestprof neither needs it nor starts more slowly for it.
static struct {
    void *(*new_decompressor)(void);
    int (*zlib_decompress)(void *decompressor, const void *from, size_t from_size, void *to,
                           size_t to_size, size_t *actual_size);
    void (*free_decompressor)(void *decompressor);
} libdeflate;

static void load_libdeflate(void) {
    void *library = dlopen("libdeflate.so.0", RTLD_LAZY);
    if (!library)
        return;
    libdeflate.new_decompressor = dlsym(library, "libdeflate_alloc_decompressor");
    libdeflate.zlib_decompress = dlsym(library, "libdeflate_zlib_decompress");
    libdeflate.free_decompressor = dlsym(library, "libdeflate_free_decompressor");
}

static bool has_libdeflate(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load_libdeflate);
    return libdeflate.new_decompressor && libdeflate.zlib_decompress &&
           libdeflate.free_decompressor;
}

// Faulting in small pages would take half as long as filling them does. NULL if there is no room.
static void *allocate_section(size_t size) {
    if (size < HUGE_PAGE / 2)
        return malloc(size);
    size = (size + HUGE_PAGE - 1) / HUGE_PAGE * HUGE_PAGE;
    void *bytes = aligned_alloc(HUGE_PAGE, size);
    if (bytes)
        madvise(bytes, size, MADV_HUGEPAGE);
    return bytes;
}

// NULL unless the stream is sound and holds exactly `size` bytes.
static void *from_zlib(const void *stream, size_t stream_size, size_t size) {
    if (size / MOST_ZLIB_EXPANSION > stream_size || !has_libdeflate())
        return NULL;
    void *decompressor = libdeflate.new_decompressor(), *bytes = allocate_section(size);
    if (!decompressor || !bytes ||
        libdeflate.zlib_decompress(decompressor, stream, stream_size, bytes, size, NULL)) {
        free(bytes);
        bytes = NULL;
    }
    libdeflate.free_decompressor(decompressor);
    return bytes;
}

static void *from_zstd(const void *stream, size_t stream_size, size_t size) {
    void *bytes = size / MOST_ZSTD_EXPANSION > stream_size ? NULL : allocate_section(size);
    if (bytes && ZSTD_decompress(bytes, size, stream, stream_size) == size)
        return bytes;
    free(bytes);
    return NULL;
}

static void inflate_section(struct elf_file *file, Elf_Scn *section, GElf_Shdr *header) {
    GElf_Chdr compression;
    size_t start = gelf_fsize(file->elf, ELF_T_CHDR, 1, EV_CURRENT);
    Elf_Data *raw = elf_rawdata(section, NULL), *cooked = elf_getdata(section, NULL);
    if (!raw || !cooked || raw->d_size <= start || !gelf_getchdr(section, &compression) ||
        !compression.ch_size)
        return;
    void *stream = (char *)raw->d_buf + start, *bytes = NULL;
    if (compression.ch_type == ELFCOMPRESS_ZLIB)
        bytes = from_zlib(stream, raw->d_size - start, compression.ch_size);
    else if (compression.ch_type == COMPRESSED_BY_ZSTD)
        bytes = from_zstd(stream, raw->d_size - start, compression.ch_size);
    if (!bytes)
        return;
    VECTOR_PUSH(file->blocks, bytes);
    // Which of the two libdw reads depends on its version.
    raw->d_buf = cooked->d_buf = bytes;
    raw->d_size = cooked->d_size = compression.ch_size;
    raw->d_type = cooked->d_type = ELF_T_BYTE;
    header->sh_flags &= ~(uint64_t)SHF_COMPRESSED;
}

static bool is_read(const char *name) {
    static const char *const names[] = {".debug_info",     ".debug_types",       ".debug_abbrev",
                                        ".debug_line",     ".debug_line_str",    ".debug_str",
                                        ".debug_rnglists", ".debug_str_offsets", ".debug_ranges",
                                        ".debug_addr",     ".debug_aranges"};
    return text_starts_with_any(name, names, COUNT_OF(names));
}

void debug_sections_prepare(struct elf_file *file) {
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = elf_file_next_section(file, section, &header));) {
        const char *name = elf_file_section_name(file, &header);
        if (!(header.sh_flags & SHF_COMPRESSED) || !text_starts_with(name, ".debug_"))
            continue;
        if (is_read(name))
            inflate_section(file, section, &header);
        else
            header.sh_type = SHT_NOBITS;
        gelf_update_shdr(section, &header); // the mapping is private
    }
}
