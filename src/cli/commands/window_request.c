#include "cli/commands/window_request.h"

#include "base/duration.h"
#include "model/window.h"

#include <math.h>
#include <string.h>

#define SHORTEST_WINDOW 1e-5 // seconds

// Seconds, in a run of this length.
static double read_moment(const struct arguments *arguments, const char *name, double length,
                          double otherwise) {
    const char *text = option_value(arguments, name);
    if (!text)
        return otherwise;
    char *end;
    double number = strtod(text, &end), seconds;
    if (end != text && !strcmp(end, "%") && number >= 0 && number <= 100)
        return number / 100 * length;
    if (!duration_parse(text, &seconds))
        die("--%s takes a time such as 90s or 2min, or from 0%% to 100%% of the run, not '%s'",
            name, text);
    return seconds;
}

static bool shows_samples(const struct command *command) {
    static const char *const names[] = {"report", "top",   "tree",    "callers", "lines",
                                        "ranks",  "waits", "html",    "graph",   "flame",
                                        "diff",   "scale", "convert", "timeline"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (!strcmp(command->name, names[i]))
            return true;
    return false;
}

bool window_is_asked_for(const struct arguments *arguments) {
    if (!option_given(arguments, "from") && !option_given(arguments, "until"))
        return false;
    if (!shows_samples(arguments->command))
        die("`%s` shows figures that have no time axis, so --from and --until do not apply. They "
            "work in the views of samples, such as top, tree and waits",
            arguments->command->name);
    if (option_given(arguments, "watch"))
        die("--watch shows the latest interval, so --from and --until do not apply");
    read_moment(arguments, "from", 1, 0);
    read_moment(arguments, "until", 1, 0);
    return true;
}

void window_apply(const struct arguments *arguments, struct profile *profile, const char *source) {
    double length = time_axis_length(profile);
    if (!(length > 0))
        die("%s: --from and --until need a time axis, and this profile has none. Only a single "
            "run that `nestprof run` has sampled, in a release after 1.0.0, has one",
            source);
    const char *name = option_value(arguments, "metric");
    uint32_t metric = name ? profile_find_metric(profile, name) : NO_ID;
    if (metric != NO_ID && !metric_has_time_axis(profile, metric))
        die("%s: the metric '%s' has no time axis, so --from and --until do not apply. Only the "
            "sampled `cpu` and `wall` have one",
            source, name);
    struct window window = {read_moment(arguments, "from", length, 0),
                            fmin(read_moment(arguments, "until", length, length), length)};
    if (window.from + SHORTEST_WINDOW > length)
        die("%s: --from %s is not before the end of the run, at %s", source,
            option_value(arguments, "from") ?: "0", in_seconds(length).text);
    if (window.from + SHORTEST_WINDOW > window.until)
        die("%s: --until, at %s, must come after --from, at %s", source,
            in_seconds(window.until).text, in_seconds(window.from).text);
    profile_cut(profile, window);
    if (option_given(arguments, "thread") || !strcmp(option_value(arguments, "by") ?: "", "thread"))
        VECTOR_PUSH(profile->warnings,
                    copy_text("The timeline keeps a process's first thread apart. How the rest of "
                              "the time divides among its other threads is rough."));
}
