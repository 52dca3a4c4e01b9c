#include "input/scalar.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* No float needs more digits than this to be written exactly. */
enum { MAX_DIGITS = 768, MAX_EXPONENT = 1000000 };

/* digits * 10^exponent, with no zero at either end of the digits. Zero has none. */
typedef struct Numeral {
    bool negative;
    bool spelt_as_float;
    size_t count;
    int64_t exponent;
    char digits[MAX_DIGITS + SCALAR_TEXT_SIZE];
} Numeral;

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static const char *skip_spaces(const char *text)
{
    while (*text == ' ' || *text == '\t' || *text == '\n')
        text++;
    return text;
}

static bool is_word(const char *text, const char *word)
{
    size_t length = strlen(word);
    text = skip_spaces(text);
    return strncasecmp(text, word, length) == 0 && *skip_spaces(text + length) == '\0';
}

const char *scalar_after_sign(const char *text)
{
    static const char MINUS[] = "\u2212"; /* as papers and some locales write it */
    if (*text == *MINUS && strncmp(text, MINUS, sizeof MINUS - 1) == 0)
        return text + sizeof MINUS - 1;
    return text + (*text == '-' || *text == '+');
}

static bool take_sign(const char **at)
{
    const char *sign = *at;
    *at = scalar_after_sign(sign);
    return *at > sign && *sign != '+';
}

/* Returns how many digits it passed. An underscore may stand between two. */
static int64_t take_digits(const char **at, Numeral *numeral)
{
    int64_t taken = 0;
    for (; is_digit(**at) && numeral->count < MAX_DIGITS; taken++) {
        if (numeral->count > 0 || **at != '0')
            numeral->digits[numeral->count++] = **at;
        *at += (*at)[1] == '_' && is_digit((*at)[2]) ? 2 : 1;
    }
    return taken;
}

static bool take_exponent(const char **at, Numeral *numeral)
{
    bool negative = take_sign(at);
    if (!is_digit(**at))
        return false;
    int64_t size = 0;
    for (; is_digit(**at); ++*at)
        size = size < MAX_EXPONENT ? size * 10 + (**at - '0') : size;
    numeral->exponent += negative ? -size : size;
    return true;
}

static bool numeral_scan(const char *text, Numeral *numeral)
{
    const char *at = skip_spaces(text);
    numeral->negative = take_sign(&at);
    numeral->count = 0;
    int64_t whole_digits = take_digits(&at, numeral);
    numeral->spelt_as_float = *at == '.';
    at += *at == '.';
    numeral->exponent = -take_digits(&at, numeral);
    if (whole_digits == 0 && numeral->exponent == 0)
        return false;
    if (*at == 'e' || *at == 'E') {
        at++;
        numeral->spelt_as_float = true;
        if (!take_exponent(&at, numeral))
            return false;
    }
    for (; numeral->count > 0 && numeral->digits[numeral->count - 1] == '0'; numeral->count--)
        numeral->exponent++;
    if (numeral->count == 0)
        numeral->exponent = 0;
    return *skip_spaces(at) == '\0';
}

/* Converts the signed digits, followed by `zeros` zeros, to an int. Returns false if that does not
 * fit. */
static bool numeral_to_int(const Numeral *numeral, int64_t zeros, int64_t *number)
{
    int64_t sum = 0;
    for (size_t i = 0; i < numeral->count + (size_t)zeros; i++) {
        int digit = i < numeral->count ? numeral->digits[i] - '0' : 0;
        if (__builtin_mul_overflow(sum, 10, &sum) ||
            __builtin_add_overflow(sum, numeral->negative ? -digit : digit, &sum))
            return false;
    }
    *number = sum;
    return true;
}

/* Where both the digits and the power of ten are exact floats, one operation rounds correctly. */
static bool decimal_to_float_quickly(int64_t digits, int64_t exponent, double *number)
{
    static const double POWERS[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                    1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                    1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};
    const int64_t exact = INT64_C(1) << 53;
    if (digits > exact || digits < -exact || llabs(exponent) >= (int64_t)LENGTH_OF(POWERS))
        return false;
    *number = exponent < 0 ? (double)digits / POWERS[-exponent] : (double)digits * POWERS[exponent];
    return true;
}

/* strtod is given no decimal point, so the locale cannot affect the result. */
static double numeral_to_float(Numeral *numeral)
{
    int64_t digits;
    double number;
    if (numeral_to_int(numeral, 0, &digits) &&
        decimal_to_float_quickly(digits, numeral->exponent, &number))
        return number;
    (void)snprintf(numeral->digits + numeral->count, SCALAR_TEXT_SIZE, "e%" PRId64,
                   numeral->exponent);
    number = strtod(numeral->digits, NULL);
    return numeral->negative ? -number : number;
}

static bool parse_unbounded(const char *text, Value *value)
{
    const char *at = skip_spaces(text);
    bool negative = take_sign(&at);
    if (is_word(at, ".inf") || is_word(at, "inf") || is_word(at, "infinity"))
        value->f = negative ? -INFINITY : INFINITY;
    else if (is_word(text, ".nan"))
        *value = value_of_float(NAN);
    else
        return false;
    return true;
}

static const char *not_a_number(const char *text)
{
    if (*skip_spaces(text) == '\0')
        return "is empty";
    if (strchr(text, ','))
        return "is not a number: use a decimal point, and no thousands separator but '_'";
    return "is not a number";
}

static const char *parse_int(const char *text, Value *value)
{
    Numeral numeral;
    if (!numeral_scan(text, &numeral))
        return not_a_number(text);
    if (numeral.exponent < 0)
        return "is not a whole number";
    return numeral_to_int(&numeral, numeral.exponent, &value->i) ? NULL : "is too large for an int";
}

static const char *parse_float(const char *text, Value *value)
{
    Numeral numeral;
    if (!numeral_scan(text, &numeral))
        return parse_unbounded(text, value) ? NULL : not_a_number(text);
    value->f = numeral_to_float(&numeral);
    return isinf(value->f) ? "is too large for a float" : NULL;
}

static const char *parse_bool(const char *text, Value *value)
{
    static const char *const WORDS[] = {"false", "true", "no", "yes", "off", "on"};
    for (size_t i = 0; i < LENGTH_OF(WORDS); i++) {
        value->i = (int64_t)(i % 2);
        if (is_word(text, WORDS[i]))
            return NULL;
    }
    bool is_bit = !parse_int(text, value) && (value->i == 0 || value->i == 1);
    return is_bit ? NULL : "is neither true nor false";
}

bool scalar_kind_of(const char *text, ScalarKind *kind)
{
    Numeral numeral;
    Value unused;
    if (numeral_scan(text, &numeral))
        *kind = numeral.spelt_as_float ? SCALAR_FLOAT : SCALAR_INT;
    else if (parse_unbounded(text, &unused))
        *kind = SCALAR_FLOAT;
    else if (is_word(text, "true") || is_word(text, "false"))
        *kind = SCALAR_BOOL;
    else
        return false;
    return true;
}

const char *scalar_parse(const char *text, ScalarKind kind, Value *value)
{
    if (kind == SCALAR_INT)
        return parse_int(text, value);
    return kind == SCALAR_FLOAT ? parse_float(text, value) : parse_bool(text, value);
}

orr_status scalar_read(const char *text, Position at, const char *what, ScalarKind kind,
                       Value *value, Error *error)
{
    static const char *const KINDS[] = {
        [SCALAR_INT] = "an int", [SCALAR_FLOAT] = "a float", [SCALAR_BOOL] = "a bool"};
    const char *fault = scalar_parse(text, kind, value);
    if (fault)
        return error_at(error, at, "%s takes %s, and '%.80s' %s", what, KINDS[kind], text, fault);
    return ORR_OK;
}

static void format_float(double number, char text[SCALAR_TEXT_SIZE])
{
    Value read = {0};
    for (int digits = 15; digits <= 17; digits++) {
        (void)snprintf(text, SCALAR_TEXT_SIZE, "%.*g", digits, number);
        char *comma = strchr(text, ','); /* from the locale of a program that embeds us */
        if (comma)
            *comma = '.';
        if (!parse_float(text, &read) && read.f == number)
            return;
    }
}

const char *scalar_format(ScalarKind kind, Value value, char text[SCALAR_TEXT_SIZE])
{
    if (kind == SCALAR_INT)
        (void)snprintf(text, SCALAR_TEXT_SIZE, "%" PRId64, value.i);
    else if (kind == SCALAR_BOOL)
        (void)snprintf(text, SCALAR_TEXT_SIZE, "%s", value.i ? "true" : "false");
    else if (isnan(value.f))
        (void)snprintf(text, SCALAR_TEXT_SIZE, ".nan");
    else
        format_float(value.f, text);
    return text;
}

bool decimal_parse(const char *text, Decimal *decimal)
{
    Numeral numeral;
    if (!numeral_scan(text, &numeral) || !numeral_to_int(&numeral, 0, &decimal->digits) ||
        llabs(numeral.exponent) > MAX_EXPONENT)
        return false;
    decimal->exponent = (int)numeral.exponent;
    return isfinite(decimal_to_float(*decimal));
}

double decimal_to_float(Decimal decimal)
{
    double number;
    if (decimal_to_float_quickly(decimal.digits, decimal.exponent, &number))
        return number;
    char text[2 * SCALAR_TEXT_SIZE];
    (void)snprintf(text, sizeof text, "%" PRId64 "e%d", decimal.digits, decimal.exponent);
    return strtod(text, NULL);
}
