#include "formats/csv_line.h"

#include "base/words.h"

// Returns what follows the closing quote.
static char *unquote(char *field) {
    char *from = field + 1;
    while (*from && (*from != '"' || *++from == '"'))
        *field++ = *from++;
    *field = '\0';
    return from;
}

void csv_split(char *line, char separator, struct csv_fields *fields) {
    fields->list.count = 0;
    for (char *field = line, *end; field; field = end ? end + 1 : NULL) {
        while (*field == ' ')
            field++;
        end = strchr(*field == '"' && field[1] ? unquote(field) : field, separator);
        if (end)
            *end = '\0';
        VECTOR_PUSH(fields->list, field);
    }
    while (fields->list.count && !*skip_blanks(fields->list.items[fields->list.count - 1]))
        fields->list.count--;
}

enum csv_number csv_number(const char *field, char separator, double *value) {
    const char *comma = strrchr(field, ','), *point = strrchr(field, '.');
    if (!comma)
        return is_number(field, value) ? CSV_NUMBER : CSV_TEXT;
    bool comma_is_decimal = point ? comma > point : comma == strchr(field, ',');
    char plain[64];
    size_t size = 0;
    for (const char *next = field; *next; next++) {
        if (size + 1 == sizeof plain)
            return CSV_TEXT;
        if (*next != (comma_is_decimal ? '.' : ','))
            plain[size++] = (char)(*next == ',' ? '.' : *next);
    }
    plain[size] = '\0';
    if (!is_number(plain, value))
        return CSV_TEXT;
    bool either = separator == ',' && !point && comma_is_decimal &&
                  strspn(comma + 1, "0123456789") == 3 && !comma[4] && comma - field <= 3 &&
                  *field != '0';
    return either ? CSV_AMBIGUOUS : CSV_NUMBER;
}
