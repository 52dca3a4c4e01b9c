/* From encoders through parts to the merge, with made-up tasks whose every row is known. */
#include <ftw.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/hash.h"
#include "store/merge/merge.h"
#include "store/parts/encoded_block.h"
#include "store/parts/part_writer.h"
#include "support/suite.h"

enum { BLOCK = LOG_BLOCK_ROWS, ENCODERS = 3 };

static const char SCENARIO[] = "turns: 1\n"
                               "machines: {A: {fields: {n: 0}}, B: {fields: {n: 0}}}\n"
                               "observe:\n  results:\n    alive: count(A)\n";

typedef struct Bench {
    char home[32];
    Experiment *experiment;
    Folder folder;
    PartWriter *writer;
    TaskEncoder *encoders[ENCODERS];
    Inventory *inventory;
    size_t part_bytes;
    Buffer warnings;
    Error error;
} Bench;

#define OK(call) assert_ok(call, &bench->error)

static orr_status deliver(void *context, WriteBatch *batch, Error *error)
{
    Bench *bench = context;
    bench->part_bytes += write_batch_size(batch);
    return part_writer_add(bench->writer, batch, error);
}

static void note_warning(void *context, const char *text)
{
    buffer_format(&((Bench *)context)->warnings, "%s\n", text);
}

static void bench_open(Bench *bench, const char *replicates)
{
    *bench = (Bench){.home = "/tmp/orrery-test-XXXXXX"};
    ck_assert(mkdtemp(bench->home) && chdir(bench->home) == 0);
    char job[256];
    snprintf(job, sizeof job, "scenario: model.yaml\nreplicates: %s\n", replicates);
    OK(sealed_save("model.yaml", SCENARIO, strlen(SCENARIO), &bench->error));
    OK(sealed_save("job.yaml", job, strlen(job), &bench->error));
    OK(experiment_from_job("job.yaml", &(ExperimentOptions){0}, &bench->experiment, &bench->error));
    OK(folder_open(&bench->folder, "out", bench->experiment, (FolderClaim){.shard_count = 1},
                   &bench->error));
    OK(part_writer_new(bench->experiment, "out", &(WriterOrigin){.host = "here"}, (WarningSink){0},
                       &bench->writer, &bench->error));
    for (size_t i = 0; i < ENCODERS; i++)
        OK(task_encoder_new(bench->experiment, "out", deliver, bench, &bench->encoders[i],
                            &bench->error));
}

static int remove_entry(const char *path, const struct stat *facts, int kind, struct FTW *walk)
{
    (void)facts, (void)kind, (void)walk;
    return remove(path);
}

static void bench_close(Bench *bench)
{
    for (size_t i = 0; i < ENCODERS; i++)
        task_encoder_free(bench->encoders[i]);
    part_writer_free(bench->writer);
    inventory_free(bench->inventory);
    folder_close(&bench->folder);
    experiment_free(bench->experiment);
    buffer_free(&bench->warnings);
    ck_assert_int_eq(nftw(bench->home, remove_entry, 8, FTW_DEPTH | FTW_PHYS), 0);
}

static int64_t value_at(uint64_t task, uint64_t row, int attempt)
{
    return (int64_t)(task << 32 | row << 4 | (uint64_t)attempt);
}

/* Its high bytes are zero in some blocks and not in others. */
static int64_t entity_at(uint64_t task, uint64_t row)
{
    return (int64_t)(hash_u64(task, row) >> 56 << 8 * ((task + row / BLOCK) % 7));
}

static TaskEncoder *log_rows(Bench *bench, size_t encoder, uint64_t task, uint64_t rows,
                             int attempt)
{
    LogSink sink = task_encoder_begin(bench->encoders[encoder], task);
    LogBlock *block = sink.block;
    for (uint64_t row = 0; row < rows; row++) {
        block->value[block->count] = value_at(task, row, attempt);
        block->entity[block->count] = entity_at(task, row);
        block->slot[block->count] = (uint16_t)(task + row);
        if (++block->count == BLOCK) {
            OK(sink.take(sink.context, block, &bench->error));
            block->count = 0;
        }
    }
    return bench->encoders[encoder];
}

static void finish(Bench *bench, TaskEncoder *encoder, int64_t result, const char *failure)
{
    Outcome outcome = {.failed = failure, .failure = failure, .results = &(Value){.i = result}};
    OK(task_encoder_finish(encoder, &outcome, (TaskTime){0}, &bench->error));
}

static void do_tasks(Bench *bench, uint64_t first, uint64_t end, uint64_t rows)
{
    for (uint64_t task = first; task < end; task++)
        finish(bench, log_rows(bench, 0, task, rows, 0), 7, NULL);
}

static void seal(Bench *bench)
{
    for (size_t i = 0; i < ENCODERS; i++)
        OK(task_encoder_flush(bench->encoders[i], &bench->error));
    OK(part_writer_seal(bench->writer, &bench->error));
}

static RunCounts audit(Bench *bench)
{
    RunCounts counts;
    inventory_free(bench->inventory);
    bench->warnings.size = 0;
    OK(inventory_audit(bench->experiment, &bench->folder, (WarningSink){note_warning, bench},
                       &bench->inventory, &bench->error));
    OK(inventory_count_runs(bench->inventory, (RunRange){0, bench->experiment->run_count}, &counts,
                            &bench->error));
    return counts;
}

/* Writes the chunks of the last job first. Returns the number of runs. */
static uint64_t merge_all(Bench *bench)
{
    Merge *merge;
    Rechunker *rechunker;
    const MergeReport *report;
    Buffer job = {0}, chunks[64] = {0};
    size_t count = 0;
    audit(bench);
    OK(merge_new(bench->experiment, &bench->folder, bench->inventory, &merge, &bench->error));
    OK(rechunker_new("out", &rechunker, &bench->error));
    do {
        ck_assert_uint_lt(count, LENGTH_OF(chunks));
        OK(merge_next_job(merge, &job, &bench->error));
        if (job.size > 0)
            OK(rechunker_run(rechunker, job.bytes, job.size, &chunks[count++], &bench->error));
    } while (job.size > 0);
    while (count-- > 0) {
        OK(merge_write_chunks(merge, chunks[count].bytes, chunks[count].size, &bench->error));
        buffer_free(&chunks[count]);
    }
    OK(merge_finish(merge, &(Provenance){0}, &report, &bench->error));
    uint64_t runs = report->runs;
    buffer_free(&job);
    rechunker_free(rechunker);
    merge_free(merge);
    return runs;
}

static int64_t *read_column(Bench *bench, const char *path, uint64_t rows)
{
    hid_t file;
    OK(h5_open("out/" CANONICAL_NAME, &file, &bench->error));
    hid_t column = H5Dopen2(file, path, H5P_DEFAULT), space = H5Dget_space(column);
    ck_assert_int_eq(H5Sget_simple_extent_npoints(space), rows);
    int64_t *items = calloc(rows + 1, sizeof *items);
    ck_assert_int_ge(H5Dread(column, H5T_NATIVE_INT64, H5S_ALL, H5S_ALL, H5P_DEFAULT, items), 0);
    ck_assert(h5_close(&space) && h5_close(&column) && h5_close(&file));
    return items;
}

static void assert_log(Bench *bench, const uint64_t *lengths, uint64_t task_count)
{
    uint64_t total = 0, at = 0;
    for (uint64_t task = 0; task < task_count; task++)
        total += lengths[task];
    int64_t *values = read_column(bench, "log/value", total);
    int64_t *entities = read_column(bench, "log/entity", total);
    int64_t *slots = read_column(bench, "log/slot", total);
    int64_t *starts = read_column(bench, "log_index/start", task_count);
    for (uint64_t task = 0; task < task_count; task++) {
        ck_assert_uint_eq(starts[task], at);
        for (uint64_t row = 0; row < lengths[task]; row++, at++)
            if (values[at] != value_at(task, row, 0) || entities[at] != entity_at(task, row) ||
                slots[at] != (uint16_t)(task + row))
                ck_abort_msg("task %lu differs at its row %lu", task, row);
    }
    free(values);
    free(entities);
    free(slots);
    free(starts);
}

/* The only part so far. */
static Path find_part(void)
{
    glob_t found;
    Path path;
    ck_assert(glob("out/parts/part-*.h5", 0, NULL, &found) == 0 && found.gl_pathc == 1);
    snprintf(path.text, sizeof path.text, "%s", found.gl_pathv[0]);
    globfree(&found);
    return path;
}

START_TEST(logs_of_any_length_join_in_order_whoever_wrote_them)
{
    static const uint64_t LENGTHS[] = {0,         0,     1,         2,         30,           9000,
                                       BLOCK - 1, BLOCK, BLOCK + 1, 2 * BLOCK, 9 * BLOCK + 5};
    Bench *bench = &(Bench){0};
    bench_open(bench, "8");
    uint64_t lengths[16];
    for (uint64_t i = 0; i < LENGTH_OF(lengths); i++) {
        uint64_t dice = hash_u64(_i, i), task = _i % 2 ? i : (i * 7 + 3) % LENGTH_OF(lengths);
        lengths[task] = LENGTHS[dice % LENGTH_OF(LENGTHS)];
        finish(bench, log_rows(bench, (dice >> 8) % ENCODERS, task, lengths[task], 0), 0, NULL);
        if ((dice >> 16) % 8 == 0)
            seal(bench);
    }
    seal(bench);
    ck_assert_uint_eq(merge_all(bench), 8);
    assert_log(bench, lengths, LENGTH_OF(lengths));
    ck_assert(access("out/" PARTS_NAME, F_OK) != 0 && access("out/" PRIVATE_NAME, F_OK) != 0);
    bench_close(bench);
}
END_TEST

/* Gives the size of canonical.h5, when only `task` has a log. Each row has two random bits. */
static double merged_size(uint64_t task, double *part_size)
{
    Bench *bench = &(Bench){0};
    bench_open(bench, "1");
    LogSink sink = task_encoder_begin(bench->encoders[0], task);
    for (uint64_t row = 0; row < 60 * BLOCK; row++) {
        sink.block->value[row % BLOCK] = (int64_t)(hash_u64(0, row) % 4);
        sink.block->count = row % BLOCK + 1;
        if (sink.block->count == BLOCK)
            OK(sink.take(sink.context, sink.block, &bench->error));
    }
    sink.block->count = 0;
    finish(bench, bench->encoders[0], 0, NULL);
    do_tasks(bench, 1 - task, 2 - task, 0);
    seal(bench);
    *part_size = (double)bench->part_bytes;
    merge_all(bench);
    struct stat facts;
    ck_assert_int_eq(stat("out/" CANONICAL_NAME, &facts), 0);
    bench_close(bench);
    return (double)facts.st_size;
}

START_TEST(a_later_task_is_compressed_fully_only_by_the_merge)
{
    double first_part, later_part;
    double first = merged_size(0, &first_part), later = merged_size(1, &later_part);
    ck_assert_double_gt(later_part, 2 * first_part);
    ck_assert_double_eq_tol(later / first, 1, 0.01);
}
END_TEST

START_TEST(a_killed_attempt_leaves_no_row_behind)
{
    Bench *bench = &(Bench){0};
    bench_open(bench, "1");
    const uint64_t lengths[] = {2 * BLOCK + 9, 5};
    for (int attempt = 3; attempt >= 0; attempt--) {
        log_rows(bench, 0, 0, 3 * BLOCK, attempt);
        seal(bench);
    }
    audit(bench);
    ck_assert_uint_eq(inventory_next_done(bench->inventory, 0), UINT64_MAX);
    do_tasks(bench, 0, 1, lengths[0]);
    do_tasks(bench, 1, 2, lengths[1]);
    seal(bench);
    merge_all(bench);
    assert_log(bench, lengths, 2);
    bench_close(bench);
}
END_TEST

START_TEST(tasks_done_twice_count_once)
{
    Bench *bench = &(Bench){0};
    bench_open(bench, "3");
    const uint64_t stretches[][2] = {{0, 3}, {1, 2}, {2, 6}, {0, 1}};
    for (size_t i = 0; i < LENGTH_OF(stretches); i++) {
        do_tasks(bench, stretches[i][0], stretches[i][1], 4);
        seal(bench);
    }
    ck_assert_uint_eq(audit(bench).done, 3);
    merge_all(bench);
    assert_log(bench, (uint64_t[]){4, 4, 4, 4, 4, 4}, 6);
    bench_close(bench);
}
END_TEST

START_TEST(a_task_is_lost_with_any_part_of_its_log)
{
    Bench *bench = &(Bench){0};
    bench_open(bench, "1");
    TaskEncoder *encoder = log_rows(bench, 0, 0, BLOCK + 1, 0);
    seal(bench);
    Path early = find_part();
    finish(bench, encoder, 0, NULL);
    do_tasks(bench, 1, 2, 3);
    seal(bench);
    ck_assert_uint_eq(audit(bench).left, 0);
    ck_assert_int_eq(unlink(early.text), 0);
    audit(bench);
    assert_contains(bench->warnings.bytes, "is missing");
    ck_assert_uint_eq(inventory_next_undone(bench->inventory, 0), 0);
    ck_assert_uint_eq(inventory_next_done(bench->inventory, 0), 1);
    audit(bench);
    ck_assert_uint_eq(bench->warnings.size, 0);
    bench_close(bench);
}
END_TEST

START_TEST(a_changed_bit_is_found_wherever_it_is)
{
    Bench *bench = &(Bench){0};
    bench_open(bench, "1");
    do_tasks(bench, 0, 2, 100);
    seal(bench);
    Path path = find_part();
    static char bytes[1 << 16];
    FILE *file = fopen(path.text, "r");
    size_t size = fread(bytes, 1, sizeof bytes, file);
    ck_assert(fclose(file) == 0 && size < sizeof bytes);
    for (size_t at = 0; at < size; at += at + 128 < size ? 61 : 1) {
        bytes[at] ^= 0x10;
        file = fopen(path.text, "w");
        ck_assert(fwrite(bytes, 1, size, file) == size && fclose(file) == 0);
        bytes[at] ^= 0x10;
        audit(bench);
        ck_assert_msg(inventory_next_done(bench->inventory, 0) == UINT64_MAX, "at byte %zu", at);
        assert_contains(bench->warnings.bytes, "is damaged");
    }
    bench_close(bench);
}
END_TEST

START_TEST(missing_runs_are_named_and_not_merged)
{
    Bench *bench = &(Bench){0};
    bench_open(bench, "10");
    do_tasks(bench, 0, 5, 0);
    do_tasks(bench, 6, 9, 0);
    finish(bench, log_rows(bench, 0, 9, 0, 0), 0, "it broke");
    do_tasks(bench, 13, 16, 0);
    seal(bench);
    RunCounts counts = audit(bench);
    ck_assert(counts.done == 5 && counts.failed == 1 && counts.left == 5);
    ck_assert_str_eq(counts.missing, "2, 5-6, 8-9");
    Merge *merge;
    ck_assert_int_eq(
        merge_new(bench->experiment, &bench->folder, bench->inventory, &merge, &bench->error),
        ORR_DAMAGED);
    assert_contains(bench->error.text, "5 of 10 runs missing: 2, 5-6, 8-9");
    bench_close(bench);
}
END_TEST

START_TEST(a_long_list_of_missing_runs_is_cut_short)
{
    Bench *bench = &(Bench){0};
    bench_open(bench, "1000000000000");
    for (uint64_t run = 1; run < 400; run += 2)
        do_tasks(bench, 2 * run, 2 * run + 2, 0);
    seal(bench);
    RunCounts counts = audit(bench);
    ck_assert_uint_eq(counts.left, 1000000000000 - 200);
    assert_contains(counts.missing, "0, 2, 4, ");
    ck_assert_str_eq(strrchr(counts.missing, ','), ", ...");
    bench_close(bench);
}
END_TEST

/* Every result is the same, so the interval is narrow enough at `min`. */
START_TEST(surplus_replicates_are_left_out)
{
    Bench *bench = &(Bench){0};
    bench_open(bench, "{min: 3, max: 9, until: {result: alive, half_width: 1}}");
    do_tasks(bench, 0, 2, 2);
    do_tasks(bench, 4, 11, 2);
    seal(bench);
    ck_assert_str_eq(audit(bench).missing, "1, 5-8");
    do_tasks(bench, 2, 4, 2);
    seal(bench);
    RunCounts counts = audit(bench);
    ck_assert(counts.done == 3 && counts.left == 0);
    ck_assert_uint_eq(merge_all(bench), 3);
    assert_log(bench, (uint64_t[]){2, 2, 2, 2, 2, 2}, 6);
    bench_close(bench);
}
END_TEST

static orr_status claim(Bench *bench, Folder *folder, uint32_t shard, uint32_t count)
{
    return folder_open(folder, "out", bench->experiment,
                       (FolderClaim){.shard = shard, .shard_count = count}, &bench->error);
}

START_TEST(only_different_shards_of_one_count_write_together)
{
    Bench *bench = &(Bench){0};
    bench_open(bench, "4");
    Folder first, second;
    ck_assert_int_eq(claim(bench, &first, 0, 1), ORR_BAD_INPUT);
    ck_assert_int_eq(claim(bench, &first, 1, 3), ORR_BAD_INPUT);
    folder_close(&bench->folder);
    ck_assert(!folder_in_use("out"));
    OK(claim(bench, &first, 1, 3));
    ck_assert(folder_in_use("out"));
    const uint32_t refused[][2] = {{1, 3}, {0, 1}, {0, 2}, {3, 4}};
    for (size_t i = 0; i < LENGTH_OF(refused); i++) {
        ck_assert_int_eq(claim(bench, &second, refused[i][0], refused[i][1]), ORR_BAD_INPUT);
        assert_contains(bench->error.text, "is in use");
    }
    OK(claim(bench, &second, 2, 3));
    folder_close(&first);
    folder_close(&second);
    bench_close(bench);
}
END_TEST

START_TEST(a_checkpoints_block_must_have_room_for_a_row)
{
    static LogBlock block;
    for (uint32_t count = BLOCK - 1; count <= BLOCK; count++) {
        Buffer bytes = {0};
        block.count = count;
        log_block_save(&block, &bytes);
        Reader reader = {.next = bytes.bytes, .left = bytes.size};
        log_block_load(&block, &reader);
        ck_assert(reader.failed == (count == BLOCK) && block.count == count % BLOCK);
        buffer_free(&bytes);
    }
}
END_TEST

static int growths_to_failure;

/* Stands in for the C library's, by which all arrays grow. */
void *reallocarray(void *ptr, size_t nmemb, size_t size)
{
    bool fails = growths_to_failure > 0 && --growths_to_failure == 0;
    size_t bytes;
    return fails || __builtin_mul_overflow(nmemb, size, &bytes) ? NULL : realloc(ptr, bytes);
}

/* The second block of the first log starts an outsized batch. Each array that it grows fails in
 * turn, and the flush that follows must not give the writer a block that has no entry. */
START_TEST(a_block_that_finds_no_memory_leaves_its_batch_whole)
{
    int failures = 0;
    for (orr_status status = ORR_NO_MEMORY; status != ORR_OK; failures += status != ORR_OK) {
        Bench storage, *bench = &storage;
        bench_open(bench, "1");
        LogSink sink = task_encoder_begin(bench->encoders[0], 0);
        sink.block->count = BLOCK;
        OK(sink.take(sink.context, sink.block, &bench->error));
        OK(task_encoder_flush(bench->encoders[0], &bench->error));
        growths_to_failure = failures + 1;
        status = sink.take(sink.context, sink.block, &bench->error);
        growths_to_failure = 0;
        OK(task_encoder_flush(bench->encoders[0], &bench->error));
        bench_close(bench);
    }
    ck_assert_int_ge(failures, 2);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, logs_of_any_length_join_in_order_whoever_wrote_them, 0, 8);
    tcase_add_test(tests, a_later_task_is_compressed_fully_only_by_the_merge);
    tcase_add_test(tests, a_killed_attempt_leaves_no_row_behind);
    tcase_add_test(tests, tasks_done_twice_count_once);
    tcase_add_test(tests, a_task_is_lost_with_any_part_of_its_log);
    tcase_add_test(tests, a_changed_bit_is_found_wherever_it_is);
    tcase_add_test(tests, missing_runs_are_named_and_not_merged);
    tcase_add_test(tests, a_long_list_of_missing_runs_is_cut_short);
    tcase_add_test(tests, surplus_replicates_are_left_out);
    tcase_add_test(tests, only_different_shards_of_one_count_write_together);
    tcase_add_test(tests, a_checkpoints_block_must_have_room_for_a_row);
    tcase_add_test(tests, a_block_that_finds_no_memory_leaves_its_batch_whole);
}
