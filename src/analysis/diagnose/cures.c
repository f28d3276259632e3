#include "analysis/diagnose/cures.h"

#include <ctype.h>
#include <string.h>

static const struct kind {
    const char *name, *view;
    bool has_cure;
} kinds[] = {
    {"late-rank", "ranks", true},
    {"moving-imbalance", "messages", true},
    {"serialised-ranks", "messages", true},
    {"communication", "ranks", true},
    {"thread-imbalance", "threads", true},
    {"serial-section", "threads", true},
    {"lock", "threads", true},
    {"shared-core", "waits", true},
    {"io", "io", true},
    {"sleep", "waits", true},
    {"system-time", "waits", true},
    {"memory-growth", "memory", true},
    {"slowdown", "timeline", true},
    {"hot-spot", "top", true},
    {"allocation", "top", false},
    {"balance", "ranks", false},
    {"efficiency", "ranks", false},
    {"memory-kill", "memory", false},
    {"memory-limit", "memory", false},
    {"standstill", "stacks", false},
    {"hang", "stacks", false},
};

static const struct kind *kind_of(const struct finding *finding) {
    static const struct kind caveat = {.view = "info"};
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (!strcmp(finding->kind, kinds[i].name))
            return &kinds[i];
    return &caveat;
}

bool is_diagnosis(const struct finding *finding) {
    return kind_of(finding)->has_cure &&
           (finding->place.name || !isnan(finding->rank) || finding->seconds > 0);
}

bool is_hot_spot(const struct finding *finding) {
    return !strcmp(finding->kind, "hot-spot");
}

const char *view_of_evidence(const struct finding *finding) {
    return kind_of(finding)->view;
}

static bool is_in_name(char letter) {
    return isalnum((unsigned char)letter) || letter == '_' || letter == ':';
}

// Where the first mention of the name ends, or NULL.
static const char *end_of_mention(const char *text, const char *name) {
    size_t size = strlen(name);
    for (const char *at = text; size && (at = strstr(at, name)); at++)
        if ((at == text || !is_in_name(at[-1])) && strchr(" ,.;", at[size]))
            return at + size;
    return NULL;
}

char *diagnosis_with_place(const struct finding *cure) {
    const struct label *place = &cure->place;
    const char *text = cure->text;
    if (!place->name || !place->file || !place->line)
        return copy_text(text);
    AUTO_FREE char *line = format_text("%s:%u", text_base_name(place->file), place->line);
    const char *end = end_of_mention(text, place->name);
    if (strstr(text, line))
        return copy_text(text);
    if (!end || text_starts_with(end, " ("))
        return format_text("%s See %s.", text, line);
    return format_text("%.*s (%s)%s", (int)(end - text), text, line, end);
}

static bool starts_with_plain_word(const struct finding *cure) {
    const char *text = cure->text, *name = cure->place.name;
    return isupper((unsigned char)*text) && !(name && text_starts_with(text, name)) &&
           !text_starts_with(text, "Open MPI") && !text_starts_with(text, "Rank ") &&
           strchr(" ,", text[1 + strspn(text + 1, "abcdefghijklmnopqrstuvwxyz")]);
}

char *diagnosis_with_saving(const struct finding *cure) {
    AUTO_FREE char *text = diagnosis_with_place(cure);
    if (!(cure->seconds > 0))
        return copy_text(text);
    if (starts_with_plain_word(cure))
        *text = (char)tolower((unsigned char)*text);
    return format_text("Could save %s: %s", in_seconds(cure->seconds).text, text);
}
