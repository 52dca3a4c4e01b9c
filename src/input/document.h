/* A YAML file as a tree with positions.
 *
 * Aliases and `<<` are resolved, so a node may be reached by several paths, but there is no cycle
 * and the limits hold for the tree as expanded. Keys are scalars, distinct within their map.
 * Scalars stay text: the key that holds one decides what it means. */
#ifndef ORRERY_INPUT_DOCUMENT_H
#define ORRERY_INPUT_DOCUMENT_H

#include "base/arena.h"
#include "input/scalar.h"

enum { DOCUMENT_MAX_BYTES = 64 << 20, DOCUMENT_MAX_DEPTH = 64, DOCUMENT_MAX_NODES = 2000000 };

typedef enum YamlKind { YAML_SCALAR, YAML_LIST, YAML_MAP } YamlKind;
typedef enum YamlStyle { YAML_PLAIN, YAML_QUOTED, YAML_BLOCK /* | or > */ } YamlStyle;

typedef struct YamlNode YamlNode;

typedef struct YamlEntry {
    const YamlNode *key; /* NULL in a list */
    const YamlNode *value;
} YamlEntry;

struct YamlNode {
    YamlKind kind;
    YamlStyle style; /* of a scalar */
    bool in_flow;    /* it lies inside {...} or [...] */
    Position at;
    const char *text;         /* a scalar's, with no NUL inside; "" for a list or a map */
    const char *written;      /* where a scalar starts in the source, for node_rest */
    const YamlEntry *entries; /* in the file's order; a merged key stands where it first came */
    size_t count;             /* of entries; 0 for a scalar */
};

/* The tree lives in `arena` and points into `source`. An empty file gives an empty scalar.
 * An expression that YAML refused for a bracket, or cut at a comma inside its parentheses or
 * brackets, is refused here, with the advice to quote it or use block style. */
orr_status document_parse(const Source *source, Arena *arena, const YamlNode **root, Error *error);

/* Whether the node has no value at all, or is `~` or `null`. Such a node serves as an empty map or
 * list. */
bool node_is_empty(const YamlNode *node);

/* Returns the scalar from byte `offset` of its text on, with the position of that byte. It takes
 * time linear in `offset`. */
YamlNode node_rest(const YamlNode *node, size_t offset);

/* The value under `key`, by a linear search. NULL if there is none, or `map` is NULL or no map. */
const YamlNode *node_get(const YamlNode *map, const char *key);

/* In what follows, `what` names the node in messages, as "'turns'" or "a state". */

/* An empty node passes as a map or a list, and not as a scalar. */
orr_status node_expect(const YamlNode *node, YamlKind kind, const char *what, Error *error);

/* Expects a map with no keys but `keys`, which ends in NULL. The key "x-" admits all that start so.
 */
orr_status node_check_keys(const YamlNode *map, const char *const *keys, const char *what,
                           Error *error);

/* As node_get, for a key that must be there. */
orr_status node_require(const YamlNode *map, const char *key, const char *what,
                        const YamlNode **value, Error *error);

/* Each of these leaves its output alone if `node` is NULL, so that a default stands. */
orr_status node_value(const YamlNode *node, const char *what, ScalarKind kind, Value *value,
                      Error *error);
orr_status node_int(const YamlNode *node, const char *what, int64_t least, int64_t most,
                    int64_t *value, Error *error);
orr_status node_bool(const YamlNode *node, const char *what, bool *value, Error *error);
/* Sets `choice` to the index of the node's text in `words`, which ends in NULL. Letter case is
 * ignored. */
orr_status node_choice(const YamlNode *node, const char *what, const char *const *words,
                       int *choice, Error *error);

/* For an action whose text holds a colon, which YAML may refuse or may read as a map. */
#define COLON_ADVICE                                                                               \
    "YAML takes a ': ' in this text for the end of a key; leave it out, or quote the whole "       \
    "action, as in 'print(\"x: \", x)'"

#endif
