/* SPDX-License-Identifier: GPL-2.0 */
/* Parses and prints the rules of the file "tasks". */
#ifndef KFT_CONFIG_TASK_RULES_H
#define KFT_CONFIG_TASK_RULES_H

#include <linux/seq_file.h>

#include "lib/parse_error.h"
#include "probe/task_filter.h"

struct kft_tasks *kft_tasks_new(void);

/* Frees the rules but not @tasks->children, which tasks.c owns. */
void kft_tasks_free(struct kft_tasks *tasks);

/* Adds a copy of @rule, unless @tasks has an equal one. */
int kft_tasks_add(struct kft_tasks *tasks, const struct kft_task_rule *rule,
		  struct kft_parse_error *error);

/* Adds the rules of @line to @edits. Numbers and paths are in the caller's namespaces. */
int kft_tasks_parse(struct kft_tasks *edits, const char *line, struct kft_parse_error *error);

int kft_task_rule_show(struct seq_file *out, const struct kft_task_rule *rule);

#endif /* KFT_CONFIG_TASK_RULES_H */
