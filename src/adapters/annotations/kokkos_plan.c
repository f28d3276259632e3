// Whether a copy of Kokkos can take our tool in silence. It tells its version only after it has
// loaded one, so this goes by the text that it holds.
#include "adapters/annotations/library.h"

#include <stdlib.h>
#include <string.h>

#define VARIABLE "KOKKOS_TOOLS_LIBS" // from 3.7, which warns of the other
#define OLD_VARIABLE "KOKKOS_PROFILE_LIBRARY"

static bool tool_is_in_arguments;

// Early, because Kokkos takes its arguments out before it reads the environment.
__attribute__((constructor)) static void read_arguments(int count, char **words) {
    for (int i = 1; i < count; i++)
        tool_is_in_arguments |= words[i] && strstr(words[i], "-kokkos-tools-lib");
}

// Among the constants that `neighbour` is one of.
static bool holds_text(const struct object *object, const char *neighbour, const char *text) {
    const struct dl_phdr_info *image = object->image;
    for (int i = 0; i < image->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &image->dlpi_phdr[i];
        size_t offset = (uintptr_t)neighbour - image->dlpi_addr - segment->p_vaddr;
        if (segment->p_type == PT_LOAD && offset < segment->p_filesz)
            return memmem(neighbour - offset, segment->p_filesz, text, strlen(text));
    }
    return false;
}

// Loading a tool would wipe them. Only a shared Kokkos can be asked.
static bool has_callbacks(const struct object *object) {
    const ElfW(Sym) *symbol = object_function(object, "_ZN6Kokkos5Tools20profileLibraryLoadedEv");
    return symbol && ((bool (*)(void))object_address(object, symbol))();
}

enum tool_plan kokkos_plan(const struct object *object, const char *variable) {
    bool is_recent = holds_text(object, variable, VARIABLE);
    if (is_recent != !strcmp(variable, VARIABLE))
        return TOOL_LEAVE_ALONE;
    // Before 3.4, which brought this option, every callback costs a fence.
    bool can_spare_fences = is_recent || holds_text(object, variable, "--kokkos-tools-args");
    bool can_load_tools = holds_text(object, variable, "KokkosP librar"); // from its error message
    if (!can_spare_fences || !can_load_tools)
        return TOOL_LEAVE_ALONE;
    // Kokkos stops the program if two ways of naming a tool disagree.
    bool is_named = tool_is_in_arguments || (is_recent && getenv(OLD_VARIABLE));
    bool announces_tools = holds_text(object, variable, "KokkosP: Library Loaded");
    return is_named || announces_tools || has_callbacks(object) ? TOOL_JOIN : TOOL_OFFER;
}
