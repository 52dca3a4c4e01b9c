#include "engine/buffer.h"

#include <math.h>
#include <string.h>

bool lane_select_buffers(Lane *lane, uint32_t count)
{
    size_t first = (size_t)lane->spawn_depth * count;
    while (lane->buffer_stack.count < first + count)
        if (!array_push(&lane->buffer_stack, (ValueArray){0}))
            return false;
    lane->buffers = count > 0 ? &lane->buffer_stack.items[first] : NULL;
    return true;
}

typedef struct Pair {
    Value key, value;
} Pair;

/* An int that is ordered as the float is. Adding 0 makes the two zeros equal. */
static int64_t ordered_bits(double number)
{
    int64_t bits = value_of_float(number + 0.0).i;
    return bits < 0 ? bits ^ INT64_MAX : bits;
}

static void insertion_sort(Pair *pairs, size_t count)
{
    for (size_t i = 1; i < count; i++) {
        Pair pair = pairs[i];
        size_t at = i;
        for (; at > 0 && pairs[at - 1].key.i > pair.key.i; at--)
            pairs[at] = pairs[at - 1];
        pairs[at] = pair;
    }
}

/* `spare` has room for half of the pairs. */
static void merge_sort(Pair *pairs, size_t count, Pair *spare)
{
    enum { SHORT_RUN = 16 };
    if (count <= SHORT_RUN) {
        insertion_sort(pairs, count);
        return;
    }
    size_t half = count / 2;
    merge_sort(pairs, half, spare);
    merge_sort(pairs + half, count - half, spare);
    size_t to = half; /* Those before this are in their places, which may be nearly all. */
    while (to > 0 && pairs[half].key.i < pairs[to - 1].key.i)
        to--;
    memcpy(spare, pairs + to, (half - to) * sizeof *pairs);
    const Pair *left = spare, *end = spare + (half - to);
    for (size_t right = half; left < end; to++)
        pairs[to] = right < count && pairs[right].key.i < left->key.i ? pairs[right++] : *left++;
}

static void keep_values(ValueArray *buffer, const Pair *pairs, size_t count)
{
    for (size_t i = 0; i < count; i++)
        buffer->items[i] = pairs[i].value;
    buffer->count = count;
}

bool buffer_sort_pairs(ValueArray *buffer, bool float_keys)
{
    size_t count = buffer->count / 2;
    if (count == 0)
        return true;
    if (!array_reserve(buffer, 3 * count))
        return false;
    Pair *pairs = (Pair *)buffer->items;
    for (size_t i = 0; float_keys && i < count; i++)
        pairs[i].key.i = ordered_bits(pairs[i].key.f);
    merge_sort(pairs, count, pairs + count);
    keep_values(buffer, pairs, count);
    return true;
}

/* About where a hash belongs among so many. */
static size_t likely_place(Value hash, size_t count)
{
    return (size_t)((__uint128_t)((uint64_t)hash.i ^ (uint64_t)INT64_MIN) * count >> 64);
}

/* A counting sort by likely place leaves the merge sort little to do. */
bool buffer_sort_hashed_pairs(ValueArray *buffer)
{
    enum { LEAST_TO_COUNT = 8 };
    size_t count = buffer->count / 2;
    if (count < LEAST_TO_COUNT)
        return buffer_sort_pairs(buffer, false);
    if (!array_reserve(buffer, 5 * count + 1))
        return false;
    Pair *pairs = (Pair *)buffer->items, *placed = pairs + count;
    Value *starts = memset(placed + count, 0, (count + 1) * sizeof(Value));
    for (size_t i = 0; i < count; i++)
        starts[likely_place(pairs[i].key, count) + 1].i++;
    for (size_t i = 1; i < count; i++)
        starts[i].i += starts[i - 1].i;
    for (size_t i = 0; i < count; i++)
        placed[starts[likely_place(pairs[i].key, count)].i++] = pairs[i];
    merge_sort(placed, count, pairs);
    keep_values(buffer, placed, count);
    return true;
}

/* The first `wanted` steps of Fisher and Yates's shuffle. The last member needs no draw. */
static void shuffle_front(ValueArray *buffer, size_t wanted, Stream *stream)
{
    for (size_t i = 0; i < wanted && i + 1 < buffer->count; i++) {
        size_t other = i + stream_below(stream, buffer->count - i);
        Value member = buffer->items[other];
        buffer->items[other] = buffer->items[i];
        buffer->items[i] = member;
    }
}

void buffer_shuffle(ValueArray *buffer, Stream *stream)
{
    shuffle_front(buffer, buffer->count, stream);
}

/* How many places the frame has, tombstones included. */
static uint64_t count_places(SampleFrame frame)
{
    return frame.droppable ? frame.droppable->id_index.count - frame.droppable->id_index.start
                           : frame.size;
}

/* -1 for a tombstone. */
static int64_t member_at(SampleFrame frame, uint64_t place)
{
    const EntityTable *table = frame.droppable;
    if (!table)
        return (int64_t)place;
    Handle who = table->id_index.items[table->id_index.start + place];
    return table->handles[handle_row(who)] == who ? who : HANDLE_NONE;
}

/* Adds a member to a hash set that holds each as its complement. False if it was there. */
static bool add_if_new(uint64_t *set, size_t size, int64_t member)
{
    uint64_t held = ~(uint64_t)member;
    size_t at = stream_mix(held) % size;
    while (set[at] != 0 && set[at] != held)
        at = at + 1 == size ? 0 : at + 1;
    bool is_new = set[at] == 0;
    set[at] = held;
    return is_new;
}

/* With at most half of the members wanted, fewer than half of the draws repeat one. */
static bool sample_by_rejection(ValueArray *buffer, SampleFrame frame, size_t wanted,
                                Stream *stream, SortScratch *scratch)
{
    size_t size = 2 * wanted + 1;
    if (!array_reserve(buffer, wanted) || !array_reserve(scratch, size))
        return false;
    uint64_t *drawn = memset(scratch->items, 0, size * sizeof *drawn);
    while (buffer->count < wanted) {
        int64_t member = member_at(frame, stream_below(stream, count_places(frame)));
        if (member >= 0 && add_if_new(drawn, size, member))
            buffer->items[buffer->count++].i = member;
    }
    return true;
}

bool buffer_sample(ValueArray *buffer, SampleFrame frame, size_t wanted, Stream *stream,
                   SortScratch *scratch)
{
    assert(wanted <= frame.size);
    buffer->count = 0;
    if (wanted <= frame.size / 2)
        return sample_by_rejection(buffer, frame, wanted, stream, scratch);
    for (uint64_t place = 0; place < count_places(frame); place++) {
        int64_t member = member_at(frame, place);
        if (member >= 0 && !array_push(buffer, (Value){member}))
            return false;
    }
    shuffle_front(buffer, wanted, stream);
    buffer->count = wanted;
    return true;
}

double buffer_sd(const ValueArray *buffer)
{
    if (buffer->count < 2)
        return NAN;
    double sum = 0, squares = 0;
    for (size_t i = 0; i < buffer->count; i++)
        sum += buffer->items[i].f;
    double mean = sum / (double)buffer->count;
    for (size_t i = 0; i < buffer->count; i++)
        squares += (buffer->items[i].f - mean) * (buffer->items[i].f - mean);
    return sqrt(squares / (double)(buffer->count - 1));
}

double buffer_quantile(const ValueArray *sorted, double share)
{
    if (sorted->count == 0 || isnan(sorted->items[sorted->count - 1].f))
        return NAN;
    double rank = share * (double)(sorted->count - 1), part = rank - floor(rank);
    const Value *below = &sorted->items[(size_t)rank];
    if (part == 0 || below[0].f == below[1].f)
        return below->f;
    double gap = below[1].f - below[0].f;
    if (isinf(gap))
        return below[0].f * (1 - part) + below[1].f * part;
    /* Starting from the nearer end keeps the result between the two. */
    return part < 0.5 ? below[0].f + gap * part : below[1].f - gap * (1 - part);
}
