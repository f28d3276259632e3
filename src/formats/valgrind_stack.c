#include "formats/valgrind_stack.h"

#include "base/text.h"
#include "names/activity.h"
#include "names/names.h"

static bool acts_for_caller(const char *name, const char *where) {
    AUTO_FREE char *plain = name_without_arguments(name);
    struct role role = role_of_function(plain);
    return strstr(where, "vgpreload") || strstr(where, "vg_replace_") ||
           role.activity == ACTIVITY_ALLOCATING || role.plumbing;
}

// Ends the name, and returns what was in the brackets after it.
static const char *split_place(char *text) {
    char *where = ends_with(text, ")") ? strrchr(text, '(') : NULL;
    if (!where || where == text || where[-1] != ' ')
        return "";
    where[strlen(where) - 1] = where[-1] = '\0';
    return where + 1;
}

void valgrind_stack_add(struct valgrind_stack *stack, struct profile *profile, const char *text) {
    char *copy = copy_text(text), *name = trim(copy);
    const char *where = split_place(name), *colon = strrchr(where, ':');
    uint32_t module = text_starts_with(where, "in ") ? foreign_module(profile, where + 3) : NO_ID;
    struct frame frame = {.function = foreign_function(profile, name, module)};
    if (colon && module == NO_ID) {
        frame.file = profile_bytes(profile, where, (size_t)(colon - where));
        frame.line = (uint32_t)strtoul(colon + 1, NULL, 10);
    }
    if (stack->allocating == stack->frames.count && acts_for_caller(name, where))
        stack->allocating++;
    VECTOR_PUSH(stack->frames, profile_frame(profile, frame));
    free(copy);
}

void valgrind_stack_keep(struct valgrind_stack *stack, size_t count) {
    stack->frames.count = count;
    if (stack->allocating > count)
        stack->allocating = count;
}

uint32_t valgrind_stack_node(const struct valgrind_stack *stack, struct table *table) {
    uint32_t node = ROOT_NODE;
    for (size_t i = stack->frames.count; i > stack->allocating || (i && node == ROOT_NODE); i--)
        node = table_child(table, node, stack->frames.items[i - 1]);
    return node;
}
