/* A data file as a scenario or a job names it: by its path, or by a map of the path and options. */
#ifndef ORRERY_INPUT_CSV_FILE_H
#define ORRERY_INPUT_CSV_FILE_H

#include "input/document.h"

/* Each option is NULL if it was not given. */
typedef struct CsvFile {
    const YamlNode *path;
    const YamlNode *key;      /* the heading of a population's keys, or empty for none */
    const YamlNode *rename;   /* a map from the caller's names to the file's headings */
    const YamlNode *header;   /* a list of headings, for a file that has none */
    const YamlNode *encoding; /* a name that iconv knows */
    const char *comment;      /* what starts a comment, in place of # and % */
    const Source *source;     /* the text, once the caller has read the path */
} CsvFile;

/* Reads the path and the options, but not the file. `what` names the node in messages. */
orr_status csv_file_options(const YamlNode *node, const char *what, bool takes_key, CsvFile *file,
                            Error *error);

/* Refuses a file's option that stands in `map` beside its `file_key`, and not within it. `key_fits`
 * says that the option `key` is not to be refused. */
orr_status csv_file_refuse_strays(const YamlNode *map, const char *file_key, bool key_fits,
                                  Error *error);

/* If the file has an encoding, replaces its source by a copy in UTF-8, which lives in `arena`. */
orr_status csv_file_decode(CsvFile *file, Arena *arena, Error *error);

#endif
