#include "cli/commands/source_request.h"

#include "cli/console/messages.h"

#include <limits.h>
#include <sys/stat.h>

const struct option_group source_text_options = {
    "Source code",
    (const struct option[]){
        {"source-path", 0, "DIR", "look here first for source that has moved; may be repeated"},
        {"context", 0, "N", "lines to show around each line with a cost (default 3)"},
        {0},
    }};

struct source_options read_source_options(const struct arguments *arguments) {
    struct source_options options = {
        .context = (uint32_t)option_integer(arguments, "context", 0, INT_MAX, USUAL_CONTEXT)};
    const char *folder;
    for (size_t position = 0; (folder = option_next(arguments, "source-path", &position));) {
        struct stat status;
        if (stat(folder, &status) != 0 || !S_ISDIR(status.st_mode))
            die("--source-path: %s is not a directory", folder);
        VECTOR_PUSH(options.folders.paths, folder);
    }
    return options;
}
