/* The generator's output, the independence of streams, and the pins behind STREAM_VERSION. */
#include <inttypes.h>
#include <math.h>

#include "base/hash.h"
#include "numeric/draw.h"
#include "numeric/maths.h"
#include "support/suite.h"

START_TEST(matches_the_reference_generator)
{
    Stream stream = {1, 2};
    ck_assert_uint_eq(stream_next(&stream), 393217);
    ck_assert_uint_eq(stream_next(&stream), 669327710093319);
    ck_assert_uint_eq(stream_next(&stream), 1732421326133921491);
    ck_assert_uint_eq(stream_next(&stream), 11394790081659126983U);
}

static uint64_t first_output(uint64_t seed, uint64_t index)
{
    Stream stream = stream_for(stream_key(seed, "entity", "Person"), index);
    return stream_next(&stream);
}

/* Seed XOR id, or seed + id, would make some of these pairs equal. */
START_TEST(neighbouring_streams_differ_in_each_bit_half_the_time)
{
    enum { PAIRS = 20000 };
    const int steps[][2] = {{0, 1}, {1, 0}, {1, 1}, {1, -1}};
    int differing[64] = {0};
    for (uint64_t i = 0; i < PAIRS; i++) {
        uint64_t seed = i / 200 * 2, index = i % 200 * 2 + 1;
        uint64_t change =
            first_output(seed, index) ^ first_output(seed + steps[_i][0], index + steps[_i][1]);
        for (int bit = 0; bit < 64; bit++)
            differing[bit] += (int)(change >> bit & 1);
    }
    for (int bit = 0; bit < 64; bit++)
        ck_assert_double_eq_tol(differing[bit], PAIRS / 2.0, 4.5 * sqrt(PAIRS / 4.0));
}

START_TEST(a_key_depends_on_each_part)
{
    uint64_t key = stream_key(1, "ab", "c");
    ck_assert_uint_ne(key, stream_key(2, "ab", "c"));
    ck_assert_uint_ne(key, stream_key(1, "a", "bc"));
    ck_assert_uint_ne(key, stream_key(1, "c", "ab"));
    ck_assert_uint_ne(key, stream_key(1, "ab", "d"));
}

/* Without the rejection step, multiples of 3 would come up half the time. */
START_TEST(below_is_unbiased_for_a_huge_bound)
{
    enum { DRAWS = 30000 };
    Stream stream = stream_for(1, 0);
    int multiples = 0;
    for (int i = 0; i < DRAWS; i++)
        multiples += stream_below(&stream, UINT64_C(3) << 62) % 3 == 0;
    ck_assert_double_eq_tol((double)multiples / DRAWS, 1.0 / 3, 0.012);
}

START_TEST(a_fraction_stays_below_one)
{
    ck_assert_double_eq(stream_fraction(0), 0);
    ck_assert_double_eq(stream_fraction(UINT64_MAX), 1 - 0x1p-53);
}

/* `size` runs from 0.1 to 50, so that every branch of each sampler is taken. */
static double pinned_value(int which, Stream *stream, double size)
{
    switch (which) {
    case 0: return stream_unit(stream);
    case 1: return (double)draw_uniform_int(stream, -7, (int64_t)size);
    case 2: return draw_exponential(stream);
    case 3: return draw_normal(stream);
    case 4: return (double)draw_geometric(stream, geometric_scale(1 + size));
    case 5: return draw_gamma(stream, size / 10, 2);
    case 6: return draw_weibull(stream, size, 2);
    case 7: return draw_triangular(stream, 0, size, 50);
    case 8: return (double)draw_poisson(stream, size);
    case 9: return (double)draw_binomial(stream, 100, size / 50);
    case 10: return maths_exp(stream_unit(stream) - size);
    case 11: return maths_log(stream_unit(stream) * size);
    case 12: return maths_sin(stream_unit(stream) * size) + maths_cos(size);
    case 13: return maths_atan2(stream_unit(stream), size);
    default: return maths_pow(stream_unit(stream), size);
    }
}

static const uint64_t PINS[] = {
    0xdfa6d97f8a7ecfd4U, 0x3f5a3d9ca85a10daU, 0xaef5a5187225fd2fU, 0xfd8cce392d400829U,
    0xd8b2cb19806f3754U, 0x106a024c389190a9U, 0xadbd66d0a26a6c6cU, 0xd1ae56297992b33dU,
    0x128415d82f8bc2d8U, 0xce47fd451fc69676U, 0x4010b840919f5fe1U, 0x4d1b795036255badU,
    0x02e4f6eb49afd1c3U, 0x60b98d6e464c49a7U, 0x3191c85b5b353dd0U,
};

START_TEST(output_is_pinned)
{
    Stream stream = stream_for(stream_key(1, "pin", "sampler"), (uint64_t)_i);
    uint64_t hash = STREAM_VERSION;
    for (int i = 0; i < 50000; i++) {
        double value = pinned_value(_i, &stream, (i % 500 + 1) / 10.0);
        hash = hash_bytes(hash, &value, sizeof value);
    }
    ck_assert_msg(hash == PINS[_i], "now 0x%016" PRIx64 ": raise STREAM_VERSION, and pin anew",
                  hash);
}

void add_tests(TCase *tests)
{
    tcase_add_test(tests, matches_the_reference_generator);
    tcase_add_loop_test(tests, neighbouring_streams_differ_in_each_bit_half_the_time, 0, 4);
    tcase_add_test(tests, a_key_depends_on_each_part);
    tcase_add_test(tests, below_is_unbiased_for_a_huge_bound);
    tcase_add_test(tests, a_fraction_stays_below_one);
    tcase_add_loop_test(tests, output_is_pinned, 0, LENGTH_OF(PINS));
}
