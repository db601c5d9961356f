#include "csv.h"
#include "text.h"
#include <stdlib.h>

struct csv {
    struct text field;
    int row, column;
    char separator;
    enum { PLAIN, QUOTED, AFTER_QUOTE } mode;
};

csv *csv_open(char separator) {
    csv *reader = calloc(1, sizeof *reader);
    if (reader) reader->separator = separator;
    return reader;
}

static bool end_field(csv *reader, csv_field on_field) {
    if (!text_push(&reader->field, '\0')) return false;
    on_field(reader->row, reader->column++, reader->field.bytes);
    reader->field.length = 0;
    return true;
}

static bool take(csv *reader, char byte, csv_field on_field) {
    if (byte == '"') {
        bool is_doubled = reader->mode == AFTER_QUOTE;
        reader->mode = reader->mode == QUOTED ? AFTER_QUOTE : QUOTED;
        return !is_doubled || text_push(&reader->field, byte);
    }
    if (reader->mode == QUOTED) return text_push(&reader->field, byte);
    reader->mode = PLAIN;
    if (byte == reader->separator) return end_field(reader, on_field);
    if (byte != '\n') return byte == '\r' || text_push(&reader->field, byte);
    bool has_ended = end_field(reader, on_field);
    reader->row++;
    reader->column = 0;
    return has_ended;
}

int csv_feed(csv *reader, const char *bytes, size_t size, csv_field on_field) {
    for (size_t i = 0; i < size; i++) {
        if (!take(reader, bytes[i], on_field)) return CSV_NO_MEMORY;
    }
    return 0;
}

int csv_close(csv *reader, csv_field on_field) {
    bool is_begun = reader->column > 0 || reader->field.length > 0 || reader->mode == AFTER_QUOTE;
    int result = reader->mode == QUOTED                     ? CSV_OPEN_QUOTE
                 : is_begun && !end_field(reader, on_field) ? CSV_NO_MEMORY
                                                            : 0;
    free(reader->field.bytes);
    free(reader);
    return result;
}
