/* At turn 0 the machines run their on_create in the order of the file. One that reads an inverse
 * before a later one has filled it finds it empty, and the model is wrong without any error. */
#include "compile/measure.h"
#include "model/program.h"

static const RoutineEffects *on_create_effects(const Checker *c, uint32_t machine)
{
    const Program *program = c->model->program;
    return &program->effects[program->machines[machine].on_create];
}

static bool starts_empty(const Checker *c, uint32_t machine)
{
    SettingId id = c->populations[machine].count;
    const Expr *count = id ? c->setting_code.items[id - 1] : NULL;
    return count && count->kind == EXPR_LITERAL && count->value.i == 0;
}

static bool is_filled_later(const Checker *c, uint32_t reference, uint32_t reader)
{
    uint32_t writer = c->fields.items[reference].machine;
    if (writer <= reader || starts_empty(c, writer))
        return false;
    const RoutineEffects *effects = on_create_effects(c, writer);
    for (uint32_t i = 0; i < effects->count; i++)
        if (effects->items[i].kind == EFFECT_WRITE_FIELD && effects->items[i].subject == reference)
            return true;
    return false;
}

static orr_status warn_of_read(Checker *c, uint32_t reader, const Effect *read)
{
    const Field *reference = &c->fields.items[read->subject];
    const char *writer = c->machines[reference->machine].name;
    return checker_warn(c, c->model->program->positions[read->site],
                        "at turn 0 this inverse is not filled yet: %s sets '%s' in its own "
                        "on_create, which runs later; move %s above %s under 'machines'",
                        writer, reference->name, writer, c->machines[reader].name);
}

orr_status warn_of_unfilled_inverses(Checker *c)
{
    for (uint32_t reader = 0; reader < c->model->schema.machine_count; reader++) {
        const RoutineEffects *effects = on_create_effects(c, reader);
        for (uint32_t i = 0; i < effects->count && !starts_empty(c, reader); i++)
            if (effects->items[i].kind == EFFECT_READ_INVERSE &&
                is_filled_later(c, effects->items[i].subject, reader))
                TRY(warn_of_read(c, reader, &effects->items[i]));
    }
    return ORR_OK;
}
