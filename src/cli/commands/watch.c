#include "cli/commands/watch.h"

#include "analysis/diagnose/diagnoses.h"
#include "base/quantity.h"
#include "base/text.h"
#include "cli/console/terminal.h"
#include "model/interval.h"
#include "pack/open.h"
#include "views/layout/prose.h"

#include <math.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define USUAL_INTERVAL 2.0 // seconds
#define SHORTEST_INTERVAL 0.1
#define LONGEST_INTERVAL 86400.0

enum {
    LINES_AROUND_ROWS = 10, // titles, the footer and a few warnings
    FEWEST_ROWS = 3,
};

struct watch {
    struct view_request *request;
    void (*show)(const struct view_request *);
    bool redraws, fits_rows;
    size_t screens;
};

static struct timespec read_interval(const struct arguments *arguments) {
    const char *text = option_value(arguments, "interval");
    char *end = NULL;
    double seconds = text ? strtod(text, &end) : USUAL_INTERVAL;
    if (text && (*end || !(seconds >= SHORTEST_INTERVAL && seconds <= LONGEST_INTERVAL)))
        die("--interval takes seconds from %g to %g, not '%s'", SHORTEST_INTERVAL, LONGEST_INTERVAL,
            text);
    return (struct timespec){(time_t)seconds, (long)(fmod(seconds, 1) * 1e9)};
}

static double longest_wall(const struct profile *profile) {
    double wall = 0;
    for (size_t i = 0; i < profile->ranks.count; i++)
        wall = fmax(wall, profile->ranks.items[i].wall);
    return wall;
}

// Takes the title. Without a profile, the screen has the title alone.
static void draw(struct watch *watch, char *title, struct profile *profile) {
    struct view_request *request = watch->request;
    if (watch->redraws) {
        size_t height = terminal_height(stdout);
        request->output.width = output_to(stdout).width;
        if (watch->fits_rows && height)
            request->choice.limit =
                height > LINES_AROUND_ROWS + FEWEST_ROWS ? height - LINES_AROUND_ROWS : FEWEST_ROWS;
        fputs("\033[H\033[J", stdout);
    } else if (watch->screens && is_for_people(&request->output)) {
        putchar('\n');
    }
    if (is_for_people(&request->output))
        print_paragraph(&request->output, "", title);
    request->profile = profile;
    if (profile)
        watch->show(request);
    request->profile = NULL;
    fflush(stdout);
    watch->screens++;
    free(title);
}

// Being unfinished is what a watched job is expected to be.
static void drop_warnings_of_running(struct profile *profile) {
    size_t kept = 0;
    for (size_t i = 0; i < profile->warnings.count; i++) {
        char *warning = profile->warnings.items[i];
        if (strstr(warning, "still running") || text_starts_with(warning, "Read the run dir"))
            free(warning);
        else
            profile->warnings.items[kept++] = warning;
    }
    profile->warnings.count = kept;
}

// A job that is starting may not have the chosen ranks, or any table, yet.
static void draw_running(struct watch *watch, char *title, struct profile *profile) {
    struct query query;
    struct error error;
    drop_warnings_of_running(profile);
    if (query_open(&query, profile, &watch->request->selection, &error)) {
        query_close(&query);
        draw(watch, title, profile);
    } else {
        free(title);
        draw(watch, format_text("%s, so far: %s.", watch->request->source, error.message), NULL);
    }
}

// The interval is that of the data, since snapshots come less often than they are looked for.
static void draw_interval(struct watch *watch, const struct profile *earlier,
                          const struct profile *later) {
    struct error error;
    struct profile *interval = profile_interval(earlier, later, &error);
    if (!interval)
        die("%s: %s", watch->request->source, error.message);
    diagnose_notes(interval);
    if (longest_wall(interval) > 0)
        draw_running(watch,
                     format_text("%s: the last %s, of %s so far.", watch->request->source,
                                 in_seconds(longest_wall(interval)).text,
                                 in_seconds(longest_wall(later)).text),
                     interval);
    profile_free(interval);
}

static void follow(struct watch *watch, const char *path, struct timespec interval) {
    const char *source = watch->request->source;
    struct profile *earlier = NULL;
    for (; run_is_going(path); nanosleep(&interval, NULL)) {
        struct error error;
        struct profile *later = profiles_open(&path, 1, &(struct read_options){0}, &error);
        if (!later) {
            draw(watch, format_text("Waiting. %s.", error.message), NULL);
            continue;
        }
        if (earlier)
            draw_interval(watch, earlier, later);
        else
            draw_running(
                watch,
                format_text("%s: the first %s.", source, in_seconds(longest_wall(later)).text),
                later);
        profile_free(earlier);
        earlier = later;
    }
    profile_free(earlier);
}

void watch_run(const struct arguments *arguments, struct view_request *request,
               void (*show)(const struct view_request *)) {
    const char *path = arguments->operands.items[0];
    if (arguments->operands.count > 1 || !strcmp(path, "-"))
        die("--watch follows one run: give its profile's name or its run directory");
    struct watch watch = {.request = request,
                          .show = show,
                          .redraws = request->output.format == FORMAT_TEXT && can_redraw(stdout),
                          .fits_rows = !option_given(arguments, "rows")};
    request->source = text_shell_word(path);
    follow(&watch, path, read_interval(arguments));
    struct profile *whole = open_profiles(arguments, &path, 1);
    draw(&watch, format_text("%s: the whole run, which has ended.", request->source), whole);
    profile_free(whole);
}
