/* The parser, and its syntax tree: expressions and one-line actions as they are written, before any
 * name is looked up. */
#ifndef ORRERY_SYNTAX_PARSER_H
#define ORRERY_SYNTAX_PARSER_H

#include "syntax/lexer.h"

/* Every later pass recurses over the tree, so its height is bounded: a + b + c is three deep. */
enum { EXPRESSION_MAX_DEPTH = 500, EXPRESSION_MAX_BYTES = 20000 };

typedef enum SyntaxKind {
    SYNTAX_LITERAL, /* `value`, of `scalar` */
    SYNTAX_NONE,
    SYNTAX_TEXT, /* `name` is what stands between the quotes */
    SYNTAX_NAME,
    SYNTAX_MEMBER,   /* child.name */
    SYNTAX_INDEX,    /* child[child, ...] */
    SYNTAX_CALL,     /* name(child, ...) */
    SYNTAX_LIST,     /* [child, ...] */
    SYNTAX_NAMED,    /* name=child, as an argument of `link` */
    SYNTAX_UNARY,    /* op child */
    SYNTAX_BINARY,   /* child op child */
    SYNTAX_COMPARE,  /* two children or more, each but the first with its `relation` */
    SYNTAX_IF,       /* child if child else child */
    SYNTAX_GENERATOR /* child for name in child, and perhaps: if child */
} SyntaxKind;

typedef struct Syntax {
    SyntaxKind kind;
    Position at; /* of its name or operator, if it has one */
    const char *name;
    TokenKind op;
    TokenKind relation; /* to the operand before it; TOKEN_NOT stands for `not in` */
    ScalarKind scalar;
    Value value;
    struct Syntax *first, *last, *next; /* its children, and its next sibling */
    uint32_t child_count, height;
} Syntax;

/* A one-line action: `let target = value`, `target op value`, or a bare `value`. */
typedef struct Statement {
    bool declares;
    bool returns;         /* `return value` */
    const Syntax *target; /* or NULL */
    TokenKind op;
    const Syntax *value;
} Statement;

/* Each parses the whole of the scalar `node`, into `arena`. */
orr_status parse_expression(const YamlNode *node, Arena *arena, const Syntax **expression,
                            Error *error);
orr_status parse_statement(const YamlNode *node, Arena *arena, Statement *statement, Error *error);
/* Parses the header of a loop, `target in value`. */
orr_status parse_loop(const YamlNode *node, Arena *arena, Statement *loop, Error *error);

#endif
