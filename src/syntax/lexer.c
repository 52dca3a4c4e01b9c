/* Tokens are spelt as in Python. An operator of another language gets an error that says what to
 * write instead. */
#include "syntax/lexer.h"

#include <string.h>
#include <strings.h>

#include "base/text.h"
#include "base/utf8.h"

static const char *const SPELLINGS[TOKEN_KIND_COUNT] = {
    [TOKEN_TRUE] = "true",       [TOKEN_FALSE] = "false",
    [TOKEN_NONE] = "none",       [TOKEN_AND] = "and",
    [TOKEN_OR] = "or",           [TOKEN_NOT] = "not",
    [TOKEN_IF] = "if",           [TOKEN_ELSE] = "else",
    [TOKEN_FOR] = "for",         [TOKEN_IN] = "in",
    [TOKEN_POWER] = "**",        [TOKEN_FLOOR_DIVIDE] = "//",
    [TOKEN_EQUAL] = "==",        [TOKEN_NOT_EQUAL] = "!=",
    [TOKEN_LESS_EQUAL] = "<=",   [TOKEN_GREATER_EQUAL] = ">=",
    [TOKEN_PLUS_ASSIGN] = "+=",  [TOKEN_MINUS_ASSIGN] = "-=",
    [TOKEN_TIMES_ASSIGN] = "*=", [TOKEN_DIVIDE_ASSIGN] = "/=",
    [TOKEN_ASSIGN] = "=",        [TOKEN_LESS] = "<",
    [TOKEN_GREATER] = ">",       [TOKEN_PLUS] = "+",
    [TOKEN_MINUS] = "-",         [TOKEN_TIMES] = "*",
    [TOKEN_DIVIDE] = "/",        [TOKEN_MODULO] = "%",
    [TOKEN_OPEN] = "(",          [TOKEN_CLOSE] = ")",
    [TOKEN_OPEN_BRACKET] = "[",  [TOKEN_CLOSE_BRACKET] = "]",
    [TOKEN_COMMA] = ",",         [TOKEN_DOT] = ".",
};

static const struct {
    const char *op, *advice;
} FOREIGN_OPERATORS[] = {
    {"&", "write 'and'"},
    {"|", "write 'or'"},
    {"!", "write 'not'"},
    {"^", "write ** for a power"},
    {"?", "write 'A if C else B'"},
    {";", "give each action a list item of its own"},
    {"#", "put a comment outside the expression"},
    {"\u2212", "write the minus sign as -"},
    {"\u2013", "write the minus sign as -"},
    {"\u00D7", "write *"},
    {"\u2264", "write <="},
    {"\u2265", "write >="},
    {"\u2260", "write !="},
};

const char *token_spelling(TokenKind kind)
{
    return SPELLINGS[kind];
}

/* libyaml has seen to it that the text is UTF-8. */
static int character_length(const char *text)
{
    return (int)utf8_width(text);
}

static bool is_digit(char byte)
{
    return byte >= '0' && byte <= '9';
}

/* Outside ASCII, every character counts as a letter except spaces, punctuation and mathematical
 * signs. Those come in with pasted text, and would otherwise hide inside a name. */
static bool is_letter(const char *text)
{
    unsigned char lead = (unsigned char)text[0];
    if (lead < 0x80)
        return lead == '_' || ((lead | 0x20) >= 'a' && (lead | 0x20) <= 'z');
    unsigned char second = (unsigned char)text[1];
    switch (lead) {
    case 0xC2: return second == 0xAA || second == 0xB5 || second == 0xBA;
    case 0xC3: return second != 0x97 && second != 0xB7;
    case 0xE2: return (second >= 0x82 && second <= 0x85) || second >= 0xB0;
    default: return !starts_with(text, "\u3000") && !starts_with(text, "\uFEFF");
    }
}

static const char *skip_spaces(const char *text)
{
    return text + strspn(text, " \t\r\n");
}

static int word_length(const char *text)
{
    int length = 0;
    while (is_letter(text + length) || is_digit(text[length]))
        length += character_length(text + length);
    return length;
}

/* A number includes any letters that follow, so that 2x is refused as one bad number. */
static int number_length(const char *text)
{
    int length = word_length(text);
    if (text[length] == '.')
        length += 1 + word_length(text + length + 1);
    if ((text[length - 1] | 0x20) == 'e' && (text[length] == '+' || text[length] == '-'))
        length += 1 + word_length(text + length + 1);
    return length;
}

static TokenKind classify_word(const char *text, size_t length)
{
    for (TokenKind kind = 0; kind <= TOKEN_DOT; kind++) {
        const char *word = SPELLINGS[kind];
        bool any_case = kind == TOKEN_TRUE || kind == TOKEN_FALSE || kind == TOKEN_NONE;
        if (word && strlen(word) == length &&
            (any_case ? strncasecmp : strncmp)(text, word, length) == 0)
            return kind;
    }
    return TOKEN_NAME;
}

bool token_is_word_or_number(const Token *token)
{
    return token->kind == TOKEN_NUMBER || is_letter(token->text);
}

TokenKind token_kind_of_word(const char *text)
{
    bool whole = is_letter(text) && text[word_length(text)] == '\0';
    return whole ? classify_word(text, strlen(text)) : TOKEN_END;
}

/* The longest operator that matches is taken, so that ** is not read as two of *. */
static orr_status scan_operator(Token *token, Error *error)
{
    for (TokenKind kind = 0; kind <= TOKEN_DOT; kind++) {
        const char *spelling = SPELLINGS[kind];
        if (spelling && spelling[0] == token->text[0] && starts_with(token->text, spelling) &&
            (int)strlen(spelling) > token->length) {
            token->kind = kind;
            token->length = (int)strlen(spelling);
        }
    }
    if (token->length > 0)
        return ORR_OK;
    const char *advice = "remove it";
    for (size_t i = 0; i < LENGTH_OF(FOREIGN_OPERATORS); i++)
        if (starts_with(token->text, FOREIGN_OPERATORS[i].op))
            advice = FOREIGN_OPERATORS[i].advice;
    return error_at(error, token->at, "the character %.*s has no meaning in an expression; %s",
                    character_length(token->text), token->text, advice);
}

/* YAML's .inf and .nan count as numbers wherever the dot cannot be a member access. */
static bool starts_number(const char *text, TokenKind previous)
{
    if (text[0] != '.')
        return is_digit(text[0]);
    bool owned =
        previous == TOKEN_NAME || previous == TOKEN_CLOSE || previous == TOKEN_CLOSE_BRACKET;
    return is_digit(text[1]) || (!owned && is_letter(text + 1));
}

static orr_status scan_text(Token *token, Error *error)
{
    const char *close = strchr(token->text + 1, token->text[0]);
    if (!close)
        return error_at(error, token->at, "this text has no closing %c", token->text[0]);
    token->kind = TOKEN_TEXT;
    token->length = (int)(close - token->text) + 1;
    return ORR_OK;
}

orr_status token_next(Token *token, YamlNode *rest, Error *error)
{
    TokenKind previous = token->kind;
    const char *text = skip_spaces(rest->text + token->length);
    *rest = node_rest(rest, (size_t)(text - rest->text));
    *token = (Token){.text = text, .at = rest->at};
    if (starts_number(text, previous)) {
        token->kind = TOKEN_NUMBER;
        token->length = number_length(text);
    } else if (is_letter(text)) {
        token->length = word_length(text);
        token->kind = classify_word(text, (size_t)token->length);
    } else if (*text == '"' || *text == '\'') {
        return scan_text(token, error);
    } else if (*text) {
        return scan_operator(token, error);
    }
    return ORR_OK;
}
