/* An experiment's scenario as a YAML tree, for telling whether two scenarios are the same but for
 * their comments, layout and titles. */
#ifndef ORRERY_JOB_SCENARIO_TREE_H
#define ORRERY_JOB_SCENARIO_TREE_H

#include "input/document.h"
#include "job/experiment.h"

typedef struct ScenarioTree {
    const YamlNode *root; /* with its bases merged in, and only the keys that can affect a run */
    Arena arena;
} ScenarioTree;

/* The experiment must outlive the tree. Free the tree after a failure too. */
orr_status scenario_tree_read(ScenarioTree *tree, const Experiment *experiment, Error *error);
void scenario_tree_free(ScenarioTree *tree);

/* The hash covers the order of keys, which is that in which machines step. */
uint64_t scenario_tree_hash(const ScenarioTree *tree);

/* A place in a scenario as a failure's text gives it, which is by the base name of its file. */
typedef struct Place {
    const char *file;
    size_t file_length;
    uint32_t line, column;
} Place;

/* Finds where a place in one tree lies in another of the same hash. Returns false unless there is
 * exactly one answer and every scalar is spelt alike, since a failure may quote an expression. */
bool scenario_tree_follow(const ScenarioTree *from, const ScenarioTree *to, Place place,
                          Position *found);

#endif
