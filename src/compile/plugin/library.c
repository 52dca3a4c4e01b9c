/* A plug-in's library. What the model needs to know of a type is written down and kept among the
 * inputs, so that a stored experiment compiles to the same model without loading any code. */
#include <dlfcn.h>
#include <fenv.h>
#include <string.h>

#include "compile/plugin/agent_type.h"
#include "compile/plugin/plugin.h"
#include "input/inputs.h"

static orr_status open_library(Checker *c, const char *path, Position at, void **library)
{
    /* With no slash in it, the path would be looked for among the system's libraries. */
    const char *exact = arena_format(&c->scratch, "%s%s", strchr(path, '/') ? "" : "./", path);
    if (!exact)
        return error_no_memory(c->error);
    /* Loading a library that was linked with fast maths makes the CPU round tiny numbers to zero.
     */
    fenv_t arithmetic;
    (void)fegetenv(&arithmetic);
    *library = dlopen(exact, RTLD_NOW | RTLD_LOCAL);
    (void)fesetenv(&arithmetic);
    return *library ? ORR_OK : refuse(c, at, "cannot load the plug-in: %s", dlerror());
}

static orr_status keep_type(Checker *c, const orr_agent_type *given, AgentKind *kind)
{
    orr_agent_type *type;
    TRY(MODEL_NEW(c, type, 1));
    *type = agent_type_upgrade(given);
    kind->supply.type = type;
    return ORR_OK;
}

static orr_status find_type(Checker *c, const YamlNode *library, const YamlNode *name,
                            AgentKind *kind)
{
    __typeof__(orr_plugin_types) *list_types = dlsym(kind->library, "orr_plugin_types");
    const orr_agent_type *const *types = list_types ? list_types() : NULL;
    if (!types)
        return refuse(c, library->at,
                      "'%s' is not a plug-in: it must define orr_plugin_types(), as "
                      "orrery/agent.h declares it",
                      library->text);
    Suggestion suggestion = {.typed = name->text};
    for (; *types; types++) {
        Error mistake;
        if (agent_type_check(*types, &mistake) != ORR_OK)
            return refuse(c, library->at, "%s", mistake.text);
        if (strcmp((*types)->name, name->text) == 0)
            return keep_type(c, *types, kind);
        suggestion_offer(&suggestion, (*types)->name);
    }
    return refuse(c, name->at, "'%s' has no agent type '%s'%s", library->text, name->text,
                  suggestion_text(&suggestion));
}

/* The loader binds a function that is not static to any earlier one of its name, and libc has a
 * `step`. */
static orr_status check_binding(Checker *c, Position at, void *library, orr_step_function *function)
{
    Dl_info bound;
    if (!function || !dladdr(function, &bound) || !bound.dli_sname)
        return ORR_OK;
    void *own = dlsym(library, bound.dli_sname);
    if (!own || own == function)
        return ORR_OK;
    return refuse(c, at,
                  "the plug-in's function '%s' has given way to one of that name in %s; make it "
                  "static, or link with -Wl,-Bsymbolic",
                  bound.dli_sname, basename(bound.dli_fname));
}

static orr_status bind_params(Checker *c, Position at, AgentKind *kind)
{
    const orr_agent_type *type = kind->supply.type;
    uint32_t *params;
    TRY(MODEL_NEW(c, params, type->param_count));
    kind->params = params;
    for (size_t i = 0; i < type->param_count; i++) {
        const orr_field *member = &type->params[i];
        const Symbol *known = symbols_find(&c->symbols, NAMESPACE_GLOBAL, 0, member->name);
        Phrase wanted = type_phrase(c, (Type){(TypeKind)member->type, {0}});
        if (!known || known->kind != SYMBOL_PARAM)
            return refuse(c, at, "%s needs the param '%s', %s; add it under 'params'", type->name,
                          member->name, wanted.text);
        params[i] = known->index;
        TypeKind given = c->params[known->index].type;
        if (given == TYPE_ENUM && member->type == ORR_INT64 && !c->params[known->index].files)
            continue; /* The agent gets the label's position. */
        if (given != (TypeKind)member->type && !(given == TYPE_INT && member->type == ORR_DOUBLE))
            return refuse(c, known->at, "%s needs the param '%s' to be %s", type->name,
                          member->name, wanted.text);
    }
    return ORR_OK;
}

/* If the inputs are stored copies and the user has supplied no library, this succeeds and leaves
 * `kind` with no type. */
static orr_status load_type(Checker *c, const YamlNode *library, const YamlNode *name,
                            AgentKind *kind)
{
    const char *path;
    TRY(node_expect(library, YAML_SCALAR, "'library'", c->error));
    TRY(inputs_record(c->inputs, library->at, library->text, &path, c->error));
    if (!path)
        return ORR_OK;
    TRY(open_library(c, path, library->at, &kind->library));
    TRY(find_type(c, library, name, kind));
    TRY(check_binding(c, library->at, kind->library, kind->supply.type->step));
    TRY(check_binding(c, library->at, kind->library, kind->supply.type->init));
    return bind_params(c, name->at, kind);
}

static orr_status describe(Checker *c, const orr_agent_type *type, Position at, const char *name,
                           const Source **description)
{
    if (!name)
        return error_no_memory(c->error);
    if (!type)
        return inputs_read(c->inputs, at, name, description, c->error);
    Buffer text = {0};
    agent_type_describe(type, &text);
    orr_status status = text.failed
                            ? error_no_memory(c->error)
                            : inputs_derive(c->inputs, at, name, text.bytes, description, c->error);
    buffer_free(&text);
    return status;
}

orr_status plugin_load(Checker *c, uint32_t machine, const YamlNode *plugin,
                       const Source **description)
{
    static const char *const KEYS[] = {"library", "type", NULL};
    AgentKind *kind = &c->agents[machine];
    if (c->supplies) {
        kind->supply = c->supplies[machine];
        TRY(keep_type(c, kind->supply.type, kind));
        return describe(c, kind->supply.type, plugin->at, kind->supply.type->name, description);
    }
    const YamlNode *library, *name;
    TRY(node_check_keys(plugin, KEYS, "'plugin'", c->error));
    TRY(node_require(plugin, "library", "'plugin'", &library, c->error));
    TRY(node_require(plugin, "type", "'plugin'", &name, c->error));
    TRY(node_expect(name, YAML_SCALAR, "'type'", c->error));
    TRY(load_type(c, library, name, kind));
    return describe(c, kind->supply.type, plugin->at,
                    arena_format(&c->scratch, "%s:%s", library->text, name->text), description);
}

void plugin_unload_all(Model *model)
{
    for (uint32_t i = 0; model->agents && i < model->schema.machine_count; i++)
        if (model->agents[i].library)
            (void)dlclose(model->agents[i].library);
}
