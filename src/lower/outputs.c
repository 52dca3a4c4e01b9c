/* Lowers the routines that belong to no entity: those of settings, measures and invariants. */
#include "lower/lowering.h"

/* A routine that computes outputs. It is started only when its first output is added. */
typedef struct Outputs {
    Lowering *lowering;
    bool started;
} Outputs;

static void add_instruction(Outputs *outputs, Opcode op, const Expr *operand, uint32_t k)
{
    Lowering *lowering = outputs->lowering;
    if (!outputs->started)
        emit_routine_start(&lowering->emitter, NO_MACHINE);
    outputs->started = true;
    Reg value = lower_value(lowering, operand);
    lowering->emitter.at = operand->at;
    emit(&lowering->emitter, (PendingInstruction){.op = op, .a = value, .k = k});
    lowering->emitter.top = 0;
}

static void add_output(Outputs *outputs, const Expr *expr, uint32_t place)
{
    Program *program = outputs->lowering->program;
    add_instruction(outputs, OP_OUTPUT, expr, place);
    if (program->output_count <= place)
        program->output_count = place + 1;
}

static uint32_t end_outputs(Outputs *outputs)
{
    bool started = outputs->started;
    outputs->started = false;
    return started ? emit_routine_end(&outputs->lowering->emitter) : 0;
}

typedef enum MeasureKind { MEASURE_SERIES, MEASURE_AVERAGE, MEASURE_FINAL } MeasureKind;

typedef struct Measure {
    uint32_t partition, place;
    MeasureKind kind;
    const Expr *code;
} Measure;

static int compare_measures(const void *a, const void *b)
{
    const Measure *first = a, *second = b;
    if (first->partition != second->partition)
        return first->partition < second->partition ? -1 : 1;
    if (first->kind != second->kind)
        return first->kind < second->kind ? -1 : 1;
    return (first->place > second->place) - (first->place < second->place);
}

/* Returns the measures in the order in which they are lowered, ended by one with no code; or NULL
 * if memory runs out. */
static Measure *list_measures(const Lowering *lowering)
{
    const Observers *observers = &lowering->model->observers;
    const Tree *tree = lowering->tree;
    uint32_t finals = observers->final_count, results = first_tally_result(observers);
    size_t count = (size_t)results + observers->series_count;
    Measure *measures = calloc(count + 1, sizeof *measures);
    if (!measures)
        return NULL;
    for (uint32_t i = 0; i < results; i++)
        measures[i] = (Measure){observers->results[i].partition, i < finals ? i : i - finals,
                                i < finals ? MEASURE_FINAL : MEASURE_AVERAGE,
                                i < finals ? tree->finals[i] : tree->averages[i - finals]};
    for (uint32_t i = 0; i < observers->series_count; i++)
        measures[results + i] =
            (Measure){observers->series[i].partition, i, MEASURE_SERIES, tree->series[i]};
    qsort(measures, count, sizeof *measures, compare_measures);
    return measures;
}

/* Lowers the measures from `*next` on that have this partition and kind into one routine, and
 * returns its number. */
static uint32_t lower_measures(Lowering *lowering, const Measure **next, uint32_t partition,
                               MeasureKind kind)
{
    Outputs outputs = {.lowering = lowering};
    for (; (*next)->code && (*next)->partition == partition && (*next)->kind == kind; ++*next)
        if (kind == MEASURE_AVERAGE)
            add_instruction(&outputs, OP_AVERAGE, (*next)->code, (*next)->place);
        else
            add_output(&outputs, (*next)->code, (*next)->place);
    return end_outputs(&outputs);
}

static uint32_t lower_invariants(Lowering *lowering, uint32_t partition)
{
    const Observers *observers = &lowering->model->observers;
    Outputs outputs = {.lowering = lowering};
    for (uint32_t i = 0; i < observers->invariant_count; i++)
        if (observers->invariants[i].partition == partition)
            add_instruction(&outputs, OP_CHECK_INVARIANT, lowering->tree->invariants[i], i);
    return end_outputs(&outputs);
}

void lower_observers(Lowering *lowering, PartitionProgram *partitions)
{
    Measure *measures = list_measures(lowering);
    const Measure *next = measures;
    lowering->emitter.failed |= !measures;
    for (uint32_t i = 0; measures && i < lowering->model->partition_count; i++) {
        lowering->has_read_turn = false;
        lowering->may_fork = true;
        partitions[i].series = lower_measures(lowering, &next, i, MEASURE_SERIES);
        partitions[i].series_read_turn = lowering->has_read_turn;
        partitions[i].averages = lower_measures(lowering, &next, i, MEASURE_AVERAGE);
        partitions[i].invariants = lower_invariants(lowering, i);
        lowering->may_fork = false;
        partitions[i].finals = lower_measures(lowering, &next, i, MEASURE_FINAL);
    }
    free(measures);
    Outputs outputs = {.lowering = lowering};
    lowering->may_fork = true;
    if (lowering->tree->stop_when) /* then there is one partition */
        add_output(&outputs, lowering->tree->stop_when, 0);
    partitions[0].stop_when = end_outputs(&outputs);
    lowering->may_fork = false;
    lower_passes(lowering);
}

uint32_t lower_settings(Lowering *lowering)
{
    Outputs outputs = {.lowering = lowering};
    for (uint32_t i = 0; i < lowering->model->setting_count; i++)
        add_output(&outputs, lowering->tree->settings[i], i);
    return end_outputs(&outputs);
}
