#include "views/page/document.h"

#include "base/text.h"
#include "names/names.h"
#include "views/layout/embed.h"
#include "views/layout/markup.h"

EMBED_PATH(page_style, NESTPROF_PAGE_STYLE);
EMBED_PATH(page_script, NESTPROF_PAGE_SCRIPT);

struct document document_begin(FILE *stream, const char *title) {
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
    return (struct document){.json = json};
}

void document_add_names(struct document *document, const struct listing *listing) {
    for (size_t i = 0; i < listing->rows.count; i++) {
        const char *name = listing->rows.items[i].label.name;
        dictionary_intern(&document->names, name, strlen(name));
    }
}

void document_end(struct document *document, const struct listing *listing) {
    struct json *json = &document->json;
    document_add_names(document, listing);
    json_begin_array(json, "name_forms");
    for (uint32_t i = 0; i < document->names.entries.count; i++) {
        const char *name = dictionary_text(&document->names, i);
        AUTO_FREE char *printable = text_printable(name), *forms = name_forms(printable);
        if (forms)
            json_texts(json, NULL, (const char *[]){name, forms}, 2);
    }
    json_end_array(json);
    dictionary_free(&document->names);
    json_end_document(json, listing->warnings.items, listing->warnings.count);
    fprintf(json->stream, "</script>\n<script>\n%s</script>\n</body>\n</html>\n", page_script);
}
