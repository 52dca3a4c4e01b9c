/* Errors as text for a person. A function that fails returns a status and fills an Error. */
#ifndef ORRERY_BASE_ERROR_H
#define ORRERY_BASE_ERROR_H

#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include "base/compiler.h"
#include "orrery/status.h"

/* A file that was read whole. `text` has a NUL after its `size` bytes. */
typedef struct Source {
    const char *path; /* as shown in messages */
    const char *text;
    size_t size;
} Source;

/* Lines and columns count from 1, and a column counts characters, not bytes. */
typedef struct Position {
    const Source *source;
    uint32_t line, column;
} Position;

typedef orr_error Error;

/* Returns from the caller if `call` fails. Only for functions that hold nothing to release. */
#define TRY(call)                                                                                  \
    do {                                                                                           \
        orr_status try_status = (call);                                                            \
        if (UNLIKELY(try_status != ORR_OK))                                                        \
            return try_status;                                                                     \
    } while (0)

void error_format(Error *error, const char *format, ...) PRINTF_LIKE(2, 3);
void error_format_at(Error *error, Position at, const char *format, ...) PRINTF_LIKE(3, 4);
void error_format_errno(Error *error, const char *format, ...) PRINTF_LIKE(2, 3);

/* Each fills the error and yields a status, for `return error_set(...)`. They are macros so that
 * compilers and analysers see that the status is not ORR_OK. */
#define error_set(error, status, ...) (error_format(error, __VA_ARGS__), (status))
#define error_no_memory(error) error_set(error, ORR_NO_MEMORY, "out of memory")
/* "file:line:column: error: ...", then the line and a caret. */
#define error_at(error, at, ...) (error_format_at(error, at, __VA_ARGS__), ORR_BAD_INPUT)
/* The message, then what errno says. */
#define error_system(error, ...) (error_format_errno(error, __VA_ARGS__), ORR_SYSTEM)

/* As error_at, with "warning" or another word in place of "error". */
void error_describe(Error *error, Position at, const char *severity, const char *format,
                    va_list arguments) PRINTF_LIKE(4, 0);

#endif
