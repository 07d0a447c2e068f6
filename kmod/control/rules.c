// SPDX-License-Identifier: GPL-2.0
/*
 * The files "filter", "notrace", "roots" and "tasks", which hold rules, and "functions", which
 * lists the functions that those rules select.
 */
#include <linux/slab.h>

#include "config/attach.h"
#include "config/extras.h"
#include "config/resolve.h"
#include "config/tasks.h"
#include "lines.h"

static void *patterns_begin(void)
{
	return kft_rules_new();
}

static void patterns_end(void *edits)
{
	kft_rules_free(edits);
}

static int add_pattern(enum kft_list list, struct kft_rules *edits,
		       const struct kft_pattern *pattern,
		       struct kft_parse_error *error)
{
	const struct kft_fetch_prog *prog = NULL;
	int err = 0;

	if (pattern->spec && (pattern->remove || list == KFT_NOTRACE))
		return kft_reject(error, pattern->spec - 1,
				  "settings make no sense for functions that are not to be traced");
	/* An existing rule can be written back or removed even if its module is gone. */
	if (!kft_rules_contain(kft_config.lists[list], pattern))
		err = kft_pattern_check(pattern, error);
	if (!err && list == KFT_FILTER && !edits->count && !pattern->remove)
		err = kft_attach_check(error);
	if (!err && pattern->spec)
		prog = kft_fetch_prog_get(pattern->spec, pattern->spec_size, error);
	err = err ?: PTR_ERR_OR_ZERO(prog) ?: kft_rules_stage(edits, pattern, prog);
	if (err == -E2BIG)
		kft_reject(error, pattern->start, "more than %d rules: use globs", KFT_RULES_MAX);
	return err;
}

static int patterns_add(const struct kft_line_file *lines, void *edits, const char *line,
			struct kft_parse_error *error)
{
	struct kft_pattern *pattern = kmalloc(sizeof(*pattern), GFP_KERNEL);
	int err = 0;

	if (!pattern)
		return -ENOMEM;
	mutex_lock(&kft_config_lock);
	if (lines->id == KFT_FILTER && kft_is_extra(line))
		err = kft_extras_stage(edits, kft_config.lists[KFT_FILTER], line, error);
	else
		while (!err && (err = kft_pattern_next(&line, pattern, error)) > 0)
			err = add_pattern(lines->id, edits, pattern, error);
	mutex_unlock(&kft_config_lock);
	kfree(pattern);
	return err;
}

/*
 * A line that has not ended can be judged only if it is all plain names. It may then continue
 * if its last word is the start of some function's name.
 */
static bool patterns_may_continue(const char *line)
{
	const char *word = line, *c;
	bool possible;

	if (kft_is_extra(line))
		return kft_extra_may_continue(line);
	for (c = line; *c; c++) {
		if (strchr(" \t,!", *c))
			word = c + 1;
		else if (!isascii(*c) || (!isalnum(*c) && !strchr("_.", *c)))
			return true;
	}
	/* It may be the address that begins a line of /proc/kallsyms. */
	if (!*word || strstarts(line, "ffff") || strstarts(line, "0000"))
		return true;
	mutex_lock(&kft_config_lock);
	possible = kft_name_may_continue(word);
	mutex_unlock(&kft_config_lock);
	return possible;
}

static int patterns_commit(const struct kft_line_file *lines, void *edits, bool replace,
			   struct kft_parse_error *error)
{
	return kft_attach_edit(lines->id, edits, replace, error);
}

/* Prints the rules of @list. With @pending_prefix, prints only the pending ones, each after it. */
static void show_rules(struct seq_file *out, enum kft_list list, const char *pending_prefix)
{
	const struct kft_rule *rule;

	list_for_each_entry(rule, &kft_config.lists[list]->list, node) {
		if (pending_prefix && (!rule->pending || rule->remove))
			continue;
		seq_puts(out, pending_prefix ?: "");
		kft_rule_show(out, rule);
		seq_putc(out, '\n');
	}
}

static int patterns_show(const struct kft_line_file *lines, struct seq_file *out)
{
	if (mutex_lock_interruptible(&kft_config_lock))
		return -ERESTARTSYS;
	show_rules(out, lines->id, NULL);
	kft_extras_show(out, kft_config.lists[lines->id]);
	mutex_unlock(&kft_config_lock);
	return 0;
}

#define PATTERN_FILE(file, list) { \
	.name = file, .id = list, .begin = patterns_begin, .add = patterns_add, \
	.may_continue = patterns_may_continue, .commit = patterns_commit, .end = patterns_end, \
	.show = patterns_show, \
}

static const struct kft_line_file pattern_files[KFT_LISTS] = {
	[KFT_FILTER] = PATTERN_FILE("filter", KFT_FILTER),
	[KFT_NOTRACE] = PATTERN_FILE("notrace", KFT_NOTRACE),
	[KFT_ROOTS] = PATTERN_FILE("roots", KFT_ROOTS),
};

int kft_filter_from_parameter(const char *text)
{
	const struct kft_line_file *lines = &pattern_files[KFT_FILTER];
	struct kft_rules *edits = kft_rules_new();
	struct kft_parse_error error = {};
	int err;

	if (!edits)
		return -ENOMEM;
	err = patterns_add(lines, edits, text, &error) ?:
	      patterns_commit(lines, edits, true, &error);
	if (error.why[0])
		pr_err("kftrace: filter: %s\n", error.why);
	kft_rules_free(edits);
	return err;
}

static int functions_show(struct seq_file *out, void *unused)
{
	const struct kft_site_info *info;

	if (mutex_lock_interruptible(&kft_config_lock))
		return -ERESTARTSYS;
	kft_for_each_site(info, kft_sites_live()) {
		/* After an overflow, seq_file starts again with a larger buffer. */
		if (seq_has_overflowed(out))
			break;
		kft_symbol_show(out, info->image, info->symbol);
		seq_putc(out, '\n');
	}
	show_rules(out, KFT_FILTER, "# pending: ");
	show_rules(out, KFT_ROOTS, "# pending: ");
	mutex_unlock(&kft_config_lock);
	return 0;
}
DEFINE_SHOW_ATTRIBUTE(functions);

static void *tasks_begin(void)
{
	return kft_tasks_new();
}

static int tasks_add(const struct kft_line_file *lines, void *edits, const char *line,
		     struct kft_parse_error *error)
{
	return kft_tasks_parse(edits, line, error);
}

/* A line that is only a keyword, or the start of one, may still become valid. */
static bool tasks_may_continue(const char *line)
{
	if (*line == '!')
		line = skip_spaces(line + 1);
	return strstarts("pid ", line) || strstarts("tid ", line) || strstarts("comm ", line) ||
	       strstarts("cgroup ", line);
}

static int tasks_commit(const struct kft_line_file *lines, void *edits, bool replace,
			struct kft_parse_error *error)
{
	return kft_tasks_edit(edits, replace, error);
}

static void tasks_end(void *edits)
{
	kft_tasks_free(edits);
}

static int tasks_show(const struct kft_line_file *lines, struct seq_file *out)
{
	return kft_tasks_show(out);
}

static const struct kft_line_file tasks_file = {
	.name = "tasks",
	.begin = tasks_begin,
	.add = tasks_add,
	.may_continue = tasks_may_continue,
	.commit = tasks_commit,
	.end = tasks_end,
	.show = tasks_show,
};

void kft_rule_files_create(struct kft_dir top)
{
	unsigned int list;

	for (list = 0; list < KFT_LISTS; list++)
		kft_line_file_create(top, &pattern_files[list]);
	kft_line_file_create(top, &tasks_file);
	kft_file_create(top, "functions", &functions_fops, NULL);
}
