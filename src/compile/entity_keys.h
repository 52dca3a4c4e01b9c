/* How the cells of data files name entities: by key if their machine has keys, and else by id. */
#ifndef ORRERY_COMPILE_ENTITY_KEYS_H
#define ORRERY_COMPILE_ENTITY_KEYS_H

#include "compile/data_file.h"
#include "compile/key_index.h"

/* What is known of one machine's entities while files are read. */
typedef struct EntityNames {
    KeyIndex keys; /* empty if it has none */
    CsvFile from;  /* its source is NULL if it has none */
    /* The heading of a first column that numbers the rows, but not as their ids do, or NULL. */
    const char *numbering;
    bool counts_from_one; /* that column is 1, 2, 3, ... */
    Position first_use;   /* of one of its ids, in the file that is being read */
    bool id_zero_used;    /* likewise */
} EntityNames;

/* Adds a key that is new to an index, with a copy of its text. */
orr_status add_key(Checker *c, KeyIndex *index, Key key);

/* Gives the model the machine's keys, which must all be in its index, unless they are its ids. */
orr_status keep_keys(Checker *c, uint32_t machine);

/* What a cell that names an entity is, which decides the advice if it names none. */
typedef enum EntityCell { CELL_REFERENCE, CELL_EDGE_END } EntityCell;

/* As read_cell. The word `none` gives -1. */
orr_status read_entity(Checker *c, CsvTable *table, size_t column, EntityCell cell,
                       uint32_t machine, Value *id, bool *present);

/* Once a file has been read, warns if it took for ids what seem to be the machine's row labels. */
orr_status check_ids_used(Checker *c, uint32_t machine);

#endif
