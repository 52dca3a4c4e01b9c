/* Works out a file's separator, its headings and where its data starts. Private to this folder. */
#ifndef ORRERY_INPUT_CSV_LAYOUT_H
#define ORRERY_INPUT_CSV_LAYOUT_H

#include "input/csv_names.h"
#include "input/csv_rows.h"

enum { MOST_TITLE_ROWS = 100 };

typedef struct CsvLayout {
    char separator;
    LineStart data;   /* the line after the header, or else the first row */
    LineStart header; /* its text is NULL if the file itself has none */
    /* A heading for each cell of a row, up to the last that has a name. NULL if there are none. */
    const char **headings;
    size_t width;
    size_t label_cells;  /* 1 if each row starts with a label, and otherwise 0 */
    bool short_header;   /* the header has no cell above the labels, as R's write.table leaves it */
    int64_t declared[2]; /* the rows and the columns of a Matrix Market file */
} CsvLayout;

/* What the search for a layout works with. */
typedef struct CsvSurvey {
    CsvRows *rows;
    const CsvRequest *request;
    CsvNames *names;
    Arena *arena; /* for the headings */
    Error *error;
} CsvSurvey;

/* csv_header.c */

/* Finds the row that names most of the columns. `named` says whether it names any at all. */
orr_status csv_find_header(const CsvSurvey *survey, CsvLayout *layout, bool *named);
/* Takes the line as the header, which `layout`'s separator splits. */
orr_status csv_take_header(const CsvSurvey *survey, LineStart line, CsvLayout *layout);
/* Refuses rows of data above the header, which would be lost. */
orr_status csv_check_titles(const CsvSurvey *survey, const CsvLayout *layout);
/* Returns the first line from this one on that is neither empty nor a comment. */
LineStart csv_skip_comments(const CsvRows *rows, LineStart line);

/* csv_headless.c: these go by the shape of the rows, and not by names. */

orr_status csv_lay_out_given(const CsvSurvey *survey, const YamlNode *header, CsvLayout *layout);
orr_status csv_lay_out_edges(const CsvSurvey *survey, CsvLayout *layout);
orr_status csv_lay_out_matrix(const CsvSurvey *survey, CsvLayout *layout);

#endif
