/* For LD_PRELOAD: fails allocation number FAIL_ALLOCATION among those that the program's own code
 * makes, and says so on standard error. Code from offset SPARE_FROM to SPARE_TO is spared. */
#include <errno.h>
#include <link.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <unistd.h>

void *__libc_malloc(size_t size);
void *__libc_calloc(size_t nmemb, size_t size);
void *__libc_realloc(void *ptr, size_t size);
void *__libc_memalign(size_t alignment, size_t size);

static uintptr_t program, program_size, spare_from, spare_to, doomed;
static atomic_uintptr_t made;

static uintptr_t setting(const char *name)
{
    const char *text = getenv(name);
    return text ? strtoul(text, NULL, 10) : 0;
}

/* The program is the first object. */
static int find_program(struct dl_phdr_info *object, size_t size, void *context)
{
    (void)size;
    (void)context;
    program = object->dlpi_addr;
    for (int i = 0; i < object->dlpi_phnum; i++)
        if (object->dlpi_phdr[i].p_type == PT_LOAD)
            program_size = object->dlpi_phdr[i].p_vaddr + object->dlpi_phdr[i].p_memsz;
    return 1;
}

__attribute__((constructor)) static void start(void)
{
    spare_from = setting("SPARE_FROM");
    spare_to = setting("SPARE_TO");
    doomed = setting("FAIL_ALLOCATION");
    dl_iterate_phdr(find_program, NULL);
}

/* What a coverage build adds to the program allocates at exit, and does not check. */
static void spare_the_rest(void)
{
    doomed = UINTPTR_MAX;
}

static bool fails(const void *caller)
{
    uintptr_t offset = (uintptr_t)caller - program;
    if (offset >= program_size || (offset >= spare_from && offset < spare_to))
        return false;
    uintptr_t number = made++;
    if (number == 0)
        atexit(spare_the_rest); /* only now, so that it runs before the program's destructors */
    if (number != doomed)
        return false;
    static const char NOTE[] = "failing an allocation\n";
    bool told = write(STDERR_FILENO, NOTE, sizeof NOTE - 1) > 0;
    errno = ENOMEM;
    return told;
}

void *malloc(size_t size)
{
    return fails(__builtin_return_address(0)) ? NULL : __libc_malloc(size);
}

void *calloc(size_t nmemb, size_t size)
{
    return fails(__builtin_return_address(0)) ? NULL : __libc_calloc(nmemb, size);
}

void *realloc(void *ptr, size_t size)
{
    return fails(__builtin_return_address(0)) ? NULL : __libc_realloc(ptr, size);
}

void *aligned_alloc(size_t alignment, size_t size)
{
    return fails(__builtin_return_address(0)) ? NULL : __libc_memalign(alignment, size);
}

int posix_memalign(void **memptr, size_t alignment, size_t size)
{
    *memptr = fails(__builtin_return_address(0)) ? NULL : __libc_memalign(alignment, size);
    return *memptr ? 0 : ENOMEM;
}
