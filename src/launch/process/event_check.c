#include "launch/process/event_check.h"

#include "base/buffer.h"
#include "base/text.h"
#include "layout/events.h"

#include <sys/syscall.h>
#include <unistd.h>

static bool is_of_scheduler(const char *name) {
    static const char *const names[] = {"context-switches", "cs", "cpu-migrations", "migrations",
                                        "cgroup-switches"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (!strcmp(name, names[i]))
            return true;
    return false;
}

static bool reject_name(const char *name, struct error *error) {
    if (is_of_scheduler(name))
        return fail(error,
                    "%s happen in the kernel, where an ordinary user may not sample. `nestprof "
                    "waits` shows where threads leave the CPU",
                    name);
    AUTO(buffer_free) struct buffer valid = {0};
    struct event_code code;
    const char *listed;
    for (size_t i = 0; (listed = event_listed(i, &code)); i++)
        text_add_item(&valid, listed);
    return fail(error,
                "there is no event '%s'. The events are %s, those of caches such as "
                "LLC-load-misses, and raw codes such as r01c2",
                name, valid.data);
}

static bool add_name(char **list, const char *name, struct error *error) {
    struct event_code code;
    if (!event_named(name, &code))
        return reject_name(name, error);
    size_t count = 0;
    AUTO_FREE char *known = *list ? copy_text(*list) : NULL;
    for (char *rest = known; rest; count++)
        if (!strcmp(strsep(&rest, ","), name))
            return true;
    if (count == MOST_EVENTS)
        return fail(error, "a run can sample at most %d events", MOST_EVENTS);
    char *longer = format_text("%s%s%s", *list ?: "", *list ? "," : "", name);
    free(*list);
    *list = longer;
    return true;
}

bool events_add_names(char **list, const char *text, struct error *error) {
    AUTO_FREE char *names = copy_text(text);
    for (char *rest = names; rest;)
        if (!add_name(list, strsep(&rest, ","), error))
            return false;
    return true;
}

bool events_need_processor(const char *list) {
    AUTO_FREE char *names = list ? copy_text(list) : NULL;
    struct event_code code = {0};
    for (char *rest = names; rest;)
        if (event_named(strsep(&rest, ","), &code) && code.type != PERF_TYPE_SOFTWARE)
            return true;
    return false;
}

// Returns 0, or an errno.
static int try_event(const char *name, uint32_t rate) {
    struct event_code code = {0};
    if (!event_named(name, &code))
        return ENOENT;
    struct perf_event_attr request = event_request(code, rate);
    request.disabled = 1;
    int descriptor = (int)syscall(SYS_perf_event_open, &request, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);
    if (descriptor < 0)
        return errno;
    close(descriptor);
    return 0;
}

bool events_available(const char *list, uint32_t rate, struct error *error) {
    AUTO(buffer_free) struct buffer refused = {0};
    AUTO_FREE char *names = copy_text(list);
    int first_cause = 0;
    for (char *rest = names; rest;) {
        const char *name = strsep(&rest, ",");
        int cause = try_event(name, rate);
        first_cause = first_cause ?: cause;
        if (cause)
            text_add_item(&refused, name);
    }
    return !first_cause || fail(error, "this machine cannot sample %s: %s", refused.data,
                                event_refusal(first_cause));
}
