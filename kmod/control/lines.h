/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The common part of the files that take lines of rules: filter, notrace, roots, tasks and
 * triggers. Each open is a transaction. Its lines are checked as they are written and take
 * effect together at fsync() or close, or not at all if one was rejected.
 */
#ifndef KFT_CONTROL_LINES_H
#define KFT_CONTROL_LINES_H

#include "files.h"
#include "lib/parse_error.h"

#define KFT_LINE_MAX	4096

/* A method that fails with -EINVAL must fill in @error. For any other error it need not. */
struct kft_line_file {
	const char *name;
	int id;			/* tells apart the files that share their methods */
	/* Allocates an empty set of edits, which end() frees. */
	void *(*begin)(void);
	/* Parses @line and adds it to @edits. */
	int (*add)(const struct kft_line_file *lines, void *edits, const char *line,
		   struct kft_parse_error *error);
	/* Whether more text could make @line valid. */
	bool (*may_continue)(const char *line);
	/* Applies @edits to the rules in force, or if @replace to no rules. */
	int (*commit)(const struct kft_line_file *lines, void *edits, bool replace,
		      struct kft_parse_error *error);
	void (*end)(void *edits);
	int (*show)(const struct kft_line_file *lines, struct seq_file *out);
	__poll_t (*poll)(struct file *file, struct poll_table_struct *table);	/* optional */
};

void kft_line_file_create(struct kft_dir dir, const struct kft_line_file *lines);

#endif /* KFT_CONTROL_LINES_H */
