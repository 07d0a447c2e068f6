/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A file of rules, one change for each open: lines are checked as they are
 * written, and take effect together at fsync() or close, unless one was refused.
 */
#ifndef KFT_LINES_H
#define KFT_LINES_H

#include "files.h"
#include "lib/parse_error.h"

#define KFT_LINE_MAX	4096

/* A method that fails need explain only -EINVAL. */
struct kft_lines {
	const char *name;
	int id;			/* for the methods */
	void *(*begin)(void);
	int (*add)(const struct kft_lines *lines, void *edits, const char *line,
		   struct kft_parse_error *error);
	/* Whether more text could make @line good. */
	bool (*may_continue)(const char *line);
	int (*commit)(const struct kft_lines *lines, void *edits, bool replace,
		      struct kft_parse_error *error);
	void (*end)(void *edits);
	int (*show)(const struct kft_lines *lines, struct seq_file *out);
	__poll_t (*poll)(struct file *file, struct poll_table_struct *table);	/* optional */
};

void kft_lines_create(struct kft_dir dir, const struct kft_lines *lines);

#endif /* KFT_LINES_H */
