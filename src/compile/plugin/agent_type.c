#include "compile/plugin/agent_type.h"

#include <string.h>

#include "base/utf8.h"
#include "compile/checker.h"

#define mistake(error, ...) error_set(error, ORR_BAD_INPUT, __VA_ARGS__)

static orr_status check_name(const char *name, const char *what, Error *error)
{
    if (!name)
        return mistake(error, "%s has no name", what);
    if (strlen(name) > NAME_MAX_BYTES || !utf8_is_valid(name) ||
        token_kind_of_word(name) != TOKEN_NAME)
        return mistake(error,
                       "'%.*s' cannot be the name of %s; use letters, digits and _, start with a "
                       "letter, and avoid the words of the scenario language",
                       NAME_MAX_BYTES, name, what);
    return ORR_OK;
}

static orr_status check_list(const void *items, size_t count, const char *what, Error *error)
{
    if (count > 0 && !items)
        return mistake(error, "%s_count is %zu, but %ss is NULL", what, count, what);
    if (count > SCHEMA_MAX_NAMES)
        return mistake(error, "%s_count is past the limit of %d", what, SCHEMA_MAX_NAMES);
    return ORR_OK;
}

static size_t member_size(const orr_field *member)
{
    return member->type == ORR_BOOL ? sizeof(bool) : sizeof(Value);
}

static orr_status check_member(const orr_field *member, const char *what, size_t struct_size,
                               Error *error)
{
    TRY(check_name(member->name, phrase_of("a %s", what).text, error));
    if ((unsigned)member->type > ORR_BOOL)
        return mistake(error, "the type of the %s '%s' must be ORR_INT64, ORR_DOUBLE or ORR_BOOL",
                       what, member->name);
    if (member->offset > struct_size || member_size(member) > struct_size - member->offset)
        return mistake(error, "the %s '%s' ends past its struct, whose size is given as %zu", what,
                       member->name, struct_size);
    return ORR_OK;
}

/* Members overlap when a C `int` or `float` was declared as a type of 8 bytes. */
static orr_status check_members(const orr_field *members, size_t count, const char *what,
                                size_t struct_size, Error *error)
{
    TRY(check_list(members, count, what, error));
    for (size_t i = 0; i < count; i++) {
        const orr_field *member = &members[i];
        TRY(check_member(member, what, struct_size, error));
        for (const orr_field *other = members; other < member; other++) {
            if (strcmp(other->name, member->name) == 0)
                return mistake(error, "two %ss are called '%s'", what, member->name);
            if (member->offset < other->offset + member_size(other) &&
                other->offset < member->offset + member_size(member))
                return mistake(error,
                               "the %ss '%s' and '%s' overlap; each must be an int64_t, a double "
                               "or a bool",
                               what, other->name, member->name);
        }
    }
    return ORR_OK;
}

static orr_status check_size(size_t size, const char *what, size_t least, size_t most, Error *error)
{
    if (size < least || size > most)
        return mistake(error, "%s is %zu, but must be from %zu to %zu", what, size, least, most);
    return ORR_OK;
}

static orr_status check_contents(const orr_agent_type *type, Error *error)
{
    if (!type->step)
        return mistake(error, "it has no step function");
    TRY(check_size(type->state_size, "state_size", 0, ORR_MAX_STATE_SIZE, error));
    TRY(check_size(type->params_size, "params_size", 0, ORR_MAX_STATE_SIZE, error));
    TRY(check_size(type->message_size, "message_size", 0, ORR_MAX_MESSAGE_SIZE, error));
    TRY(check_size(type->mailbox_capacity, "mailbox_capacity", 1, ORR_MAX_MAILBOX_CAPACITY, error));
    TRY(check_members(type->fields, type->field_count, "field", type->state_size, error));
    TRY(check_members(type->params, type->param_count, "param", type->params_size, error));
    TRY(check_list(type->peers, type->peer_count, "peer", error));
    for (size_t i = 0; i < type->peer_count; i++)
        TRY(check_name(type->peers[i], "a peer", error));
    if (type->tally_count > 0 && !type->tallies)
        return mistake(error, "tally_count is %zu, but tallies is NULL", type->tally_count);
    TRY(check_size(type->tally_count, "tally_count", 0, SCHEMA_MAX_NAMES, error));
    for (size_t i = 0; i < type->tally_count; i++)
        TRY(check_name(type->tallies[i], "a tally", error));
    return ORR_OK;
}

orr_agent_type agent_type_upgrade(const orr_agent_type *type)
{
    orr_agent_type whole = {0};
    memcpy(&whole, type, type->version == 1 ? offsetof(orr_agent_type, tallies) : sizeof whole);
    if (type->version == 2) /* This member lies in what was padding. */
        memset(&whole.safe_on_threads, 0, sizeof whole.safe_on_threads);
    return whole;
}

orr_status agent_type_check(const orr_agent_type *type, Error *error)
{
    if (type->version < 1 || type->version > ORR_AGENT_VERSION)
        return mistake(
            error,
            "an agent type has the version %u, and this Orrery takes 1 to %d; set `version` "
            "to ORR_AGENT_VERSION, and compile against this Orrery's headers",
            type->version, ORR_AGENT_VERSION);
    TRY(check_name(type->name, "an agent type", error));
    orr_agent_type whole = agent_type_upgrade(type);
    if (check_contents(&whole, error) != ORR_OK)
        return mistake(error, "in the agent type %s, %s", type->name, error->text);
    return ORR_OK;
}

void agent_type_describe(const orr_agent_type *type, Buffer *text)
{
    buffer_format(text, "message_size: %zu\nfields:\n", type->message_size);
    for (size_t i = 0; i < type->field_count; i++)
        buffer_format(text, "  %s: %s\n", type->fields[i].name, TYPE_WORDS[type->fields[i].type]);
    buffer_format(text, "peers:\n");
    for (size_t i = 0; i < type->peer_count; i++)
        buffer_format(text, "  - \"%s\"\n", type->peers[i]);
    if (type->tally_count > 0) /* so that a type with none keeps the identity of its experiments */
        buffer_format(text, "tallies:\n");
    for (size_t i = 0; i < type->tally_count; i++)
        buffer_format(text, "  - \"%s\"\n", type->tallies[i]);
}
