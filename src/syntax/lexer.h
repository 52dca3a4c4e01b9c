/* The lexer, which splits the text of an expression or an action into tokens. */
#ifndef ORRERY_SYNTAX_LEXER_H
#define ORRERY_SYNTAX_LEXER_H

#include "input/document.h"

typedef enum TokenKind {
    TOKEN_END,
    TOKEN_NAME,
    TOKEN_NUMBER,

    TOKEN_TRUE, /* the keywords */
    TOKEN_FALSE,
    TOKEN_NONE,
    TOKEN_AND,
    TOKEN_OR,
    TOKEN_NOT,
    TOKEN_IF,
    TOKEN_ELSE,
    TOKEN_FOR,
    TOKEN_IN,

    TOKEN_POWER, /* the operators */
    TOKEN_FLOOR_DIVIDE,
    TOKEN_EQUAL,
    TOKEN_NOT_EQUAL,
    TOKEN_LESS_EQUAL,
    TOKEN_GREATER_EQUAL,
    TOKEN_PLUS_ASSIGN,
    TOKEN_MINUS_ASSIGN,
    TOKEN_TIMES_ASSIGN,
    TOKEN_DIVIDE_ASSIGN,
    TOKEN_ASSIGN,
    TOKEN_LESS,
    TOKEN_GREATER,
    TOKEN_PLUS,
    TOKEN_MINUS,
    TOKEN_TIMES,
    TOKEN_DIVIDE,
    TOKEN_MODULO,
    TOKEN_OPEN,
    TOKEN_CLOSE,
    TOKEN_OPEN_BRACKET,
    TOKEN_CLOSE_BRACKET,
    TOKEN_COMMA,
    TOKEN_DOT,
    TOKEN_TEXT, /* in single or double quotes, with no escapes */
    TOKEN_KIND_COUNT
} TokenKind;

typedef struct Token {
    TokenKind kind;
    const char *text;
    int length;
    Position at;
} Token;

/* Advances `token`, which is zeroed at first, to the next one. `rest` is the scalar from the
 * token's start on. */
orr_status token_next(Token *token, YamlNode *rest, Error *error);

/* Returns the text of a keyword or an operator. */
const char *token_spelling(TokenKind kind);

/* Returns TOKEN_NAME or a keyword's kind if `text` is exactly one word, and otherwise TOKEN_END. */
TokenKind token_kind_of_word(const char *text);

bool token_is_word_or_number(const Token *token);

#endif
