// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>

#include "base/memory.h"
#include "base/message.h"
#include "base/suggestions.h"
#include "views/totals.h"

bool totals_selects(void *selection, struct source *source, const struct kft_event *event,
		    struct call *call)
{
	return selection_has(selection, source, event, call);
}

void totals_add(struct paths *paths, struct source *source, struct selection *selection)
{
	const struct paths_filter filter = {
		.wanted = selection->narrowed ? totals_selects : NULL,
		.context = selection,
		.by_duration = selection->by_duration,
		.slower_ns = selection->slower_ns,
	};

	selection_check(selection, source);
	paths_read(paths, source, &filter);
	selection_warn(selection);
	selection_rewind(selection);
}

bool totals_is_named(const struct func *func, const char *name)
{
	return !strcmp(func->label, name) || kft_name_matches(name, func->name);
}

int totals_unknown(const struct paths *paths, const char *name)
{
	struct suggestions suggestions = { .wanted = name };
	size_t i;

	for (i = 0; i < paths->funcs.count; i++)
		suggestions_offer(&suggestions, paths->funcs.all[i]->label);
	if (!suggestions.count)
		return complain("the recording has no call of '%s'" MORE
				"to see what it has, try: kftrace profile", shown(name));
	return complain("the recording has no call of '%s'" MORE "the nearest: %s%s%s", shown(name),
			suggestions.names[0], suggestions.count > 1 ? ", " : "",
			suggestions.count > 1 ? suggestions.names[1] : "");
}

static void add_clause(char **sentence, char *clause)
{
	char *before = *sentence;

	*sentence = before ? xasprintf("%s; %s", before, clause) : xstrdup(clause);
	free(before);
	free(clause);
}

char *totals_caveat(const struct paths *paths)
{
	char *text = NULL;

	if (paths->lost)
		add_clause(&text, xasprintf("the recording lost %llu events, so counts are low and self times may be high",
					    paths->lost));
	else if (paths->gaps || paths->partial)
		add_clause(&text, xstrdup("the recording lost its end or a part, so counts may be low"));
	if (paths->unplaced)
		add_clause(&text, xasprintf("calls under " GAP_MARK ", whose callers were not recorded: %llu",
					    paths->unplaced));
	if (paths->forgotten)
		add_clause(&text, xasprintf(FORGOTTEN_TEXT, paths->forgotten));
	if (paths->hollow)
		add_clause(&text, xstrdup("widths and sums leave out the time of callees that are not selected"));
	if (paths->unreturned)
		add_clause(&text, xasprintf("calls with no recorded return, and so no duration: %llu",
					    paths->unreturned));
	if (paths->orphans)
		add_clause(&text, xasprintf("returns left out for want of their entry: %llu",
					    paths->orphans));
	return text;
}

void totals_warn(const struct paths *paths)
{
	char *caveat = totals_caveat(paths);

	if (caveat)
		complain("%s", caveat);
	free(caveat);
}

const char *duration_text(u64 ns, char text[NUMBER_MAX])
{
	u64 step = ns < 1000 ? 1 : ns < 1000000 ? 10 : ns < 1000000000 ? 10000 : 10000000;

	if (ns > NO_TIME - step)
		return "-";
	/* printf() would take 143.125 to the even 143.12. */
	ns = (ns / step + (ns % step * 2 >= step)) * step;
	if (ns < 1000)
		snprintf(text, NUMBER_MAX, "%llu ns", ns);
	else if (ns < 1000000)
		snprintf(text, NUMBER_MAX, "%.2f us", (double)ns / 1e3);
	else if (ns < 1000000000)
		snprintf(text, NUMBER_MAX, "%.2f ms", (double)ns / 1e6);
	else
		snprintf(text, NUMBER_MAX, "%.2f s", (double)ns / 1e9);
	return text;
}
