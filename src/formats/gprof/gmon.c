// gmon.out, which has addresses alone, read through gprof with the executable that wrote it.
#include "base/text.h"
#include "formats/helper_program.h"
#include "symbols/elf_file.h"

// In a file of this machine: the first record's tag, and then a histogram's range of addresses.
enum {
    FIRST_TAG = 20,
    HISTOGRAM_TAG = 0,
    HISTOGRAM_END = FIRST_TAG + 1 + 8,
    END_ROUNDING = 4, // glibc rounds the end of the code up to this
};

extern const struct reader reader_gprof;

static bool recognise(const struct preview *preview) {
    return preview->size >= 8 && (!memcmp(preview->bytes, "gmon\1\0\0\0", 8) ||
                                  !memcmp(preview->bytes, "gmon\0\0\0\1", 8));
}

// 0 if the symbol is absent.
static uint64_t end_of_code(const struct elf_file *file) {
    GElf_Shdr header;
    Elf_Scn *section = elf_file_section_of_type(file, SHT_SYMTAB, &header);
    Elf_Data *data = section ? elf_getdata(section, NULL) : NULL;
    GElf_Sym symbol;
    for (int i = 0; data && gelf_getsym(data, i, &symbol); i++)
        if (!strcmp(elf_strptr(file->elf, header.sh_link, symbol.st_name) ?: "", "etext"))
            return symbol.st_value;
    return 0;
}

// gprof takes any executable, and gives its names to the addresses. But the histogram of the right
// one ends where its code does.
static bool check_executable(const struct preview *preview, const char *path, struct error *error) {
    struct elf_file *file = elf_file_open(path, error);
    if (!file)
        return fail_in(error, "--binary %s", path);
    uint64_t end = end_of_code(file), recorded = end;
    if (gelf_getclass(file->elf) == ELFCLASS64 &&
        preview->size >= HISTOGRAM_END + sizeof recorded && preview->bytes[4] &&
        preview->bytes[FIRST_TAG] == HISTOGRAM_TAG)
        memcpy(&recorded, preview->bytes + HISTOGRAM_END, sizeof recorded);
    elf_file_close(file);
    if (!end)
        return fail(error, "%s is stripped, or was not linked with -pg", path);
    return recorded - end < END_ROUNDING ||
           fail(error,
                "it was not written by %s as that is now: the sizes of their code differ. Give "
                "--binary the executable that ran, or run this one again",
                path);
}

static bool read_gmon(struct input *input, struct profile *profile, struct error *error) {
    const char *binary = input_options(input)->binary;
    if (!binary)
        return fail(
            error,
            "gprof's data does not name its program. Give the executable with --binary FILE");
    profile_set_fact(profile, FACT_PROGRAM, text_base_name(binary));
    char *words[] = {"gprof", "--brief", "--no-demangle", "--", (char *)binary, HELPER_INPUT, NULL};
    struct helper_program gprof = {
        .words = words, .name = "gprof", .package = "binutils", .reader = &reader_gprof};
    return check_executable(input_last_preview(input), binary, error) &&
           read_through_helper(&gprof, input, profile, error);
}

const struct reader reader_gmon = {.name = "gmon", .recognise = recognise, .read = read_gmon};
