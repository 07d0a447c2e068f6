// SPDX-License-Identifier: GPL-2.0
#include <linux/ctype.h>
#include <linux/slab.h>

#include "extras.h"
#include "ring/live.h"

static const struct kft_extra_kind sched_extra = { .name = "sched", .most = 1 };
static const struct kft_extra_kind follow_extra = { .name = "follow", .most = 1 };

static const struct kft_extra_kind *const kinds[] = {
	&sched_extra,
	&follow_extra,
	&kft_link_extra,
	&kft_counter_extra,
	&kft_event_extra,
	&kft_log_extra,
	&kft_ustack_extra,
};

/* What follows the '+' of @line, or NULL. */
static const char *name_in(const char *line)
{
	line = skip_spaces(line);
	line += *line == '!';
	return *line == '+' ? line + 1 : NULL;
}

bool kft_is_extra(const char *line)
{
	return name_in(line);
}

bool kft_extra_may_continue(const char *line)
{
	const char *name = name_in(line);
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(kinds); i++)
		if (strstarts(kinds[i]->name, name) ||
		    (kinds[i]->check && strstarts(name, kinds[i]->name)))
			return true;
	return false;
}

static int append(struct kft_rules *rules, const struct kft_extra_kind *kind, bool remove,
		  const char *argument, size_t size)
{
	struct kft_extra *extra = kzalloc(struct_size(extra, argument, size + 1), GFP_KERNEL);

	if (!extra)
		return -ENOMEM;
	extra->kind = kind;
	extra->remove = remove;
	memcpy(extra->argument, argument, size);
	list_add_tail(&extra->node, &rules->extras);
	return 0;
}

static bool contains(const struct kft_rules *filter, const struct kft_extra *wanted)
{
	const struct kft_extra *extra;

	kft_for_each_extra(extra, filter, wanted->kind)
		if (!strcmp(extra->argument, wanted->argument))
			return true;
	return false;
}

static int reject_name(const char *name, struct kft_parse_error *error)
{
	char known[96];
	unsigned int i, size = 0;

	for (i = 0; i < ARRAY_SIZE(kinds); i++)
		size += scnprintf(known + size, sizeof(known) - size, " +%s", kinds[i]->name);
	return kft_reject(error, name, "expected one of%s", known);
}

int kft_extras_stage(struct kft_rules *edits, const struct kft_rules *filter, const char *line,
		     struct kft_parse_error *error)
{
	const char *name = name_in(line), *argument;
	size_t size = strcspn(name, " \t#");
	const struct kft_extra_kind *kind = NULL;
	const struct kft_extra *staged;
	unsigned int i;
	int err;

	for (i = 0; i < ARRAY_SIZE(kinds); i++)
		if (str_has_prefix(name, kinds[i]->name) == size && size)
			kind = kinds[i];
	if (!kind)
		return reject_name(name, error);
	argument = skip_spaces(name + size);
	/* A '#' in a quoted string is no comment, but only a link can have one. */
	size = strchr(argument, '"') ? strlen(argument) : strcspn(argument, "#");
	while (size && isspace(argument[size - 1]))
		size--;
	if (size && !kind->check)
		return kft_reject(error, argument, "+%s needs a line of its own", kind->name);
	err = append(edits, kind, *skip_spaces(line) == '!', argument, size);
	if (err)
		return err;

	/* A line that is in force can be written back even if its module has gone. */
	staged = list_last_entry(&edits->extras, struct kft_extra, node);
	if (!kind->check || staged->remove || contains(filter, staged))
		return 0;
	err = kind->check(staged->argument, error);
	if (err && error->at >= staged->argument && error->at <= staged->argument + size)
		error->at = argument + (error->at - staged->argument);
	return err;
}

/* A removal without an argument takes all of its kind. */
static int apply(struct kft_rules *result, const struct kft_extra *edit,
		 struct kft_parse_error *error)
{
	struct kft_extra *extra, *next;
	unsigned int count = 0;

	list_for_each_entry_safe(extra, next, &result->extras, node) {
		if (extra->kind != edit->kind)
			continue;
		if (strcmp(extra->argument, edit->argument) && (*edit->argument || !edit->remove)) {
			count++;
			continue;
		}
		list_del(&extra->node);
		kfree(extra);
	}
	if (edit->remove)
		return 0;
	if (count >= edit->kind->most)
		return kft_reject(error, NULL, "more than %u lines of +%s", edit->kind->most,
				  edit->kind->name);
	return append(result, edit->kind, false, edit->argument, strlen(edit->argument));
}

int kft_extras_edit(struct kft_rules *result, const struct kft_rules *filter,
		    const struct kft_rules *edits, struct kft_parse_error *error)
{
	const struct kft_extra *extra;
	int err = 0;

	if (filter)
		list_for_each_entry(extra, &filter->extras, node)
			err = err ?: append(result, extra->kind, false, extra->argument,
					    strlen(extra->argument));
	list_for_each_entry(extra, &edits->extras, node) {
		err = err ?: apply(result, extra, error);
		cond_resched();
	}
	result->follow = kft_extra_next(result, &follow_extra, NULL) ||
			 kft_extra_next(result, &kft_link_extra, NULL);
	result->sched = result->follow || kft_extra_next(result, &sched_extra, NULL);
	return err;
}

void kft_extras_show(struct seq_file *out, const struct kft_rules *filter)
{
	const struct kft_extra *extra;

	list_for_each_entry(extra, &filter->extras, node)
		seq_printf(out, "+%s%s%s\n", extra->kind->name, *extra->argument ? " " : "",
			   extra->argument);
}

int kft_extras_prepare(const struct kft_rules *next, struct kft_parse_error *error)
{
	unsigned int i;
	int err = 0;

	if (!list_empty(&next->extras))
		smp_store_mb(kft_live.had_extras, true);	/* before any such event */
	for (i = 0; i < ARRAY_SIZE(kinds) && !err; i++)
		if (kinds[i]->prepare)
			err = kinds[i]->prepare(next, error);
	return err;
}

void kft_extras_commit(const struct kft_rules *filter)
{
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(kinds); i++)
		if (kinds[i]->commit)
			kinds[i]->commit(filter);
}
