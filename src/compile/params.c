#include "compile/params.h"

#include <ctype.h>
#include <string.h>

#include "compile/enum.h"
#include "compile/param_file.h"
#include "input/inputs.h"
#include "lower/lower.h"

static orr_status declare_param(Checker *c, uint32_t index, Position at)
{
    const char *name = c->params[index].name;
    return checker_declare(c, (Symbol){NAMESPACE_GLOBAL, 0, name, SYMBOL_PARAM, index, at});
}

static orr_status read_file_param(Checker *c, const YamlNode *map, const CompileOptions *options,
                                  Param *param)
{
    static const char *const KEYS[] = {"file", NULL};
    const YamlNode *path;
    Phrase what = phrase_of("the file param '%s'", param->name);
    TRY(node_check_keys(map, KEYS, what.text, c->error));
    TRY(node_require(map, "file", what.text, &path, c->error));
    TRY(node_expect(path, YAML_SCALAR, "'file'", c->error));
    ParamText chosen = {param->name, path->text, path->at};
    for (size_t i = 0; i < options->file_count; i++)
        if (strcmp(options->files[i].param, param->name) == 0)
            chosen = options->files[i];
    TRY(MODEL_NEW(c, param->files, 1));
    *param->files = (FileChoices){.paths.name = param->name, .arena = &c->model->arena};
    param->type = TYPE_ENUM;
    param->labels = &param->files->paths;
    param->in_setting = true; /* The file decides counts and topologies. */
    return file_choices_add(param->files, chosen.text, chosen.at, &param->value, c->error);
}

static orr_status read_number(Checker *c, const YamlNode *node, const char *what, ScalarKind kind,
                              Expr *literal)
{
    *literal = (Expr){EXPR_LITERAL, {(TypeKind)kind, {0}}, .at = node->at};
    TRY(node_value(node, what, kind, &literal->value, c->error));
    literal_resolve_number(c, node->text, literal);
    return ORR_OK;
}

/* As trace.swf or data/monday.csv, but not as Policy.fcfs, n/2.5 or day/Band.old. */
static bool looks_like_path(const Checker *c, const char *word)
{
    const char *extension = strrchr(word, '.');
    if (!extension || !isalpha((unsigned char)extension[1]) || strpbrk(word, "([\"*+"))
        return false;
    const char *stem = extension;
    while (stem > word && (isalnum((unsigned char)stem[-1]) || stem[-1] == '_'))
        stem--;
    Phrase name = phrase_of("%.*s", (int)(extension - stem), stem);
    const Symbol *symbol = symbols_find(&c->symbols, NAMESPACE_GLOBAL, 0, name.text);
    return (!symbol || symbol->kind != SYMBOL_ENUM) &&
           enum_with_label(c, extension + 1) == NO_INDEX;
}

/* Explains a lone word that names nothing, but may be meant as a label or a path. */
static orr_status check_word(Checker *c, const YamlNode *node, const char *what)
{
    const char *word = node->text;
    if (symbols_find(&c->symbols, NAMESPACE_GLOBAL, 0, word))
        return ORR_OK;
    uint32_t owner = enum_with_label(c, word);
    if (owner != NO_INDEX)
        return refuse(c, node->at,
                      token_kind_of_word(word) == TOKEN_NAME
                          ? "here a label needs its enum; write %s.%s"
                          : "here a label needs its enum; write %s[\"%s\"]",
                      c->model->schema.enums[owner].name, word);
    if (looks_like_path(c, word))
        return refuse(c, node->at, "to make %s a file, write {file: %s}", what, word);
    return ORR_OK;
}

/* The first use of a param that is not declared yet, or NULL. */
static const Syntax *find_later_param(const Checker *c, const YamlNode *params,
                                      const Syntax *syntax)
{
    if (syntax->kind == SYNTAX_NAME && node_get(params, syntax->name) &&
        !symbols_find(&c->symbols, NAMESPACE_GLOBAL, 0, syntax->name))
        return syntax;
    const Syntax *found = NULL;
    for (const Syntax *child = syntax->first; child && !found; child = child->next)
        found = find_later_param(c, params, child);
    return found;
}

static orr_status read_formula(Checker *c, const YamlNode *params, const YamlNode *node,
                               const char *what, Expr *code)
{
    const Syntax *syntax;
    const Expr *value;
    TRY(check_word(c, node, what));
    scope_enter(c, SCOPE_SETTING, NO_INDEX);
    TRY(read_syntax(c, node, what, &syntax));
    const Syntax *later = find_later_param(c, params, syntax);
    if (later)
        return refuse(c, later->at, "%s may use only the params above it, and '%s' is not one",
                      what, later->name);
    TRY(check_value(c, syntax, NULL, &value));
    if (value->type.kind != TYPE_ENUM)
        TRY(expr_expect_number(c, value, what));
    *code = *value;
    return ORR_OK;
}

/* `code` gets the param's value as an expression, unless it is a file. */
static orr_status read_param(Checker *c, const YamlNode *params, const YamlNode *node,
                             const CompileOptions *options, Param *param, Expr *code)
{
    ScalarKind kind;
    Phrase what = phrase_of("the param '%s'", param->name);
    if (node->kind == YAML_LIST)
        return refuse(c, node->at, "%s has one value here; to try several, sweep it in a job",
                      what.text);
    if (node->kind == YAML_MAP)
        return read_file_param(c, node, options, param);
    if (node_is_empty(node))
        return refuse(c, node->at, "%s needs a value, such as 100, 0.5, true or 2 * n", what.text);
    if (scalar_kind_of(node->text, &kind))
        TRY(read_number(c, node, what.text, kind, code));
    else
        TRY(read_formula(c, params, node, what.text, code));
    param->type = code->type.kind;
    if (code->kind == EXPR_LITERAL)
        param->value = code->value;
    if (param->type == TYPE_ENUM)
        param->labels = &c->model->schema.enums[code->type.enumeration];
    return ORR_OK;
}

orr_status declare_params(Checker *c, const YamlNode *params, const CompileOptions *options)
{
    if (!params)
        return ORR_OK;
    TRY(node_expect(params, YAML_MAP, "'params'", c->error));
    TRY(MODEL_NEW(c, c->params, params->count));
    TRY(TREE_NEW(c, c->param_code, params->count));
    c->model->params = c->params;
    for (uint32_t i = 0; i < params->count; i++) {
        const YamlEntry *entry = &params->entries[i];
        TRY(checker_expect_room(c, i, "params", entry->key->at));
        TRY(read_name(c, entry->key, "a param", &c->params[i].name));
        TRY(read_param(c, params, entry->value, options, &c->params[i], &c->param_code[i]));
        TRY(declare_param(c, i, entry->key->at));
        c->model->param_count++;
    }
    /* So far, formulas are the only settings that have been checked. */
    for (uint32_t i = 0; i < params->count; i++)
        c->params[i].in_formula = c->params[i].in_setting && !c->params[i].files;
    return ORR_OK;
}

/* A path that has been given twice, by the scenario and by a table, means the table's. */
static orr_status borrow_labels(Checker *c, uint32_t number, const Enum *enumeration)
{
    for (uint32_t i = enumeration->label_count; i-- > 0;) {
        Symbol label = {NAMESPACE_LABEL, number, enumeration->labels[i], .index = i};
        if (!enum_has_label(c, number, label.name))
            TRY(symbols_add(&c->symbols, label, c->error));
    }
    return ORR_OK;
}

/* In a condition a file param is an enum of its paths, so that it can be compared with one. */
orr_status borrow_params(Checker *c, const Model *scenario)
{
    Schema *schema = &c->model->schema;
    Enum *enums;
    TRY(MODEL_NEW(c, enums, scenario->schema.enum_count + scenario->param_count));
    TRY(MODEL_NEW(c, c->params, scenario->param_count));
    schema->enums = enums;
    c->model->params = c->params;
    c->model->param_count = scenario->param_count;
    for (uint32_t i = 0; i < scenario->schema.enum_count; i++) {
        enums[schema->enum_count++] = scenario->schema.enums[i];
        TRY(checker_declare(c, (Symbol){NAMESPACE_GLOBAL, 0, enums[i].name, SYMBOL_ENUM, i, {0}}));
    }
    for (uint32_t i = 0; i < scenario->param_count; i++) {
        const Param *param = &scenario->params[i];
        c->params[i] = (Param){param->name, param->type, .value = param->value};
        if (param->files) {
            c->params[i].labels = &enums[schema->enum_count];
            enums[schema->enum_count++] = *param->labels;
        } else if (param->labels) {
            c->params[i].labels = &enums[param->labels - scenario->schema.enums];
        }
        TRY(declare_param(c, i, (Position){0}));
    }
    for (uint32_t i = 0; i < schema->enum_count; i++)
        TRY(borrow_labels(c, i, &enums[i]));
    return ORR_OK;
}

orr_status param_term(Checker *c, uint32_t index, Position at, Term *term)
{
    Param *param = &c->params[index];
    if (param->files)
        return refuse(c, at,
                      "the param '%s' is a file, so it stands only where a path does, as in "
                      "'from: %s'",
                      param->name, param->name);
    param->in_setting |= c->scope.kind == SCOPE_SETTING;
    Type type = {param->type, {0}};
    if (param->labels)
        type.enumeration = (uint32_t)(param->labels - c->model->schema.enums);
    *term = (Term){0};
    return expr_new(c, (Expr){EXPR_PARAM, type, at, .index = index}, &term->value);
}

const Param *find_file_param(const Checker *c, const YamlNode *path)
{
    const Symbol *symbol = symbols_find(&c->symbols, NAMESPACE_GLOBAL, 0, path->text);
    bool is_file = symbol && symbol->kind == SYMBOL_PARAM && c->params[symbol->index].files;
    return is_file ? &c->params[symbol->index] : NULL;
}

orr_status read_named_file(Checker *c, const YamlNode *path, const Source **source)
{
    const Param *param = find_file_param(c, path);
    return param ? param_file_read(param, c->inputs, source, c->error)
                 : inputs_read(c->inputs, path->at, path->text, source, c->error);
}

/* A formula is a model of its own, because it is left out wherever its param is given a value. */
static orr_status lower_formula(Checker *c, Param *param, const Expr *code)
{
    const Model *scenario = c->model;
    Model *formula;
    Setting *setting;
    TRY(MODEL_NEW(c, formula, 1));
    TRY(MODEL_NEW(c, setting, 1));
    *setting = (Setting){param->name, code->at};
    *formula = (Model){
        .name = scenario->name,
        .revision = scenario->revision,
        .params = scenario->params,
        .param_count = (uint32_t)(param - scenario->params),
        .settings = setting,
        .setting_count = 1,
        .time = scenario->time,
        .limits = scenario->limits,
        .schema = {.enums = scenario->schema.enums, .enum_count = scenario->schema.enum_count}};
    param->formula = formula;
    Tree tree = {.settings = &code, .local_count = c->tree.local_count};
    return lower_program(formula, NULL, &tree, c->error);
}

orr_status lower_formulas(Checker *c)
{
    for (uint32_t i = 0; c->param_code && i < c->model->param_count; i++)
        if (!c->params[i].files && c->param_code[i].kind != EXPR_LITERAL)
            TRY(lower_formula(c, &c->params[i], &c->param_code[i]));
    return ORR_OK;
}

void formulas_free(const Model *model)
{
    for (uint32_t i = 0; i < model->param_count; i++)
        if (model->params[i].formula)
            arena_free(&model->params[i].formula->arena);
}
