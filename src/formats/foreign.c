#include "formats/foreign.h"

#include "base/names.h"
#include "base/text.h"

#include <string.h>

struct profile *foreign_profile(const char *format) {
    struct profile *profile = profile_new(format);
    profile_add_rank(profile, 0);
    return profile;
}

uint32_t foreign_series(struct profile *profile, struct table *table) {
    if (!profile->threads.count)
        profile_add_thread(profile, (struct thread){0});
    return table_series(table, SERIES_THREAD, 0);
}

uint32_t foreign_module(struct profile *profile, const char *path) {
    if (!path || !*path)
        return NO_ID;
    return profile_module(profile, (struct module){.path = profile_text(profile, path)});
}

uint32_t foreign_function(struct profile *profile, const char *name, uint32_t module) {
    struct function function = {.module = module};
    if (text_starts_with(name, "_Z") || (text_starts_with(name, "__") && strstr(name, "_MOD_"))) {
        char *full = name_demangle(name), *plain = name_without_arguments(full);
        function.name = profile_text(profile, plain);
        function.full_name = profile_text(profile, full);
        free(plain);
        free(full);
    } else {
        function.name = profile_text(profile, name);
    }
    return profile_function(profile, function);
}

void foreign_cut_short(struct profile *profile, const char *unit, size_t place) {
    profile->complete = false;
    profile_warn(profile, "The file is cut short at %s %zu; this is the part that is whole.", unit,
                 place);
}
