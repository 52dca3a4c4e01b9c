/* What every pass needs: words for messages, warnings, and the declaring of names. */
#include "compile/checker.h"

#include <string.h>

#include "compile/network.h"

enum { WARNINGS_MAX = 50 };

Phrase type_phrase(const Checker *c, Type type)
{
    switch (type.kind) {
    case TYPE_INT: return phrase_of("an int");
    case TYPE_FLOAT: return phrase_of("a float");
    case TYPE_BOOL: return phrase_of("a bool");
    case TYPE_ENTITY: return phrase_of("an entity of %s", c->machines[type.machine].name);
    case TYPE_ENUM:
        return phrase_of("a label of %s", c->model->schema.enums[type.enumeration].name);
    case TYPE_LINK: return phrase_of("a link of '%s'", c->networks[side_network(type.side)].name);
    case TYPE_ROW: return phrase_of("a row of '%s'", c->model->tables[type.table].name);
    default: return phrase_of("a state of %s", c->machines[type.machine].name);
    }
}

const char *symbol_kind_phrase(SymbolKind kind)
{
    switch (kind) {
    case SYMBOL_PARAM: return "a param";
    case SYMBOL_MACHINE: return "a machine";
    case SYMBOL_ENUM: return "an enum";
    case SYMBOL_TABLE: return "a table";
    case SYMBOL_FIELD: return "a field";
    case SYMBOL_REFERENCE: return "a reference";
    case SYMBOL_LIST: return "a list";
    case SYMBOL_INVERSE: return "an inverse";
    case SYMBOL_NETWORK: return "a network";
    case SYMBOL_STATE_NAME: return "a state";
    case SYMBOL_LOCAL: return "a local";
    case SYMBOL_X:
    case SYMBOL_Y:
    case SYMBOL_Z:
    case SYMBOL_NEIGHBORS: return "a name that the topology gives";
    default: return "a built-in name";
    }
}

static bool already_warned(const Checker *c, Position at, const char *format)
{
    for (size_t i = 0; i < c->warnings.count; i++) {
        const Warning *given = &c->warnings.items[i];
        if (given->format == format && given->at.source == at.source && given->at.line == at.line &&
            given->at.column == at.column)
            return true;
    }
    return false;
}

orr_status checker_warn(Checker *c, Position at, const char *format, ...)
{
    if (c->warnings.count > WARNINGS_MAX || already_warned(c, at, format))
        return ORR_OK;
    Error described;
    va_list arguments;
    va_start(arguments, format);
    error_describe(&described, at, "warning", format, arguments);
    va_end(arguments);
    if (c->warnings.count == WARNINGS_MAX)
        error_format(&described, "%s: warning: further warnings are left out", at.source->path);
    Warning warning = {at, format, NULL};
    TRY(checker_copy_text(c, described.text, &warning.text));
    return APPEND(c, &c->warnings, warning);
}

orr_status checker_copy_text(Checker *c, const char *text, const char **kept)
{
    *kept = arena_text(&c->model->arena, text, strlen(text));
    return *kept ? ORR_OK : error_no_memory(c->error);
}

orr_status checker_expect_room(Checker *c, size_t count, const char *things, Position at)
{
    if (count < SCHEMA_MAX_NAMES)
        return ORR_OK;
    return refuse(c, at, "too many %s: the limit for a scenario is %d", things, SCHEMA_MAX_NAMES);
}

orr_status checker_count_node(Checker *c, Position at)
{
    if (++c->node_count <= TREE_MAX_NODES)
        return ORR_OK;
    return refuse(c, at, "the scenario's code is past the limit of %d operations", TREE_MAX_NODES);
}

orr_status checker_count_text(Checker *c, const YamlNode *code)
{
    c->code_bytes += strlen(code->text);
    if (c->code_bytes <= CODE_MAX_BYTES)
        return ORR_OK;
    return refuse(c, code->at, "the scenario's expressions are past the limit of %d MiB in all",
                  CODE_MAX_BYTES >> 20);
}

orr_status read_label(Checker *c, const YamlNode *node, const char *what, const char **label)
{
    if (node->kind != YAML_SCALAR || !node->text[0])
        return refuse(c, node->at, "the name of %s must be some text", what);
    if (strlen(node->text) > NAME_MAX_BYTES)
        return refuse(c, node->at, "the name of %s is past the limit of %d bytes", what,
                      NAME_MAX_BYTES);
    for (const char *at = node->text; *at; at++)
        if ((unsigned char)*at < ' ' || *at == '\x7F')
            return refuse(c, node->at, "the name of %s cannot hold a control character", what);
    return checker_copy_text(c, node->text, label);
}

orr_status read_name(Checker *c, const YamlNode *node, const char *what, const char **name)
{
    TRY(read_label(c, node, what, name));
    TokenKind kind = token_kind_of_word(*name);
    if (kind == TOKEN_END)
        return refuse(c, node->at,
                      "'%s' cannot be the name of %s; use letters, digits and _, and start with a "
                      "letter",
                      *name, what);
    if (kind != TOKEN_NAME)
        return refuse(c, node->at, "'%s' is a word of the language; give %s another name", *name,
                      what);
    return ORR_OK;
}

orr_status checker_expect_unused(Checker *c, uint32_t machine, Symbol symbol)
{
    const Symbol *other = symbols_find(&c->symbols, NAMESPACE_GLOBAL, 0, symbol.name);
    if (!other)
        other = symbols_find(&c->symbols, NAMESPACE_MEMBER, machine, symbol.name);
    if (!other)
        return ORR_OK;
    Phrase within =
        machine == NO_INDEX ? (Phrase){""} : phrase_of(" in %s", c->machines[machine].name);
    const Symbol *blamed = symbol.at.source ? &symbol : other;
    const Symbol *existing = symbol.at.source ? other : &symbol;
    Phrase line = existing->at.source ? phrase_of(" (line %u)", existing->at.line) : (Phrase){""};
    return refuse(c, blamed->at, "'%s' has two meanings%s: it is %s here, and also %s%s; rename it",
                  symbol.name, within.text, symbol_kind_phrase(blamed->kind),
                  symbol_kind_phrase(existing->kind), line.text);
}

orr_status checker_declare(Checker *c, Symbol symbol)
{
    TRY(checker_expect_unused(c, symbol.space == NAMESPACE_MEMBER ? symbol.owner : NO_INDEX,
                              symbol));
    return symbols_add(&c->symbols, symbol, c->error);
}

static bool find_machine(const Checker *c, const char *name, uint32_t *machine)
{
    const Symbol *symbol = symbols_find(&c->symbols, NAMESPACE_GLOBAL, 0, name);
    if (!symbol || symbol->kind != SYMBOL_MACHINE)
        return false;
    *machine = symbol->index;
    return true;
}

static const char *suggest_machine(const Checker *c, Suggestion *suggestion)
{
    for (uint32_t i = 0; i < c->model->schema.machine_count; i++)
        suggestion_offer(suggestion, c->machines[i].name);
    return suggestion_text(suggestion);
}

orr_status read_machine(Checker *c, const YamlNode *node, uint32_t *machine)
{
    if (find_machine(c, node->text, machine))
        return ORR_OK;
    TRY(node_expect(node, YAML_SCALAR, "a machine's name", c->error));
    Suggestion suggestion = {.typed = node->text};
    return refuse(c, node->at, "unknown machine '%s'%s", node->text,
                  suggest_machine(c, &suggestion));
}

orr_status read_type(Checker *c, const YamlNode *node, Type *type)
{
    TRY(node_expect(node, YAML_SCALAR, "a type (int, float, bool, an enum or a machine)",
                    c->error));
    *type = ENTITY_TYPE(0);
    if (find_machine(c, node->text, &type->machine))
        return ORR_OK;
    const Symbol *symbol = symbols_find(&c->symbols, NAMESPACE_GLOBAL, 0, node->text);
    if (symbol && symbol->kind == SYMBOL_ENUM) {
        *type = (Type){TYPE_ENUM, {symbol->index}};
        return ORR_OK;
    }
    Suggestion suggestion = {.typed = node->text};
    for (uint32_t i = 0; i < c->model->schema.enum_count; i++)
        suggestion_offer(&suggestion, c->model->schema.enums[i].name);
    for (TypeKind kind = 0; TYPE_WORDS[kind]; kind++) {
        type->kind = kind;
        if (strcmp(node->text, TYPE_WORDS[kind]) == 0)
            return ORR_OK;
        suggestion_offer(&suggestion, TYPE_WORDS[kind]);
    }
    return refuse(c, node->at, "unknown type '%s'%s", node->text, suggest_machine(c, &suggestion));
}
