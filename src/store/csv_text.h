/* The cells of the CSV files that Orrery writes. */
#ifndef ORRERY_STORE_CSV_TEXT_H
#define ORRERY_STORE_CSV_TEXT_H

#include "base/buffer.h"
#include "base/sealed.h"

/* Quoted if need be, and after a ' if a spreadsheet would take it for a formula. */
void csv_put_text(Buffer *line, const char *text);
void csv_put_int(Buffer *line, int64_t number);
/* Reads back to the same bits, and as a float: "2.0", "1e+20", "nan", "-inf". */
void csv_put_float(Buffer *line, double number);

enum { CSV_FLOAT_SIZE = 32 };
/* The same, into `text`, which it returns. */
const char *csv_float_text(double number, char text[static CSV_FLOAT_SIZE]);

/* A text file of any length, written through a buffer. Zeroed, it is closed. */
typedef struct TextFile {
    SealedFile sealed;
    Buffer text;
} TextFile;

/* Writes out the buffer: the first only once it is large. `sealed` is the caller's to commit. */
orr_status text_file_drain(TextFile *file, Error *error);
orr_status text_file_flush(TextFile *file, Error *error);
/* Also discards it, if it was not committed. */
void text_file_free(TextFile *file);

#endif
