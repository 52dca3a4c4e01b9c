/* Enums: their declaration, and their labels in expressions. */
#ifndef ORRERY_COMPILE_ENUM_H
#define ORRERY_COMPILE_ENUM_H

#include "compile/check_code.h"

#define ENUM_TYPE(enumeration) ((Type){TYPE_ENUM, {enumeration}})

/* `enums` may be NULL. */
orr_status declare_enums(Checker *c, const YamlNode *enums);
/* Whether the enum has exactly this label. */
bool enum_has_label(const Checker *c, uint32_t enumeration, const char *label);
/* The label as a literal, or an error that names the nearest. */
orr_status check_label(Checker *c, uint32_t enumeration, const char *label, Position at,
                       const Expr **result);
/* Text in quotes, which is a value only where the `hint` is an enum. */
orr_status check_text(Checker *c, const Syntax *text, const Type *hint, const Expr **result);
/* The enum as the collection of its labels. */
orr_status enum_term(Checker *c, uint32_t enumeration, Position at, Term *term);
/* Makes a label the int that is its position, and leaves any other value alone. */
orr_status expr_label_position(Checker *c, const Expr **expr);
/* The first enum that has this label, or NO_INDEX. It serves to advise the writer. */
uint32_t enum_with_label(const Checker *c, const char *label);

#endif
