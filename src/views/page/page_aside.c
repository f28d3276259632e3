#include "views/page/page_aside.h"

#include "analysis/engine/pass_work.h"
#include "views/page/document.h"

#include <string.h>

// The message is the JSON and then each note, all ended by NULs.
static void write_and_send(const struct page_aside *aside) {
    struct listing notes = {0};
    char *text = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&text, &size);
    if (!stream)
        return;
    struct json json = document_begin(stream, "").json;
    size_t start = (size_t)ftell(stream);
    aside->write(aside->context, &json, &notes);
    fputc(0, json.stream);
    for (size_t i = 0; i < notes.warnings.count; i++)
        fprintf(json.stream, "%s%c", notes.warnings.items[i], 0);
    if (!ferror(json.stream) && fclose(json.stream) == 0)
        team_send(aside->team, 0, &(struct buffer){.data = text + start, .size = size - start});
}

void page_aside_start(struct page_aside *aside, bool may_fork) {
    aside->team = team_of_readers(may_fork ? 2 : 1);
    if (team_leads(aside->team))
        return;
    write_and_send(aside);
    team_leave(aside->team);
}

void page_aside_cancel(struct page_aside *aside) {
    team_leave(aside->team);
}

void page_aside_finish(struct page_aside *aside, struct json *json, struct listing *notes) {
    AUTO(buffer_free) struct buffer message = {0};
    bool written = aside->team->size > 1 && team_receive(aside->team, 1, &message);
    team_leave(aside->team);
    if (!written) {
        aside->write(aside->context, json, notes);
        return;
    }
    fputs(message.data, json->stream);
    for (size_t at = strlen(message.data) + 1; at < message.size;
         at += strlen(message.data + at) + 1)
        VECTOR_PUSH(notes->warnings, listing_text(notes, "%s", message.data + at));
}
