/* Reads what a canonical log was made from: its embedded files, its recipe and its manifest. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "job/job_file.h"
#include "job/recipe.h"
#include "store/hdf5/metadata.h"
#include "store/read/canonical.h"

enum { FILES_NAME, FILES_HASH, FILES_SIZE };

/* Each machine may read two tables, besides the job's own files. */
enum { FILES_MAX = 4 * SCHEMA_MAX_NAMES };

static const ColumnSpec FILES[] = {
    [FILES_NAME] = {"name", CELL_TEXT, 0},
    [FILES_HASH] = {"hash", CELL_U64, 0},
    [FILES_SIZE] = {"size", CELL_I64, 0},
};

static orr_status read_document(FileView *file, const char *group, const char *name,
                                const char **text, Error *error)
{
    TableView table;
    TRY(table_view_open(file, group, &(ColumnSpec){name, CELL_TEXT, 0}, 1, &table, error));
    Cursor cursor = {.table = &table};
    *text = cursor_keep_text(&cursor, 0, 0);
    cursor_free(&cursor);
    return cursor_status(&cursor, error);
}

/* The caller frees `bytes`, after a failure too. */
static orr_status read_bytes(FileView *file, uint64_t row, int64_t size, char **bytes, Error *error)
{
    char name[24];
    (void)snprintf(name, sizeof name, "%" PRIu64, row);
    TableView table;
    TRY(table_view_open(file, "/inputs/bytes", &(ColumnSpec){name, CELL_U8, 0}, 1, &table, error));
    if (table.rows != (uint64_t)size || table.rows > INPUT_MAX_BYTES)
        return file_view_damaged(file, error,
                                 "/inputs/bytes/%s has %" PRIu64 " bytes, where /inputs/files says "
                                 "%" PRId64,
                                 name, table.rows, size);
    *bytes = malloc(table.rows + 1);
    if (!*bytes)
        return error_no_memory(error);
    Cursor cursor = {.table = &table};
    cursor_copy(&cursor, 0, 0, table.rows, *bytes);
    cursor_free(&cursor);
    return cursor_status(&cursor, error);
}

static orr_status restore_file(Cursor *files, uint64_t row, Inputs *inputs, Error *error)
{
    FileView *file = files->table->file;
    uint64_t hash = (uint64_t)cursor_int(files, FILES_HASH, row);
    int64_t size = cursor_int(files, FILES_SIZE, row);
    const char *name = cursor_text(files, FILES_NAME, row);
    TRY(cursor_status(files, error));
    char *bytes = NULL;
    orr_status status = size == -1 ? ORR_OK : read_bytes(file, row, size, &bytes, error);
    if (status == ORR_OK) {
        status = inputs_restore(inputs, name, bytes, bytes ? (size_t)size : 0, hash, error);
        if (status != ORR_OK && status != ORR_NO_MEMORY)
            status = file_view_damaged(file, error, "in /inputs, %s", error->text);
    }
    free(bytes);
    return status;
}

static orr_status open_files(FileView *file, TableView *table, Error *error)
{
    TRY(table_view_open(file, "/inputs/files", FILES, LENGTH_OF(FILES), table, error));
    if (table->rows == 0 || table->rows > FILES_MAX)
        return file_view_damaged(file, error, "/inputs/files has %" PRIu64 " rows", table->rows);
    return ORR_OK;
}

orr_status canonical_inputs(Canonical *canonical, Inputs *inputs, const char **recipe, Error *error)
{
    FileView *file = &canonical->file;
    TableView table;
    TRY(read_document(file, "/inputs", "recipe", recipe, error));
    TRY(open_files(file, &table, error));
    Cursor files = {.table = &table};
    orr_status status = ORR_OK;
    for (uint64_t row = 0; row < table.rows && status == ORR_OK; row++)
        status = restore_file(&files, row, inputs, error);
    cursor_free(&files);
    return status;
}

bool canonical_has_inputs(const Canonical *canonical)
{
    return H5Lexists(canonical->file.id, "inputs", canonical->file.links) != 0;
}

static orr_status check_root(Canonical *canonical, Inputs *inputs, Error *error)
{
    const char *text = NULL;
    Recipe recipe;
    TRY(canonical_inputs(canonical, inputs, &text, error));
    HashText identity = hash_to_hex(recipe_identity(inputs, text));
    if (strcmp(identity.text, canonical->identity) != 0)
        return file_view_damaged(&canonical->file, error,
                                 "its identity is %s, but /inputs gives %s", canonical->identity,
                                 identity.text);
    TRY(recipe_read(text, &inputs->arena, &recipe, error));
    if (recipe.options.log != canonical->log_level)
        return file_view_damaged(
            &canonical->file, error, "its log_level is %s, but /inputs/recipe has %s",
            JOB_LOG_LEVELS[canonical->log_level], JOB_LOG_LEVELS[recipe.options.log]);
    return ORR_OK;
}

orr_status canonical_check_inputs(Canonical *canonical, Error *error)
{
    Inputs inputs = {0};
    orr_status status = check_root(canonical, &inputs, error);
    inputs_free(&inputs);
    return status;
}

orr_status canonical_plugin(Canonical *canonical, const char **name, Error *error)
{
    TableView table;
    TRY(open_files(&canonical->file, &table, error));
    Cursor files = {.table = &table};
    *name = NULL;
    for (uint64_t row = 0; row < table.rows && !*name; row++)
        if (cursor_int(&files, FILES_SIZE, row) == -1)
            *name = cursor_keep_text(&files, FILES_NAME, row);
    cursor_free(&files);
    return cursor_status(&files, error);
}

orr_status canonical_manifest(Canonical *canonical, const char **json, Error *error)
{
    return read_document(&canonical->file, "", "manifest", json, error);
}

orr_status canonical_experiment(Canonical *canonical, const LogLevel *log, const char *plugin,
                                Experiment **experiment, Error *error)
{
    Inputs inputs = {0};
    const char *recipe = NULL;
    *experiment = NULL;
    if (canonical->revision > REVISION_LATEST)
        return error_set(error, ORR_DAMAGED,
                         "'%s' follows revision %" PRId64 " of the rules, and this program knows "
                         "only those up to %d; use Orrery %s, which wrote it",
                         canonical->file.path, canonical->revision, REVISION_LATEST,
                         canonical->orrery_version);
    orr_status status = canonical_inputs(canonical, &inputs, &recipe, error);
    inputs.stand_in = plugin;
    if (status == ORR_OK) {
        status = experiment_restore(&inputs, recipe, (Revision)canonical->revision, log, experiment,
                                    error);
        /* With a plug-in, the mistake may be the caller's. */
        if (status == ORR_DAMAGED || (status == ORR_BAD_INPUT && !plugin))
            status = error_set(error, ORR_DAMAGED, "the inputs in '%s' do not load:\n%s",
                               canonical->file.path, error->text);
    }
    inputs_free(&inputs);
    return status;
}
