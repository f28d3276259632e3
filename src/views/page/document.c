#include "views/page/document.h"

#include "views/layout/embed.h"
#include "views/layout/markup.h"

EMBED_FILE(page_style, "web/page.css");
EMBED_PATH(page_script, NESTPROF_PAGE_SCRIPT);

struct json page_begin(FILE *stream, const char *title) {
    fputs("<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
          "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
          "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
          "script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data:\">\n"
          "<link rel=\"icon\" href=\"data:,\">\n<title>",
          stream);
    print_markup_text(stream, title);
    fprintf(stream,
            " - nestprof</title>\n<style>\n%s</style>\n</head>\n<body>\n"
            "<noscript>This page needs JavaScript. It uses no network.</noscript>\n"
            "<script type=\"application/json\" id=\"profile-data\">\n",
            page_style);
    struct json json = json_begin_document(stream);
    json.compact = true;
    json_text(&json, "title", title);
    return json;
}

void page_end(struct json *json, const char *const *warnings, size_t count) {
    json_end_document(json, warnings, count);
    fprintf(json->stream, "</script>\n<script>\n%s</script>\n</body>\n</html>\n", page_script);
}
