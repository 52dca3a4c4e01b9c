#include "runner/builder.h"

#include "codegen/native.h"
#include "runner/signals.h"

static bool is_unwanted(const void *context)
{
    const Builder *builder = context;
    return builder->abandoned || signals_caught();
}

void builder_run(Builder *builder, const Experiment *experiment)
{
    builder->status =
        native_build(experiment->model, experiment->log, experiment->metrics,
                     (Patience){is_unwanted, builder}, &builder->library, &builder->error);
    builder->done = true;
}

static void *builder_main(void *argument)
{
    Builder *builder = argument;
    builder_run(builder, builder->experiment);
    return NULL;
}

void builder_start(Builder *builder, const Experiment *experiment)
{
    builder->experiment = experiment;
    orr_status status = thread_start(&builder->thread, builder_main, builder, &builder->error);
    builder->has_thread = status == ORR_OK;
    if (status != ORR_OK) {
        builder->status = status;
        builder->done = true;
    }
}

void builder_free(Builder *builder)
{
    builder->abandoned = true;
    if (builder->has_thread)
        pthread_join(builder->thread, NULL);
    buffer_free(&builder->library);
}
