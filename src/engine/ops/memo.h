/* Costly functions of arguments that take few values, such as exp() of a whole number of spins. */
#ifndef ORRERY_ENGINE_OPS_MEMO_H
#define ORRERY_ENGINE_OPS_MEMO_H

#include "engine/ops/draw.h"
#include "engine/ops/number.h"

#define AS_MEMO_CASE(name)                                                                         \
    case OP_##name: op_##name(f, &memo->result, &first, &second, NULL, k, 0); break;

ALWAYS_INLINE uint64_t memo_place(uint64_t key)
{
    return key * 0x9e3779b97f4a7c15U >> (64 - MEMO_BITS);
}

/* `scaling` is MULTIPLY_FLOAT or DIVIDE_FLOAT if that makes one argument of b and c, and else END.
 * Looking up the int itself spares the wait for a conversion and a division. */
ALWAYS_INLINE Flow recall(Frame *f, Value *a, Value *b, Value *c, uint32_t k, Opcode scaling,
                          uint64_t place)
{
    uint32_t op = k + OPCODE_COUNT * (scaling == OP_END ? 0 : scaling);
    Memo *memo = &f->lane->memos[place % (1 << MEMO_BITS)];
    if (UNLIKELY(memo->op != op || memo->b.i != b->i || memo->c.i != c->i)) {
        *memo = (Memo){.b = *b, .c = *c, .op = op};
        Value first = *b, second = *c;
        if (scaling != OP_END)
            first.f = scaling == OP_DIVIDE_FLOAT ? (double)b->i / c->f : (double)b->i * c->f;
        switch (k) {
            COSTLY_OPERATIONS(AS_MEMO_CASE)
        default: __builtin_unreachable();
        }
    }
    return result_int(a, memo->result.i);
}

OPERATION(MEMOIZED)
{
    uint64_t key = (uint64_t)b->i + (stream_rotate((uint64_t)c->i, 32) + k);
    return recall(f, a, b, c, k, OP_END, memo_place(key));
}

/* In these two the ints take places in a row, so the look-up waits for no hash of them. */
OPERATION(MEMOIZED_PRODUCT)
{
    return recall(f, a, b, c, k, OP_MULTIPLY_FLOAT,
                  (uint64_t)b->i + memo_place((uint64_t)c->i + k));
}

OPERATION(MEMOIZED_RATIO)
{
    return recall(f, a, b, c, k, OP_DIVIDE_FLOAT, (uint64_t)b->i + memo_place((uint64_t)c->i + k));
}

#endif
