#include "codegen/native.h"

#include <assert.h>
#include <dlfcn.h>
#include <fenv.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/sealed.h"
#include "codegen/cache.h"
#include "codegen/cc.h"
#include "codegen/long_routine.h"
#include "codegen/source.h"
#include "model/program.h"

#define CHECK_SYMBOL "orrery_native_arithmetic_fault"

struct Native {
    int descriptor; /* stays open, since the loader knows the library by this number */
    void *library;
    const Backend *backend;
};

/* Rough figures, in seconds: a wrong guess costs time, and never changes a result. */
bool native_is_worthwhile(const Model *model, double effort)
{
    const double saved_a_step = 25e-9, any_compile = 0.5, each_inlined = 4e-3, each_other = 0.3e-3;
    double seconds = any_compile;
    for (uint32_t i = 0; i < model->program->routine_count; i++) {
        const Routine *routine = &model->program->routines[i];
        seconds += (routine->end - routine->start) *
                   (routine_is_long(model->program, routine) ? each_other : each_inlined);
    }
    return effort * saved_a_step > seconds;
}

/* The library checks its own arithmetic, since a compiler's wrapper can override our flags. */
static void write_source(const NativeRequest *request, Buffer *source)
{
    source_write(request->model, request->log, request->metrics, source);
    buffer_format(source, "const char *" CHECK_SYMBOL "(void) { return arithmetic_fault(); }\n");
}

static CacheKey key_of(const Buffer *source, InstructionSet instructions)
{
    return (CacheKey){.source = cc_key(source, instructions), .compiler = cc_identity()};
}

static orr_status try_loading(const Buffer *library, Error *error)
{
    Native *native = NULL;
    orr_status status =
        library->failed ? error_no_memory(error) : native_load(library, &native, error);
    native_free(native);
    return status;
}

/* The cache keeps only what loads. A library can stop loading, as when it needs the run-time
 * library of a module that is no longer there. */
static orr_status fetch_or_compile(const Buffer *source, InstructionSet instructions,
                                   Patience patience, Buffer *library, Error *error)
{
    CacheKey key = key_of(source, instructions);
    if (cache_get(&key, library)) {
        if (try_loading(library, error) == ORR_OK)
            return ORR_OK;
        cache_remove(key);
        buffer_free(library);
    }
    TRY(cc_compile(source, instructions, patience, library, error));
    TRY(try_loading(library, error));
    cache_put(key, library);
    return ORR_OK;
}

orr_status native_build(const NativeRequest *request, Patience patience, Buffer *library,
                        Error *error)
{
    assert(library->size == 0);
    Buffer source = {0};
    write_source(request, &source);
    orr_status status =
        source.failed ? error_no_memory(error)
                      : fetch_or_compile(&source, request->instructions, patience, library, error);
    buffer_free(&source);
    return status;
}

bool native_is_cached(const NativeRequest *request)
{
    Buffer source = {0}, library = {0};
    write_source(request, &source);
    CacheKey key = key_of(&source, request->instructions);
    bool cached = !source.failed && cache_get(&key, &library);
    buffer_free(&source);
    buffer_free(&library);
    return cached;
}

static orr_status find_backend(Native *native, Error *error)
{
    const char *(*find_fault)(void) = dlsym(native->library, CHECK_SYMBOL);
    native->backend = dlsym(native->library, NATIVE_SYMBOL);
    if (!find_fault || !native->backend)
        return error_set(error, ORR_SYSTEM, "cannot load the compiled model: it exports nothing");
    const char *fault = find_fault();
    if (fault)
        return error_set(error, ORR_SYSTEM,
                         "the compiled model would give wrong results, because the C compiler %s; "
                         "name another in ORRERY_CC",
                         fault);
    return ORR_OK;
}

/* From memory, so that a node needs no folder that it may both write to and run from. */
static orr_status load(Native *native, const Buffer *library, Error *error)
{
    Path path;
    native->descriptor = memfd_create("orrery-model", MFD_CLOEXEC);
    if (native->descriptor < 0 ||
        write(native->descriptor, library->bytes, library->size) != (ssize_t)library->size)
        return error_system(error, "cannot hold the compiled model in memory");
    TRY(path_format(&path, error, "/proc/self/fd/%d", native->descriptor));
    /* Loading a library that was linked with fast maths makes the CPU round tiny numbers to zero.
     */
    fenv_t arithmetic;
    (void)fegetenv(&arithmetic);
    native->library = dlopen(path.text, RTLD_NOW | RTLD_LOCAL);
    (void)fesetenv(&arithmetic);
    if (!native->library)
        return error_set(error, ORR_SYSTEM, "cannot load the compiled model: %s", dlerror());
    return find_backend(native, error);
}

orr_status native_load(const Buffer *library, Native **native, Error *error)
{
    *native = calloc(1, sizeof **native);
    if (!*native)
        return error_no_memory(error);
    orr_status status = load(*native, library, error);
    if (status != ORR_OK) {
        native_free(*native);
        *native = NULL;
    }
    return status;
}

orr_status native_new(const NativeRequest *request, Patience patience, Native **native,
                      Error *error)
{
    Buffer library = {0};
    orr_status status = native_build(request, patience, &library, error);
    if (status == ORR_OK)
        status = native_load(&library, native, error);
    buffer_free(&library);
    return status;
}

const Backend *native_backend(const Native *native)
{
    return native->backend;
}

void native_free(Native *native)
{
    if (native && native->library)
        dlclose(native->library);
    if (native && native->descriptor >= 0)
        close(native->descriptor);
    free(native);
}
