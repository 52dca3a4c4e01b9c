/* The action that makes an entity. */
#include "compile/check_code.h"
#include "compile/plugin/plugin.h"

static orr_status check_spawn_values(Checker *c, const YamlNode *set, Action *action)
{
    Argument *arguments;
    if (!set)
        return ORR_OK;
    TRY(node_expect(set, YAML_MAP, "'set'", c->error));
    TRY(TREE_NEW(c, arguments, set->count));
    action->arguments = arguments;
    action->argument_count = (uint32_t)set->count;
    for (size_t i = 0; i < set->count; i++) {
        Symbol member;
        TRY(read_writable(c, set->entries[i].key, action->index, &member));
        TRY(read_argument(c, set->entries[i].value, &member, &arguments[i]));
    }
    return ORR_OK;
}

static orr_status bind_spawned(Checker *c, const YamlNode *as, Action *action)
{
    if (!as)
        return ORR_OK;
    Syntax name = {.at = as->at};
    action->binds = true;
    TRY(read_name(c, as, "a local", &name.name));
    return local_declare(c, &name, ENTITY_TYPE(action->index), &action->local);
}

orr_status check_spawn(Checker *c, const YamlNode *node, Action *action)
{
    static const char *const KEYS[] = {"machine", "set", "activation", "as", NULL};
    static const char *const ACTIVATIONS[] = {"next_turn", "instant", NULL};
    const YamlNode *spawn = node->entries[0].value, *name;
    int activation = 0;
    TRY(node_check_keys(spawn, KEYS, "'spawn'", c->error));
    TRY(node_require(spawn, "machine", "'spawn'", &name, c->error));
    TRY(read_machine(c, name, &action->index));
    TRY(expect_no_plugin(c, action->index, name->at, "be spawned"));
    if (c->populations[action->index].topology.kind != TOPOLOGY_NONE)
        return refuse(c, name->at,
                      "%s has a topology, so it cannot be spawned; start with enough of them, and "
                      "keep the spare ones in a passive state",
                      name->text);
    TRY(node_choice(node_get(spawn, "activation"), "'activation'", ACTIVATIONS, &activation,
                    c->error));
    action->kind = ACTION_SPAWN;
    action->instant = activation == 1;
    TRY(check_spawn_values(c, node_get(spawn, "set"), action));
    TRY(bind_spawned(c, node_get(spawn, "as"), action));
    coupling_join(&c->coupling, c->scope.machine, action->index);
    return APPEND(c, &c->coupling.spawns, (Arc){c->scope.machine, action->index, action->at});
}
