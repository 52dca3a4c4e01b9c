#include "input/inputs.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/hash.h"

typedef ARRAY(char) Bytes;

static orr_status refuse_unreadable(Position named_at, const char *path, Error *error)
{
    if (errno == ENOMEM)
        return error_no_memory(error);
    return error_at(error, named_at, "cannot read '%s': %s", path, strerror(errno));
}

/* A pipe has no size, so the limit is checked while reading too. */
static orr_status read_all(int file, Position named_at, const char *path, Bytes *bytes,
                           Error *error)
{
    struct stat facts;
    if (fstat(file, &facts) != 0)
        return refuse_unreadable(named_at, path, error);
    if (S_ISCHR(facts.st_mode) || S_ISBLK(facts.st_mode))
        return error_at(error, named_at, "'%s' is a device, not a file", path);
    for (size_t size = (size_t)facts.st_size; size <= INPUT_MAX_BYTES; size = bytes->count) {
        if (!array_reserve(bytes, size + 2))
            return error_no_memory(error);
        ssize_t got = read(file, bytes->items + bytes->count, bytes->capacity - bytes->count - 1);
        if (got < 0 && errno != EINTR)
            return refuse_unreadable(named_at, path, error);
        bytes->count += got > 0 ? (size_t)got : 0;
        bytes->items[bytes->count] = '\0';
        if (got == 0)
            return ORR_OK;
    }
    return error_at(error, named_at, "'%s' is too large: the limit on a file's size is %zu GiB",
                    path, INPUT_MAX_BYTES >> 30);
}

/* On success the caller frees the input's text. */
static orr_status input_load(Input *input, Position named_at, Error *error)
{
    const char *path = input->source.path;
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return refuse_unreadable(named_at, path, error);
    Bytes bytes = {0};
    orr_status status = read_all(file, named_at, path, &bytes, error);
    (void)close(file);
    if (status != ORR_OK) {
        array_free(&bytes);
        return status;
    }
    input->source.text = bytes.items;
    input->source.size = bytes.count;
    input->hash = hash_bytes(0, bytes.items, bytes.count);
    return ORR_OK;
}

static void input_drop_text(Input *input)
{
    free((void *)input->source.text);
    input->source.text = NULL;
    input->source.size = 0;
}

/* Takes over the input's text, even on failure. */
static orr_status inputs_add(Inputs *inputs, Input *input, Error *error)
{
    Input *kept = arena_copy(&inputs->arena, input, 1, sizeof *input);
    if (kept && input->name && array_push(&inputs->files, kept))
        return ORR_OK;
    input_drop_text(input);
    return error_no_memory(error);
}

static const Input *inputs_find(const Inputs *inputs, const char *name, bool with_text)
{
    for (size_t i = 0; i < inputs->files.count; i++) {
        const Input *input = inputs->files.items[i];
        if (strcmp(input->name, name) == 0 && (input->source.text != NULL) == with_text)
            return input;
    }
    return NULL;
}

/* `..` is left as it is: past a symbolic link, only the file system knows where it leads. */
static const char *path_beside(Arena *arena, const char *neighbor, const char *path)
{
    int folder_length = path[0] == '/' ? 0 : (int)(basename(neighbor) - neighbor);
    return arena_format(arena, "%.*s%s", folder_length, neighbor, path);
}

/* Works out the name and the path on disk. */
static orr_status inputs_locate(Inputs *inputs, Position named_at, const char *path, Input *input,
                                Error *error)
{
    const char *parent_name = "";
    for (size_t i = 0; i < inputs->files.count; i++)
        if (&inputs->files.items[i]->source == named_at.source)
            parent_name = inputs->files.items[i]->name;
    const Source *parent = named_at.source;
    *input = (Input){0};
    input->name = path_beside(&inputs->arena, parent_name, parent ? path : basename(path));
    input->source.path = path_beside(&inputs->arena, parent ? parent->path : "", path);
    return input->name && input->source.path ? ORR_OK : error_no_memory(error);
}

static orr_status refuse_missing_copy(Position named_at, const char *name, Error *error)
{
    error_format_at(error, named_at, "the stored inputs hold no copy of '%s'", name);
    return ORR_DAMAGED;
}

static orr_status read_located(Inputs *inputs, Position named_at, Input wanted,
                               const Source **source, Error *error)
{
    const Input *input = inputs_find(inputs, wanted.name, true);
    if (!input && inputs->restored)
        return refuse_missing_copy(named_at, wanted.name, error);
    if (!input) {
        TRY(input_load(&wanted, named_at, error));
        TRY(inputs_add(inputs, &wanted, error));
        input = inputs->files.items[inputs->files.count - 1];
    }
    *source = &input->source;
    return ORR_OK;
}

orr_status inputs_read(Inputs *inputs, Position named_at, const char *path, const Source **source,
                       Error *error)
{
    Input wanted;
    TRY(inputs_locate(inputs, named_at, path, &wanted, error));
    return read_located(inputs, named_at, wanted, source, error);
}

orr_status inputs_read_option(Inputs *inputs, const char *option, const char *path,
                              const Source **source, Error *error)
{
    Input wanted;
    TRY(inputs_locate(inputs, (Position){0}, path, &wanted, error));
    wanted.name = arena_format(&inputs->arena, "%s=%s", option, path);
    return wanted.name ? read_located(inputs, (Position){0}, wanted, source, error)
                       : error_no_memory(error);
}

orr_status inputs_derive(Inputs *inputs, Position named_at, const char *path, const char *text,
                         const Source **source, Error *error)
{
    Input made;
    TRY(inputs_locate(inputs, named_at, path, &made, error));
    if (!inputs->restored && !inputs_find(inputs, made.name, true)) {
        made.source.size = strlen(text);
        made.hash = hash_bytes(0, text, made.source.size);
        made.source.text = strdup(text);
        TRY(made.source.text ? inputs_add(inputs, &made, error) : error_no_memory(error));
    }
    TRY(inputs_read(inputs, named_at, path, source, error));
    if (strcmp((*source)->text, text) != 0)
        return error_set(error, ORR_DAMAGED, "the stored '%s' is not what its library declares",
                         made.name);
    return ORR_OK;
}

static const char *find_stand_in(Inputs *inputs, const char *name)
{
    struct stat facts;
    if (stat(inputs->stand_in, &facts) != 0 || !S_ISDIR(facts.st_mode))
        return inputs->stand_in;
    return arena_format(&inputs->arena, "%s/%s", inputs->stand_in, basename(name));
}

static orr_status check_stand_in(const char *path, const Input *stored, Error *error)
{
    Input given = {.source.path = path};
    TRY(input_load(&given, (Position){0}, error));
    input_drop_text(&given);
    if (given.hash != stored->hash)
        return error_set(error, ORR_BAD_INPUT,
                         "'%s' is not the '%s' that the experiment used: their hashes differ", path,
                         stored->name);
    return ORR_OK;
}

orr_status inputs_record(Inputs *inputs, Position named_at, const char *path, const char **found,
                         Error *error)
{
    Input wanted;
    TRY(inputs_locate(inputs, named_at, path, &wanted, error));
    const Input *known = inputs_find(inputs, wanted.name, false);
    if (inputs->restored) {
        if (!known)
            return refuse_missing_copy(named_at, wanted.name, error);
        *found = NULL;
        if (!inputs->stand_in)
            return ORR_OK;
        *found = find_stand_in(inputs, known->name);
        return *found ? check_stand_in(*found, known, error) : error_no_memory(error);
    }
    *found = wanted.source.path;
    if (known)
        return ORR_OK;
    TRY(input_load(&wanted, named_at, error));
    input_drop_text(&wanted);
    return inputs_add(inputs, &wanted, error);
}

orr_status inputs_restore(Inputs *inputs, const char *name, const void *bytes, size_t size,
                          uint64_t hash, Error *error)
{
    inputs->restored = true;
    if (bytes && hash_bytes(0, bytes, size) != hash)
        return error_set(error, ORR_DAMAGED, "the stored copy of '%s' does not match its hash",
                         name);
    Input input = {.name = arena_text(&inputs->arena, name, strlen(name)), .hash = hash};
    input.source.path = input.name;
    if (bytes) {
        char *text = calloc(size + 1, 1);
        if (!text)
            return error_no_memory(error);
        input.source.text = memcpy(text, bytes, size);
        input.source.size = size;
    }
    return inputs_add(inputs, &input, error);
}

void inputs_cut(Inputs *inputs, const Source *source, size_t start, size_t end)
{
    Input **file = inputs->files.items;
    while (&(*file)->source != source)
        file++;
    char *text = (char *)source->text;
    memmove(text + start, text + end, source->size - end + 1);
    (*file)->source.size -= end - start;
    (*file)->hash = hash_bytes(0, text, source->size);
}

uint64_t inputs_hash(const Inputs *inputs)
{
    uint64_t hash = 0;
    for (size_t i = 0; i < inputs->files.count; i++) {
        const Input *input = inputs->files.items[i];
        hash = hash_u64(hash_text(hash, input->name), input->hash);
    }
    return hash;
}

void inputs_free(Inputs *inputs)
{
    for (size_t i = 0; i < inputs->files.count; i++)
        input_drop_text(inputs->files.items[i]);
    array_free(&inputs->files);
    arena_free(&inputs->arena);
    *inputs = (Inputs){0};
}
