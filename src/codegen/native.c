#include "codegen/native.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/sealed.h"
#include "codegen/cache.h"
#include "codegen/cc.h"
#include "codegen/source.h"
#include "model/program.h"

struct Native {
    int descriptor; /* stays open, since the loader knows the library by this number */
    void *library;
    const Backend *backend;
};

/* Rough figures, in seconds: a wrong guess costs time, and never changes a result. */
bool native_is_worthwhile(const Model *model, double effort)
{
    const double saved_a_step = 25e-9, any_compile = 0.5, each_instruction = 3e-3;
    return effort * saved_a_step > any_compile + each_instruction * model->program->code_length;
}

orr_status native_build(const Model *model, LogLevel log, bool metrics, Patience patience,
                        Buffer *library, Error *error)
{
    Buffer source = {0};
    source_write(model, log, metrics, &source);
    size_t start = library->size;
    uint64_t key = cc_key(&source);
    orr_status status = source.failed ? error_no_memory(error) : ORR_OK;
    if (status == ORR_OK && !cache_get(key, library)) {
        status = cc_compile(&source, patience, library, error);
        if (status == ORR_OK)
            cache_put(key, library->bytes + start, library->size - start);
    }
    buffer_free(&source);
    return library->failed ? error_no_memory(error) : status;
}

bool native_is_cached(const Model *model, LogLevel log, bool metrics)
{
    Buffer source = {0}, library = {0};
    source_write(model, log, metrics, &source);
    bool cached = !source.failed && cache_get(cc_key(&source), &library);
    buffer_free(&source);
    buffer_free(&library);
    return cached;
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
    native->library = dlopen(path.text, RTLD_NOW | RTLD_LOCAL);
    native->backend = native->library ? dlsym(native->library, NATIVE_SYMBOL) : NULL;
    return native->backend
               ? ORR_OK
               : error_set(error, ORR_SYSTEM, "cannot load the compiled model: %s", dlerror());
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
