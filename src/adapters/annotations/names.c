#include "adapters/annotations/names.h"

#include "runtime/api/fast_path.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_NAMES = 10000, // programs put the number of the step into a name
    HANDLE_SLOTS = 1 << 15,
    MAX_PROBES = 64,
};

nestprof_timer name_timer(const char *text) {
    static atomic_uint made;
    if (!text || !*text)
        text = "[unnamed]";
    const struct timer *guess = timer_guess(this_tree);
    if (LIKELY(guess && guess->stored.kind == ARENA_TIMER_PLAIN && !strcmp(guess->text, text)))
        return (nestprof_timer)timer_name_id(guess);
    uint32_t known = nestprof_private_name_find(text);
    if (known)
        return (nestprof_timer)known;
    return nestprof_register(made < MAX_NAMES && made++ < MAX_NAMES ? text : "[other annotations]");
}

static size_t append(char *text, size_t size, const char *more) {
    size_t added = strnlen(more, NAME_SIZE - 1 - size);
    while (added && (more[added] & 0xc0) == 0x80) // not within a character
        added--;
    memcpy(text + size, more, added);
    text[size + added] = '\0';
    return size + added;
}

nestprof_timer name_joined(const char *first, const char *between, const char *last) {
    char text[NAME_SIZE];
    append(text, append(text, append(text, 0, first), between), last);
    return name_timer(text);
}

// Not wcstombs, which depends on the program's locale.
const char *name_from_wide(char text[NAME_SIZE], const wchar_t *wide) {
    static const uint8_t leads[] = {0, 0xc0, 0xe0, 0xf0};
    size_t size = 0;
    for (; wide && *wide && size + sizeof leads < NAME_SIZE; wide++) {
        uint32_t code = (uint32_t)*wide;
        if (code > 0x10ffff || (code >= 0xd800 && code < 0xe000))
            code = 0xfffd;
        int trailing = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
        text[size++] = (char)(leads[trailing] | code >> 6 * trailing);
        while (trailing--)
            text[size++] = (char)(0x80 | (code >> 6 * trailing & 0x3f));
    }
    text[size] = '\0';
    return text;
}

struct slot {
    _Atomic uint64_t key; // 0 while it is free
    _Atomic nestprof_timer timer;
};

static struct slot *_Atomic slots;

static uint64_t mixed(uint64_t value) {
    value *= UINT64_C(0x9e3779b97f4a7c15);
    return value ^ value >> 32;
}

static struct slot *find_slot(struct handle handle, bool claim) {
    uint64_t key = mixed(mixed(mixed(handle.kind) ^ handle.domain) ^ handle.value) ?: 1;
    for (size_t probe = 0; slots && probe < MAX_PROBES; probe++) {
        struct slot *slot = &slots[(key + probe) % HANDLE_SLOTS];
        uint64_t found = slot->key;
        if (!found && !claim)
            return NULL;
        if ((!found && atomic_compare_exchange_strong(&slot->key, &found, key)) || found == key)
            return slot;
    }
    return NULL;
}

void name_remember(struct handle handle, nestprof_timer timer) {
    int saved_errno = errno;
    struct slot *none = NULL, *made = slots ? NULL : calloc(HANDLE_SLOTS, sizeof *made);
    if (made && !atomic_compare_exchange_strong(&slots, &none, made))
        free(made);
    struct slot *slot = find_slot(handle, true);
    if (slot)
        slot->timer = timer;
    errno = saved_errno;
}

nestprof_timer name_recall(struct handle handle) {
    const struct slot *slot = find_slot(handle, false);
    return slot ? slot->timer : 0;
}
