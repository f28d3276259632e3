#include "cli/options/output_name.h"

#include "base/memory.h"
#include "base/text.h"
#include "cli/console/messages.h"

#include <string.h>
#include <strings.h>

const char *format_of_name(const char *path) {
    static const char *const formats[] = {"bmp",  "bz2", "csv",  "dot",  "eps",   "gif",  "gz",
                                          "html", "jpg", "json", "md",   "nprof", "pdf",  "png",
                                          "ps",   "svg", "svgz", "tiff", "tsv",   "webp", "xlsx",
                                          "xml",  "xz",  "zip",  "zst"};
    static const char *const spellings[][2] = {
        {"gv", "dot"}, {"htm", "html"}, {"jpeg", "jpg"}, {"markdown", "md"}, {"tif", "tiff"}};
    const char *dot = path ? strrchr(text_base_name(path), '.') : NULL;
    for (size_t i = 0; dot && i < COUNT_OF(formats); i++)
        if (!strcasecmp(dot + 1, formats[i]))
            return formats[i];
    for (size_t i = 0; dot && i < COUNT_OF(spellings); i++)
        if (!strcasecmp(dot + 1, spellings[i][0]))
            return spellings[i][1];
    return "";
}

bool name_suits(const char *path, const char *format, const char *advice) {
    const char *promised = format_of_name(path);
    if (!*promised || !strcmp(promised, format))
        return true;
    say("%s would not be a .%s file. %s", path, promised, advice);
    return false;
}
