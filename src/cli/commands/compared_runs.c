#include "cli/commands/compared_runs.h"
#include "cli/options/output_name.h"

#include <string.h>

void runs_open(struct runs *runs, const struct arguments *arguments, const char *const *paths,
               size_t count) {
    size_t per_run = option_given(arguments, "as-ranks") ? count : 1;
    for (size_t i = 0; i < count; i += per_run)
        VECTOR_PUSH(runs->list,
                    (struct run){open_profiles(arguments, paths + i, per_run), paths[i]});
}

void runs_close(struct runs *runs) {
    for (size_t i = 0; i < runs->list.count; i++)
        profile_free(runs->list.items[i].profile);
    VECTOR_FREE(runs->list);
}

bool output_is(const struct arguments *arguments, const char *format) {
    return !strcmp(format_of_name(option_value(arguments, "output")), format);
}

void follow_output_name(struct view_request *request, const struct arguments *arguments) {
    static const char *const extensions[] = {
        [FORMAT_TEXT] = "", [FORMAT_CSV] = "csv", [FORMAT_JSON] = "json", [FORMAT_MARKDOWN] = "md"};
    bool given = option_given(arguments, "format");
    for (size_t format = 0; !given && format < COUNT_OF(extensions); format++)
        if (output_is(arguments, extensions[format]))
            request->output.format = format;
    name_suits(option_value(arguments, "output"), extensions[request->output.format],
               given ? "Give a name that suits --format, such as FILE.txt, .csv, .json or .md"
                     : "Give FILE.html for a page with pictures, or FILE.txt, .csv, .json or .md");
    if (!is_for_people(&request->output) && !option_given(arguments, "rows"))
        request->choice.limit = 0;
}

struct output_file redirect_output(struct view_request *request,
                                   const struct arguments *arguments) {
    const char *path = option_value(arguments, "output");
    if (!path)
        return (struct output_file){0};
    struct output_file file = open_output(path);
    request->output.stream = file.stream;
    request->output.colour = false;
    return file;
}
