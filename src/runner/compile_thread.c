#include "runner/compile_thread.h"

#include "runner/signals.h"

static bool is_cancelled(const void *context)
{
    const CompileThread *compile = context;
    return compile->cancelled || signals_caught();
}

void compile_thread_run_here(CompileThread *compile, const NativeRequest *request)
{
    compile->status = native_build(request, (Patience){is_cancelled, compile}, &compile->library,
                                   &compile->error);
    compile->done = true;
}

static void *compile_thread_main(void *argument)
{
    CompileThread *compile = argument;
    compile_thread_run_here(compile, &compile->request);
    return NULL;
}

void compile_thread_start(CompileThread *compile, const NativeRequest *request)
{
    compile->request = *request;
    orr_status status =
        thread_start(&compile->thread, compile_thread_main, compile, &compile->error);
    compile->has_thread = status == ORR_OK;
    if (status != ORR_OK) {
        compile->status = status;
        compile->done = true;
    }
}

void compile_thread_free(CompileThread *compile)
{
    compile->cancelled = true;
    if (compile->has_thread)
        pthread_join(compile->thread, NULL);
    buffer_free(&compile->library);
}
