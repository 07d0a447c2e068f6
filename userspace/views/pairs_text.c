// SPDX-License-Identifier: GPL-2.0
/* The text of "profile --pair": a table of call sites, and then the calls that are left over. */
#include "base/message.h"
#include "views/pairs.h"
#include "views/text.h"
#include "views/ustack.h"
#include "views/values.h"

/* Of the leftovers that share a site and a stack, only so many are listed. */
#define LISTED_MAX	10

static void put_site(struct writer *out, const struct pair_site *site)
{
	put_symbol(out, site->symbol, site->func);
	put_string(out, " <-");
	put_symbol(out, site->caller_symbol, site->caller);
	if (site->caller_symbol && site->caller_symbol->cold)
		writer_printf(out, ".%s", site->caller_symbol->cold);
	if (site->caller_symbol)
		writer_printf(out, "+0x%llx", site->caller - site->caller_symbol->address);
}

static void put_count(struct writer *out, u64 count, const char *before, const char *after)
{
	if (count)
		writer_printf(out, "%s%llu %s", before, count, after);
}

static void write_row(struct writer *out, const struct pairs *pairs, struct pair_site *site)
{
	char text[NUMBER_MAX];

	writer_printf(out, "%9llu %7llu", site->pairs, site->unmatched);
	for_each_hold_column(column)
		writer_printf(out, " %10s", duration_text(pair_site_time(site, column), text));
	writer_printf(out, " %10s  ", duration_text(pair_site_wait(pairs, site), text));
	if (site->func)
		put_site(out, site);
	else
		put_string(out, "(all)");
	put_count(out, site->pairs - site->times.count, "  (", "not timed)");
	put_count(out, site->early, "  (", "early)");
	put_char(out, '\n');
}

static void write_title(struct writer *out, const struct pairs *pairs)
{
	const struct pair_site *all = &pairs->all;
	const struct kft_event *longest = &pairs->longest.event;
	char text[NUMBER_MAX];

	writer_printf(out, "# %llu pair%s, %llu left over", all->pairs, plural(all->pairs),
		      all->unmatched);
	put_count(out, all->uncertain, " (", "uncertain)");
	put_count(out, pairs->strays, ", ", "released but not seen taken");
	put_count(out, pairs->failed, ", ", "failed");
	put_count(out, pairs->open, ", ", "not yet returned");
	put_char(out, '\n');
	if (all->times.count) {
		writer_printf(out, "# the longest hold is %s", duration_text(all->times.max, text));
		put_task_and_time(out, task_name(longest), longest->tid, longest->ns);
		put_char(out, '\n');
	}
	if (all->pairs && !pairs->calls.ahead.source->info.graph)
		put_string(out, "# without --graph, a hold includes the call that takes, with any wait\n");
	if (all->pairs > all->times.count)
		put_string(out, "# not timed: calls may be missing from the hold, so it may be two\n");
	if (all->early)
		put_string(out, "# early: released before the call that takes had returned, so all its time is WAIT\n");
}

static void write_table(struct writer *out, struct pairs *pairs, struct pair_site **sites)
{
	size_t count;

	if (!pairs->all.pairs && !pairs->all.unmatched)
		return;
	writer_printf(out, "#%8s %7s", "PAIRS", "LEFT");
	for_each_hold_column(column)
		writer_printf(out, " %10s", column_titles[column]);
	writer_printf(out, " %10s  TAKEN AT\n", "MEAN WAIT");
	for (count = 0; sites[count] && sites[count]->role == PAIR_TAKE; count++)
		write_row(out, pairs, sites[count]);
	if (count > 1)
		write_row(out, pairs, &pairs->all);
}

static void write_traced_callers(struct text_view *view, const struct hold *hold)
{
	const struct kft_event *entry = &hold->entry.event;
	bool cut = hold->parent_unknown;
	struct writer *out = view->out;

	for (const struct traced_caller *caller = hold->caller;; caller = caller->parent) {
		put_string(out, " => ");
		text_put_function(view, out, entry);
		put_args(out, view->source, entry);
		put_char(out, '\n');
		if (has_untraced_caller(view->source, entry, caller)) {
			put_string(out, " => ");
			put_symbol(out, source_caller(view->source, entry), entry->caller);
			put_string(out, caller ? "\n => ...\n" : "\n");
		}
		if (!caller)
			break;
		entry = &caller->entry.event;
		cut = caller->parent_unknown;
	}
	put_string(out, cut ? " => " GAP_MARK "\n" : " => ...\n");
}

static void write_stack(struct text_view *view, const struct hold *hold)
{
	const struct kft_event *entry = &hold->entry.event;

	if (entry->frames && !(entry->stack_flags & KFT_STACK_SHED))
		text_write_stack(view, view->out, entry);
	else
		write_traced_callers(view, hold);
	if (entry->ustack)
		put_ustack(view->out, view->source, entry);
}

static void write_hold(struct text_view *view, const struct pairs *pairs, enum pair_role role,
		       const struct hold *hold)
{
	static const char *const reasons[PAIR_DOUBTS] = {
		[PAIR_LOST] = "events were lost",
		[PAIR_CHANGED] = "tracing was paused or changed",
		[PAIR_UNREADABLE] = "the value of another call is unknown",
		[PAIR_RETAKEN] = "it was taken again",
	};
	const struct kft_event *entry = &hold->entry.event;
	const char *lead = "; uncertain: ";
	struct writer *out = view->out;
	char text[NUMBER_MAX];

	put_string(out, "  ");
	put_recorded(out, view->source, hold->of->value);
	put_string(out, ": ");
	text_put_function(view, out, entry);
	put_args(out, view->source, entry);
	put_task_and_time(out, task_name(entry), entry->tid, entry->ns);
	if (role == PAIR_TAKE)
		writer_printf(out, ", held %s", duration_text(pairs_age_ns(pairs, hold), text));
	for (int doubt = 0; doubt < PAIR_DOUBTS; doubt++) {
		if (!(hold->doubts >> doubt & 1))
			continue;
		writer_printf(out, "%s%s", lead, reasons[doubt]);
		lead = ", ";
	}
	put_char(out, '\n');
}

/* Compares the code in two stacks, and not its arguments. */
static int compare_stacks(const struct hold *a, const struct hold *b)
{
	const struct kft_event *one = &a->entry.event, *other = &b->entry.event;
	const struct traced_caller *of_a = a->caller, *of_b = b->caller;
	int order = ascending(one->nr_frames, other->nr_frames) ?:
		    ascending(one->ustack, other->ustack);

	for (unsigned int i = 0; !order && i < one->nr_frames; i++)
		order = ascending(kft_event_frame(one, i).address,
				  kft_event_frame(other, i).address);
	for (; !order && of_a && of_b; of_a = of_a->parent, of_b = of_b->parent) {
		order = ascending(of_a->entry.event.func, of_b->entry.event.func) ?:
			ascending(of_a->entry.event.caller, of_b->entry.event.caller);
	}
	return order ?: ascending(!!of_a, !!of_b);
}

/* Among the holds with one stack, the certain ones come first, and then the oldest. */
static int by_stack(const void *a, const void *b)
{
	const struct hold *one = *(struct hold *const *)a, *other = *(struct hold *const *)b;

	return compare_stacks(one, other) ?: ascending(!!one->doubts, !!other->doubts) ?:
	       ascending(one->entry.event.ns, other->entry.event.ns);
}

static void write_unmatched(struct text_view *view, const struct pairs *pairs,
			    struct pair_site *site)
{
	struct writer *out = view->out;
	struct hold **kept = site->kept;

	writer_printf(out, "\n%llu %s", site->unmatched,
		      site->role == PAIR_TAKE ? "left over" : "released but not seen taken");
	put_count(out, site->uncertain, " (", "uncertain)");
	put_string(out, ": ");
	put_site(out, site);
	put_char(out, '\n');
	array_sort(kept, site->nr_kept, by_stack);
	for (size_t first = 0, i; first < site->nr_kept; first = i) {
		for (i = first; i < site->nr_kept && !compare_stacks(kept[first], kept[i]); i++) {
			if (i - first < LISTED_MAX)
				write_hold(view, pairs, site->role, kept[i]);
		}
		if (i - first > LISTED_MAX)
			writer_printf(out, "  and %zu more, which --json lists\n",
				      i - first - LISTED_MAX);
		if (i - first > 1)
			put_string(out, "  their stack, with the arguments of the first:\n");
		write_stack(view, kept[first]);
	}
	put_count(out, site->unmatched - site->nr_kept, "  and ", "more, which --json lists\n");
}

void pairs_write_text(struct pairs *pairs, struct pair_site **sites, struct writer *out)
{
	struct view_options plain = { 0 };
	struct text_view view = {
		.source = pairs->calls.ahead.source, .options = &plain, .out = out,
	};

	write_title(out, pairs);
	write_table(out, pairs, sites);
	for (; *sites; sites++) {
		if ((*sites)->unmatched)
			write_unmatched(&view, pairs, *sites);
	}
}
