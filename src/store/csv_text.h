/* Formats the cells of the CSV files that Orrery writes, and buffers a text file on its way to
 * disk. */
#ifndef ORRERY_STORE_CSV_TEXT_H
#define ORRERY_STORE_CSV_TEXT_H

#include "base/buffer.h"
#include "base/sealed.h"

/* Appends a cell of text. It is quoted if need be, and gets a leading ' if a spreadsheet would take
 * it for a formula. */
void csv_put_text(Buffer *line, const char *text);
void csv_put_int(Buffer *line, int64_t number);
/* Appends text that reads back to the same bits, and always as a float: "2.0", "1e+20", "nan",
 * "-inf". */
void csv_put_float(Buffer *line, double number);

enum { CSV_FLOAT_SIZE = 32 };
/* Writes the same text into `text`, and returns it. */
const char *csv_float_text(double number, char text[static CSV_FLOAT_SIZE]);

/* A text file of any length, written through a buffer. A zeroed one is closed. */
typedef struct TextFile {
    SealedFile sealed;
    Buffer text;
} TextFile;

/* Both write out the buffer, but text_file_drain does so only once it is large. The caller commits
 * `sealed`. */
orr_status text_file_drain(TextFile *file, Error *error);
orr_status text_file_flush(TextFile *file, Error *error);
/* Also discards the file, if it was not committed. */
void text_file_free(TextFile *file);

#endif
