/* What the two steps of tt_plan_sources share. */
#ifndef TRAVERSE_TIDY_PROJECT_PLANNER_H
#define TRAVERSE_TIDY_PROJECT_PLANNER_H

#include "plan.h"

typedef struct {
    tt_project *project;
    tt_tree *tree;
    tt_planned_units *units;
    size_t listed; /* The database's units come first. */
    const tt_flags *user;
} planner;

static inline bool is_named(const planner *self, const tt_tree_file *file)
{
    return tt_strings_contain(&self->project->paths, file->path);
}

void tt_plan_complete(const planner *self);

#endif
