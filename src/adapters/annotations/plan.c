// Whether a copy of Kokkos or NVTX can take our tool in silence, and lose none of the program's.
// Kokkos tells its version only after it has loaded one, so this goes by the text that it holds.
#include "adapters/annotations/library.h"
#include "runtime/api/hidden_variable.h"

#include <stdlib.h>
#include <string.h>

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

// Loading a tool would wipe them.
static bool may_have_callbacks(const struct object *object) {
    const ElfW(Sym) *symbol = object_function(object, "_ZN6Kokkos5Tools20profileLibraryLoadedEv");
    if (symbol)
        return ((bool (*)(void))object_address(object, symbol))();
    return nestprof_private_variable_state(
               object, "_ZN6Kokkos5Tools12ExperimentalL17current_callbacksE") != VARIABLE_ZERO;
}

static enum tool_plan kokkos_plan(const struct object *object, const char *variable,
                                  bool follows_old_variable) {
    bool is_recent = holds_text(object, variable, KOKKOS_VARIABLE);
    if (is_recent != !strcmp(variable, KOKKOS_VARIABLE))
        return TOOL_LEAVE_ALONE;
    // Kokkos asks for the two in a row. So this is the program, which has Kokkos linked in.
    if (is_recent && !follows_old_variable && holds_text(object, variable, KOKKOS_OLD_VARIABLE))
        return TOOL_LEAVE_ALONE;
    // Before 3.4, which brought this option, every callback costs a fence.
    bool can_spare_fences = is_recent || holds_text(object, variable, "--kokkos-tools-args");
    bool can_load_tools = holds_text(object, variable, "KokkosP librar"); // from its error message
    if (!can_spare_fences || !can_load_tools)
        return TOOL_LEAVE_ALONE;
    // Kokkos stops the program if its two variables disagree.
    if (getenv(KOKKOS_OLD_VARIABLE) || holds_text(object, variable, "KokkosP: Library Loaded") ||
        may_have_callbacks(object))
        return TOOL_JOIN;
    // Before 3.7 it also stops if the variable disagrees with what the program has passed.
    return is_recent ? TOOL_OFFER : TOOL_OFFER_LATE;
}

static enum tool_plan nvtx_plan(const struct object *object, const char *variable) {
    if (!holds_text(object, variable, NVTX_ENTRY_POINT))
        return TOOL_LEAVE_ALONE; // it only wants to know whether a tool is set
    // A tool that is linked in starts only if the variable names none.
    bool has_tool =
        object_function(object, NVTX_ENTRY_POINT) ||
        nestprof_private_variable_state(object, NVTX_ENTRY_POINT "_fnptr") == VARIABLE_SET;
    return has_tool ? TOOL_JOIN : TOOL_OFFER;
}

enum tool_plan tool_plan(const struct object *object, const char *variable,
                         bool follows_old_variable) {
    return strcmp(variable, NVTX_VARIABLE) != 0
               ? kokkos_plan(object, variable, follows_old_variable)
               : nvtx_plan(object, variable);
}
