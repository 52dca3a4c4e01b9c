/* Precedence climbing over Python's grammar of expressions. */
#include "syntax/parser.h"

#include <ctype.h>
#include <string.h>

#include "base/text.h"

#define LEAST_INT_DIGITS "9223372036854775808"

/* From the loosest binding to the tightest. */
typedef enum Precedence {
    PRECEDENCE_NONE,
    PRECEDENCE_OR,
    PRECEDENCE_AND,
    PRECEDENCE_NOT,
    PRECEDENCE_COMPARE,
    PRECEDENCE_SUM,
    PRECEDENCE_PRODUCT,
    PRECEDENCE_UNARY,
    PRECEDENCE_POWER
} Precedence;

static const Precedence INFIX_PRECEDENCE[TOKEN_KIND_COUNT] = {
    [TOKEN_OR] = PRECEDENCE_OR,           [TOKEN_AND] = PRECEDENCE_AND,
    [TOKEN_EQUAL] = PRECEDENCE_COMPARE,   [TOKEN_NOT_EQUAL] = PRECEDENCE_COMPARE,
    [TOKEN_LESS] = PRECEDENCE_COMPARE,    [TOKEN_LESS_EQUAL] = PRECEDENCE_COMPARE,
    [TOKEN_GREATER] = PRECEDENCE_COMPARE, [TOKEN_GREATER_EQUAL] = PRECEDENCE_COMPARE,
    [TOKEN_PLUS] = PRECEDENCE_SUM,        [TOKEN_MINUS] = PRECEDENCE_SUM,
    [TOKEN_TIMES] = PRECEDENCE_PRODUCT,   [TOKEN_DIVIDE] = PRECEDENCE_PRODUCT,
    [TOKEN_MODULO] = PRECEDENCE_PRODUCT,  [TOKEN_FLOOR_DIVIDE] = PRECEDENCE_PRODUCT,
    [TOKEN_POWER] = PRECEDENCE_POWER,     [TOKEN_IN] = PRECEDENCE_COMPARE,
    [TOKEN_NOT] = PRECEDENCE_COMPARE, /* of `not in` */
};

typedef struct Parser {
    YamlNode rest;
    Token token; /* the next one to be used */
    uint32_t depth;
    Arena *arena;
    Error *error;
} Parser;

static orr_status parse_conditional(Parser *parser, Syntax **result);
static orr_status parse_operators(Parser *parser, Precedence least, Syntax **result);

static orr_status advance(Parser *parser)
{
    return token_next(&parser->token, &parser->rest, parser->error);
}

static const char *advice_for(const Token *token)
{
    switch (token->kind) {
    case TOKEN_NAME: return strncmp(token->text, "is ", 3) == 0 ? "; write == or !=" : "";
    case TOKEN_COMMA:
        return isdigit((unsigned char)token->text[1])
                   ? "; a decimal takes a point, as in 0.5"
                   : "; there are no tuples: write a list in brackets, as in 'x in [A, B]'";
    case TOKEN_ASSIGN: return "; write == to compare, and assign with = += -= *= or /=";
    case TOKEN_FOR: return "; a generator stands in a call or in brackets, as in [E for v in C]";
    case TOKEN_NOT: return "; put 'not ...' in parentheses, or write !=";
    default: return "";
    }
}

static void describe_unexpected(const Parser *parser, const char *wanted)
{
    const Token *token = &parser->token;
    if (token->kind == TOKEN_END)
        error_format_at(parser->error, token->at, "expected %s, but the expression ends", wanted);
    else
        error_format_at(parser->error, token->at, "expected %s, but found '%.*s'%s", wanted,
                        token->length, token->text, advice_for(token));
}

/* A macro for the same reason as error_at. */
#define unexpected(parser, wanted) (describe_unexpected(parser, wanted), ORR_BAD_INPUT)

static orr_status expect(Parser *parser, TokenKind kind, const char *wanted)
{
    return parser->token.kind == kind ? advance(parser) : unexpected(parser, wanted);
}

static orr_status too_deep(const Parser *parser, Position at)
{
    return error_at(parser->error, at,
                    "this expression is nested or chained past the depth limit of %d; "
                    "split it with 'let'",
                    EXPRESSION_MAX_DEPTH);
}

/* Makes a node of the next token, and moves past that. */
static orr_status take(Parser *parser, SyntaxKind kind, Syntax **result)
{
    const Token *token = &parser->token;
    Syntax *syntax = ARENA_NEW(parser->arena, Syntax, 1);
    int quote = kind == SYNTAX_TEXT;
    const char *name =
        arena_text(parser->arena, token->text + quote, (size_t)(token->length - 2 * quote));
    if (!syntax || !name)
        return error_no_memory(parser->error);
    *syntax = (Syntax){kind, token->at, name, token->kind, .height = 1};
    *result = syntax;
    return advance(parser);
}

static orr_status take_name(Parser *parser, SyntaxKind kind, Syntax **result)
{
    if (parser->token.kind != TOKEN_NAME)
        return unexpected(parser, "a name");
    return take(parser, kind, result);
}

/* Children add to the height, since the checker turns min(a, b, c) and a < b < c into nested
 * nodes. */
static orr_status add_child(const Parser *parser, Syntax *parent, Syntax *child)
{
    *(parent->last ? &parent->last->next : &parent->first) = child;
    parent->last = child;
    if (parent->height <= child->height)
        parent->height = child->height + 1;
    if (++parent->child_count > 3 && parent->kind != SYNTAX_LIST)
        parent->height++;
    return parent->height > EXPRESSION_MAX_DEPTH ? too_deep(parser, parent->at) : ORR_OK;
}

/* Parses a child whose operators have at least the precedence `least`; with PRECEDENCE_NONE, any
 * expression. */
static orr_status parse_child(Parser *parser, Precedence least, Syntax *parent)
{
    Syntax *child;
    TRY(least == PRECEDENCE_NONE ? parse_conditional(parser, &child)
                                 : parse_operators(parser, least, &child));
    return add_child(parser, parent, child);
}

/* Makes a node of the next token, with `*left` as its first child, and puts it in left's place. */
static orr_status wrap(Parser *parser, SyntaxKind kind, Syntax **left)
{
    Syntax *child = *left;
    TRY(kind == SYNTAX_MEMBER ? take_name(parser, kind, left) : take(parser, kind, left));
    return add_child(parser, *left, child);
}

static orr_status parse_literal(Parser *parser, Syntax **result)
{
    TRY(take(parser, SYNTAX_LITERAL, result));
    Syntax *literal = *result;
    if (!scalar_kind_of(literal->name, &literal->scalar))
        return error_at(parser->error, literal->at, "'%s' is not a number", literal->name);
    const char *fault = scalar_parse(literal->name, literal->scalar, &literal->value);
    return fault ? error_at(parser->error, literal->at, "%s %s", literal->name, fault) : ORR_OK;
}

/* Makes a generator of `*element` if a `for` follows. A second `for` makes one within the first. */
static orr_status parse_clauses(Parser *parser, Syntax **element)
{
    if (parser->token.kind != TOKEN_FOR)
        return ORR_OK;
    Syntax *generator, *over, *filter = NULL;
    TRY(advance(parser));
    TRY(take_name(parser, SYNTAX_GENERATOR, &generator));
    TRY(expect(parser, TOKEN_IN, "'in'"));
    TRY(parse_operators(parser, PRECEDENCE_OR, &over));
    if (parser->token.kind == TOKEN_IF) {
        TRY(advance(parser));
        TRY(parse_operators(parser, PRECEDENCE_OR, &filter));
    }
    parser->depth++;
    TRY(parse_clauses(parser, element));
    parser->depth--;
    TRY(add_child(parser, generator, *element));
    TRY(add_child(parser, generator, over));
    *element = generator;
    return filter ? add_child(parser, generator, filter) : ORR_OK;
}

/* Parses an expression or a generator. */
static orr_status parse_argument(Parser *parser, Syntax **result)
{
    TRY(parse_conditional(parser, result));
    return parse_clauses(parser, result);
}

/* Only `link` takes arguments by name. Anywhere else, = is more likely a slip for ==. */
static orr_status parse_named_value(Parser *parser, const Syntax *call, Syntax *argument)
{
    if (parser->token.kind != TOKEN_ASSIGN || argument->kind != SYNTAX_NAME ||
        call->child_count < 2 || strcmp(call->name, "link") != 0)
        return ORR_OK;
    argument->kind = SYNTAX_NAMED;
    TRY(advance(parser));
    return parse_child(parser, PRECEDENCE_NONE, argument);
}

static orr_status parse_arguments(Parser *parser, TokenKind closer, Syntax *parent)
{
    const char *wanted = closer == TOKEN_CLOSE ? "',' or ')'" : "',' or ']'";
    while (parser->token.kind != closer) {
        Syntax *argument;
        TRY(parse_argument(parser, &argument));
        TRY(parse_named_value(parser, parent, argument));
        TRY(add_child(parser, parent, argument));
        if (parser->token.kind != closer)
            TRY(expect(parser, TOKEN_COMMA, wanted));
    }
    return advance(parser);
}

static orr_status parse_atom(Parser *parser, Syntax **result)
{
    switch (parser->token.kind) {
    case TOKEN_NUMBER:
    case TOKEN_TRUE:
    case TOKEN_FALSE: return parse_literal(parser, result);
    case TOKEN_TEXT: return take(parser, SYNTAX_TEXT, result);
    case TOKEN_NONE: return take(parser, SYNTAX_NONE, result);
    case TOKEN_OPEN:
        TRY(advance(parser));
        TRY(parse_argument(parser, result));
        return expect(parser, TOKEN_CLOSE, "')'");
    case TOKEN_OPEN_BRACKET:
        TRY(take(parser, SYNTAX_LIST, result));
        return parse_arguments(parser, TOKEN_CLOSE_BRACKET, *result);
    case TOKEN_NAME:
        TRY(take(parser, SYNTAX_NAME, result));
        if (parser->token.kind != TOKEN_OPEN)
            return ORR_OK;
        (*result)->kind = SYNTAX_CALL;
        TRY(advance(parser));
        return parse_arguments(parser, TOKEN_CLOSE, *result);
    default: return unexpected(parser, "a value");
    }
}

static orr_status parse_postfix(Parser *parser, Syntax **result)
{
    TRY(parse_atom(parser, result));
    for (;;) {
        if (parser->token.kind == TOKEN_DOT) {
            TRY(advance(parser));
            TRY(wrap(parser, SYNTAX_MEMBER, result));
        } else if (parser->token.kind == TOKEN_OPEN_BRACKET) {
            TRY(wrap(parser, SYNTAX_INDEX, result));
            TRY(parse_arguments(parser, TOKEN_CLOSE_BRACKET, *result));
        } else if (parser->token.kind == TOKEN_OPEN && (*result)->kind == SYNTAX_MEMBER) {
            return error_at(parser->error, (*result)->at,
                            "there are no methods; call a function, as in push(queue, x)");
        } else {
            return ORR_OK;
        }
    }
}

/* INT64_MIN is parsed with its sign, because its digits alone do not fit an int. */
static orr_status parse_least_int(Parser *parser, Syntax *minus)
{
    *minus = (Syntax){SYNTAX_LITERAL, minus->at, .value.i = INT64_MIN, .height = 1};
    TRY(advance(parser));
    return parser->token.kind == TOKEN_POWER ? unexpected(parser, "parentheses") : ORR_OK;
}

static orr_status parse_prefix(Parser *parser, Precedence least, Syntax **result)
{
    TokenKind op = parser->token.kind;
    bool negates = op == TOKEN_NOT && least <= PRECEDENCE_NOT;
    if (!negates && op != TOKEN_MINUS && op != TOKEN_PLUS)
        return parse_postfix(parser, result);
    TRY(take(parser, SYNTAX_UNARY, result));
    if (op == TOKEN_MINUS && parser->token.length == (int)strlen(LEAST_INT_DIGITS) &&
        starts_with(parser->token.text, LEAST_INT_DIGITS))
        return parse_least_int(parser, *result);
    return parse_child(parser, negates ? PRECEDENCE_NOT : PRECEDENCE_UNARY, *result);
}

static orr_status parse_comparisons(Parser *parser, Syntax **left)
{
    TokenKind relation = parser->token.kind;
    TRY(wrap(parser, SYNTAX_COMPARE, left));
    for (;;) {
        if (relation == TOKEN_NOT)
            TRY(expect(parser, TOKEN_IN, "'in', as in 'x not in C'"));
        TRY(parse_child(parser, PRECEDENCE_SUM, *left));
        (*left)->last->relation = relation;
        relation = parser->token.kind;
        if (INFIX_PRECEDENCE[relation] != PRECEDENCE_COMPARE)
            return ORR_OK;
        TRY(advance(parser));
    }
}

static orr_status parse_operators(Parser *parser, Precedence least, Syntax **result)
{
    if (++parser->depth > EXPRESSION_MAX_DEPTH)
        return too_deep(parser, parser->token.at);
    TRY(parse_prefix(parser, least, result));
    for (Precedence precedence; (precedence = INFIX_PRECEDENCE[parser->token.kind]) >= least;) {
        if (precedence == PRECEDENCE_COMPARE) {
            TRY(parse_comparisons(parser, result));
            continue;
        }
        TRY(wrap(parser, SYNTAX_BINARY, result));
        /* ** groups to the right, and its exponent may have a sign. */
        TRY(parse_child(parser, precedence == PRECEDENCE_POWER ? PRECEDENCE_UNARY : precedence + 1,
                        *result));
    }
    parser->depth--;
    return ORR_OK;
}

static orr_status parse_conditional(Parser *parser, Syntax **result)
{
    TRY(parse_operators(parser, PRECEDENCE_OR, result));
    if (parser->token.kind != TOKEN_IF)
        return ORR_OK;
    TRY(wrap(parser, SYNTAX_IF, result));
    TRY(parse_child(parser, PRECEDENCE_OR, *result));
    TRY(expect(parser, TOKEN_ELSE, "'else', as in 'A if C else B'"));
    parser->depth++;
    TRY(parse_child(parser, PRECEDENCE_NONE, *result));
    parser->depth--;
    return ORR_OK;
}

static orr_status parser_start(Parser *parser, const YamlNode *node, Arena *arena, Error *error)
{
    *parser = (Parser){.rest = *node, .arena = arena, .error = error};
    if (strlen(node->text) > EXPRESSION_MAX_BYTES)
        return error_at(error, node->at,
                        "this expression is too long or too deep: the limits are %d bytes and a "
                        "depth of %d; split it with 'let'",
                        EXPRESSION_MAX_BYTES, EXPRESSION_MAX_DEPTH);
    return advance(parser);
}

static orr_status parse_to_end(Parser *parser, const Syntax **result)
{
    Syntax *syntax;
    TRY(parse_conditional(parser, &syntax));
    *result = syntax;
    return expect(parser, TOKEN_END, "an operator or the end of the expression");
}

orr_status parse_expression(const YamlNode *node, Arena *arena, const Syntax **expression,
                            Error *error)
{
    Parser parser;
    TRY(parser_start(&parser, node, arena, error));
    return parse_to_end(&parser, expression);
}

/* `let` is no reserved word: it declares only where another word follows. */
static bool skip_let(Parser *parser)
{
    Parser ahead = *parser;
    if (ahead.token.length != 3 || strncmp(ahead.token.text, "let", 3) != 0 ||
        advance(&ahead) != ORR_OK || !token_is_word_or_number(&ahead.token))
        return false;
    *parser = ahead;
    return true;
}

static bool is_assignment(TokenKind op)
{
    return op == TOKEN_ASSIGN || op == TOKEN_PLUS_ASSIGN || op == TOKEN_MINUS_ASSIGN ||
           op == TOKEN_TIMES_ASSIGN || op == TOKEN_DIVIDE_ASSIGN;
}

/* Nor is `return`, which gives a value unless it stands alone or is being assigned to. */
static bool skip_return(Parser *parser)
{
    Parser ahead = *parser;
    if (ahead.token.length != 6 || strncmp(ahead.token.text, "return", 6) != 0 ||
        advance(&ahead) != ORR_OK || ahead.token.kind == TOKEN_END ||
        is_assignment(ahead.token.kind) || strcmp(ahead.token.text, "()") == 0)
        return false;
    *parser = ahead;
    return true;
}

orr_status parse_statement(const YamlNode *node, Arena *arena, Statement *statement, Error *error)
{
    Parser parser;
    Syntax *left;
    TRY(parser_start(&parser, node, arena, error));
    if (skip_return(&parser)) {
        *statement = (Statement){.returns = true};
        return parse_to_end(&parser, &statement->value);
    }
    bool declares = skip_let(&parser);
    TRY(declares ? take_name(&parser, SYNTAX_NAME, &left) : parse_conditional(&parser, &left));
    TokenKind op = parser.token.kind;
    if (!declares && !is_assignment(op)) {
        *statement = (Statement){.value = left};
        if (left->kind == SYNTAX_NAME && op != TOKEN_END &&
            (strcmp(left->name, "print") == 0 || strcmp(left->name, "assert") == 0))
            return error_at(error, left->at, "write it with parentheses, as in %s(...)",
                            left->name);
        return expect(&parser, TOKEN_END, "'=', '+=', '-=' or the end of the action");
    }
    *statement = (Statement){.declares = declares, .target = left, .op = op};
    TRY(expect(&parser, declares ? TOKEN_ASSIGN : op, "'='"));
    return parse_to_end(&parser, &statement->value);
}

orr_status parse_loop(const YamlNode *node, Arena *arena, Statement *loop, Error *error)
{
    Parser parser;
    Syntax *variable;
    TRY(parser_start(&parser, node, arena, error));
    TRY(take_name(&parser, SYNTAX_NAME, &variable));
    *loop = (Statement){.declares = true, .target = variable, .op = TOKEN_IN};
    TRY(expect(&parser, TOKEN_IN, "'in', as in 'for: v in C'"));
    TRY(parse_operators(&parser, PRECEDENCE_OR, &variable));
    loop->value = variable;
    if (parser.token.kind == TOKEN_IF)
        return error_at(error, parser.token.at, "a loop has no filter; put an 'if' in its 'do'");
    return expect(&parser, TOKEN_END, "the end of the collection");
}
