/* jansson's constructors take NULL for a member, release the rest and give NULL in turn, so memory
 * running out anywhere shows at the top. */
#include "store/merge/manifest.h"

#include <jansson.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

#include "compile/json.h"
#include "job/design.h"
#include "job/job_file.h"
#include "job/params.h"
#include "numeric/stream.h"
#include "store/parts/inventory_internal.h"

double manifest_clock(void)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

/* A path or a host's name need not be UTF-8, as JSON must. */
static json_t *text_json(const char *text)
{
    json_t *string = json_string(text);
    char *ascii = string ? NULL : strdup(text);
    if (!ascii)
        return string;
    for (char *byte = ascii; *byte; byte++)
        if ((unsigned char)*byte >= 0x80)
            *byte = '?';
    string = json_string(ascii);
    free(ascii);
    return string;
}

static json_t *optional_json(const char *text)
{
    return text && *text ? text_json(text) : json_null();
}

static json_t *time_json(double seconds)
{
    char text[32];
    struct tm fields;
    strftime(text, sizeof text, "%FT%TZ", gmtime_r(&(time_t){(time_t)seconds}, &fields));
    return json_string(text);
}

static json_t *command_json(const Provenance *provenance)
{
    json_t *words = json_array();
    for (int i = 0; i < provenance->argument_count; i++)
        words = json_appended(words, text_json(provenance->arguments[i]));
    return words;
}

static json_t *inputs_json(const Inputs *inputs)
{
    json_t *files = json_array();
    for (size_t i = 0; i < inputs->files.count; i++) {
        const Input *input = inputs->files.items[i];
        json_int_t size = input->source.text ? (json_int_t)input->source.size : -1;
        files = json_appended(files, json_pack("{so ss sI}", "name", text_json(input->name), "hash",
                                               hash_to_hex(input->hash).text, "size", size));
    }
    return files;
}

/* Each compared param, with its baseline as text. */
static json_t *compare_json(const Design *design)
{
    json_t *baselines = json_object();
    for (size_t i = 0; baselines && design && i < design->factor_count; i++) {
        const Factor *factor = &design->factors[i];
        const Param *param = factor->axes->param;
        char text[SCALAR_TEXT_SIZE];
        if (factor->compared)
            baselines = json_with(
                baselines, param->name,
                text_json(param_format(param, axis_value(factor->axes, factor->baseline), text)));
    }
    return baselines;
}

static json_t *branch_json(const Experiment *experiment)
{
    const Branching *branch = &experiment->branch;
    if (!branch->is_on)
        return json_null();
    json_t *names = json_array();
    for (uint32_t i = 0; i < experiment->model->param_count; i++)
        if (branch->branched[i])
            names = json_appended(names, text_json(experiment->model->params[i].name));
    return json_pack("{sI sI so}", "turn", (json_int_t)branch->at, "futures",
                     (json_int_t)branch->futures, "params", names);
}

static json_t *design_json(const Experiment *experiment)
{
    json_t *swept = json_array();
    for (uint32_t i = 0; i < experiment->model->param_count; i++)
        if (experiment->swept[i])
            swept = json_appended(swept, text_json(experiment->model->params[i].name));
    const char *kind = !experiment->job ? "single" : experiment->sampled ? "sampled" : "grid";
    return json_pack("{ss so sI sI sb sI sb so so}", "kind", kind, "swept", swept, "points",
                     (json_int_t)experiment->point_count, "replicates",
                     (json_int_t)(experiment->replicates / experiment->branch.futures), "adaptive",
                     experiment->adaptive, "seed", (json_int_t)experiment->seed,
                     "common_random_numbers", experiment->common_random_numbers, "compare",
                     compare_json(experiment->design), "branch", branch_json(experiment));
}

static int compare_hosts(const void *a, const void *b)
{
    return strcmp(((const WriterLoad *)a)->origin.host, ((const WriterLoad *)b)->origin.host);
}

static int compare_writers(const void *a, const void *b)
{
    const WriterOrigin *left = &((const WriterLoad *)a)->origin,
                       *right = &((const WriterLoad *)b)->origin;
    if (left->shard != right->shard)
        return left->shard < right->shard ? -1 : 1;
    if (left->rank != right->rank)
        return left->rank < right->rank ? -1 : 1;
    int by_host = compare_hosts(a, b);
    return by_host != 0 ? by_host : strcmp(left->slurm_job, right->slurm_job);
}

static json_t *hosts_json(WriterLoad *loads, size_t count)
{
    qsort(loads, count, sizeof *loads, compare_hosts);
    json_t *hosts = json_array();
    for (size_t i = 0; i < count; i++)
        if (i == 0 || compare_hosts(&loads[i - 1], &loads[i]) != 0)
            hosts = json_appended(hosts, text_json(loads[i].origin.host));
    return hosts;
}

static json_t *writer_json(const WriterLoad *load)
{
    const WriterOrigin *origin = &load->origin;
    return json_pack("{sI sI so so sI sI sf}", "shard", (json_int_t)origin->shard, "rank",
                     (json_int_t)origin->rank, "host", text_json(origin->host), "slurm_job",
                     optional_json(origin->slurm_job), "threads", (json_int_t)origin->threads,
                     "tasks", (json_int_t)load->tasks, "seconds", load->seconds);
}

static json_t *load_json(WriterLoad *loads, size_t count)
{
    qsort(loads, count, sizeof *loads, compare_writers);
    json_t *writers = json_array();
    for (size_t i = 0; i < count;) {
        WriterLoad sum = loads[i];
        for (i++; i < count && compare_writers(&sum, &loads[i]) == 0; i++) {
            sum.tasks += loads[i].tasks;
            sum.seconds += loads[i].seconds;
            if (loads[i].origin.threads > sum.origin.threads)
                sum.origin.threads = loads[i].origin.threads;
        }
        writers = json_appended(writers, writer_json(&sum));
    }
    return writers;
}

static json_t *timings_json(const Inventory *inventory, double started, double merge_started)
{
    double now = manifest_clock(), in_tasks = 0;
    for (size_t i = 0; i < inventory->loads.count; i++)
        in_tasks += inventory->loads.items[i].seconds;
    return json_pack("{so so sf sf sf}", "started", time_json(started), "finished", time_json(now),
                     "wall_seconds", now - started, "merge_seconds", now - merge_started,
                     "task_seconds", in_tasks);
}

static int put_bytes(const char *bytes, size_t size, void *text)
{
    buffer_put(text, bytes, size);
    return 0;
}

void manifest_write(Inventory *inventory, const Provenance *provenance, const MergeReport *report,
                    double merge_started, Buffer *text)
{
    const Experiment *experiment = inventory->experiment;
    const Model *model = experiment->model;
    const struct {
        const char *key;
        json_t *value;
    } members[] = {
        {"orrery_version", json_string(ORRERY_VERSION)},
        {"format_version", json_integer(report->format_version)},
        {"stream_version", json_integer(STREAM_VERSION)},
        {"revision", json_integer(model->revision)},
        {"identity", json_string(hash_to_hex(experiment->identity).text)},
        {"name", text_json(experiment->name)},
        {"scenario", text_json(model->name)},
        {"description", text_json(model->description ? model->description : "")},
        {"command", command_json(provenance)},
        {"inputs", inputs_json(&experiment->inputs)},
        {"design", design_json(experiment)},
        {"log", json_string(JOB_LOG_LEVELS[experiment->log])},
        {"metrics", json_boolean(experiment->metrics)},
        {"backend", optional_json(provenance->backend)},
        {"runs", json_integer((json_int_t)report->runs)},
        {"failed", json_integer((json_int_t)report->failed)},
        {"timed_out", json_integer((json_int_t)report->timed_out)},
        {"reused", json_integer((json_int_t)report->reused)},
        {"partial", json_boolean(report->missing > 0)},
        {"missing", json_integer((json_int_t)report->missing)},
        {"partitions", json_integer(model->partition_count)},
        {"log_rows", json_integer((json_int_t)report->log_rows)},
        {"hosts", hosts_json(inventory->loads.items, inventory->loads.count)},
        {"ranks", json_integer(provenance->ranks)},
        {"threads", json_integer(provenance->threads)},
        {"parallel_seconds", json_real(provenance->parallel_seconds)},
        {"slurm_job", optional_json(provenance->slurm_job)},
        {"load", load_json(inventory->loads.items, inventory->loads.count)},
        {"timings", timings_json(inventory, provenance->started, merge_started)},
    };
    json_t *manifest = json_object();
    for (size_t i = 0; i < LENGTH_OF(members); i++)
        text->failed |= json_object_set_new(manifest, members[i].key, members[i].value) != 0;
    size_t style = JSON_INDENT(2) | JSON_REAL_PRECISION(6);
    text->failed |= json_dump_callback(manifest, put_bytes, text, style) != 0;
    buffer_put(text, "\n", 1);
    json_decref(manifest);
}

bool manifest_read(const char *path, HashText *identity, OptionalOutputs *outputs)
{
    json_t *manifest = json_load_file(path, 0, NULL);
    const char *text = json_string_value(json_object_get(manifest, "identity"));
    bool ours = text && json_object_get(manifest, "orrery_version");
    if (ours) {
        snprintf(identity->text, sizeof identity->text, "%s", text);
        outputs->metrics = json_is_true(json_object_get(manifest, "metrics"));
        outputs->comparison =
            json_object_size(json_object_get(json_object_get(manifest, "design"), "compare")) > 0;
    }
    json_decref(manifest);
    return ours;
}
