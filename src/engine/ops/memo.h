/* Costly functions of arguments that take few values, such as exp() of a whole number of spins. */
#ifndef ORRERY_ENGINE_OPS_MEMO_H
#define ORRERY_ENGINE_OPS_MEMO_H

#include "engine/ops/draw.h"
#include "engine/ops/number.h"

#define AS_MEMO_CASE(name)                                                                         \
    case OP_##name: op_##name(f, &memo->result, b, c, d, k, site); break;

OPERATION(MEMOIZED)
{
    uint64_t key = (uint64_t)b->i + stream_rotate((uint64_t)c->i, 32) + k;
    Memo *memo = &f->lane->memos[key * 0x9e3779b97f4a7c15U >> (64 - MEMO_BITS)];
    if (UNLIKELY(memo->op != k || memo->b.i != b->i || memo->c.i != c->i)) {
        *memo = (Memo){.b = *b, .c = *c, .op = k};
        switch (k) {
            COSTLY_OPERATIONS(AS_MEMO_CASE)
        default: __builtin_unreachable();
        }
    }
    return result_int(a, memo->result.i);
}

#endif
