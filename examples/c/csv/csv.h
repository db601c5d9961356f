/* A CSV reader that takes its input in pieces of any size. */
#include <stddef.h>

/* The row had a quote that was never closed. */
#define CSV_OPEN_QUOTE (-1)
/* There was no memory for a field. */
#define CSV_NO_MEMORY (-2)

typedef struct csv csv;

/* Gets each field as it ends. Rows and columns count from 0. */
typedef void (*csv_field)(int row, int column, const char *text);

/* A reader whose fields end at `separator`, or null if there is no memory. */
csv *csv_open(char separator);

/* Reads `size` more bytes. Gives 0, or an error. */
int csv_feed(csv *reader, const char *bytes, size_t size, csv_field on_field);

/* Ends the last field, and frees the reader. Gives 0, or an error. */
int csv_close(csv *reader, csv_field on_field);
