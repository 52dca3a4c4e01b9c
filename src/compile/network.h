/* Networks: their declaration, their edge files, and the code that reads and changes them. */
#ifndef ORRERY_COMPILE_NETWORK_H
#define ORRERY_COMPILE_NETWORK_H

#include "compile/check_code.h"
#include "model/network.h"

#define LINK_TYPE(side) ((Type){TYPE_LINK, {side}})

/* network.c */

/* Gives the machines the names of their networks. `networks` may be NULL. */
orr_status declare_networks(Checker *c, const YamlNode *networks);
/* Checks their fields and their first links, once the populations are known. */
orr_status check_networks(Checker *c, const YamlNode *networks);

/* network_edges.c */

orr_status read_network_edges(Checker *c, uint32_t network, InitialLinks *links);

/* network_code.c */

/* `owner.network`: those whom the owner is linked to. */
orr_status network_term(Checker *c, const Expr *owner, uint32_t network, Position at, Term *term);
/* `incoming` and `links`. */
bool is_network_function(const char *name);
orr_status check_network_call(Checker *c, const Syntax *call, Term *term);
/* `link.other`, or one of its fields. */
orr_status check_link_member(Checker *c, const Expr *link, const Syntax *member,
                             const Expr **result);
/* The link to `other` among the links of a collection, or none. */
orr_status check_link_to(Checker *c, const Collection *links, const Expr *other, Position at,
                         const Expr **result);
/* Whether check_is_linked can answer `sought in over`, which it does with no loop. */
bool is_link_search(const Collection *over, const Expr *sought);
orr_status check_is_linked(Checker *c, const Collection *over, const Expr *sought, Position at,
                           const Expr **result);
/* The rest of `link` or `unlink`, whose kind is set. */
orr_status check_link_edit(Checker *c, const Syntax *call, Action *action);

/* Refuses an assignment to `member`, such as `l.km`, if that is part of a link. */
orr_status expect_no_link(Checker *c, const Syntax *member);

#endif
