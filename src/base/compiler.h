/* Hints that gcc and clang share. */
#ifndef ORRERY_BASE_COMPILER_H
#define ORRERY_BASE_COMPILER_H

/* For the engine's hot path, which a native model specialises by constant arguments. With no
 * optimiser to simplify the copies, inlining would only slow the compiler and confuse a debugger.
 */
#ifdef __OPTIMIZE__
#define ALWAYS_INLINE static inline __attribute__((always_inline))
#else
#define ALWAYS_INLINE static inline
#endif
#define COLD __attribute__((cold))
#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define ASSUME(condition) ((condition) ? (void)0 : __builtin_unreachable())
/* Keeps the compiler from knowing where an int variable's value came from. It costs nothing. */
#define OPAQUE(variable) __asm__("" : "+r"(variable))
#define PRINTF_LIKE(format_at, first_at) __attribute__((format(printf, format_at, first_at)))

#define LENGTH_OF(array) (sizeof(array) / sizeof *(array))

enum { CACHE_LINE = 64 };

#endif
