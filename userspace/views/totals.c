// SPDX-License-Identifier: GPL-2.0

#include "base/memory.h"
#include "base/message.h"
#include "views/totals.h"

/* Adds a clause to the sentence in @text, if it @applies. */
__printf(3, 4) static void add_clause(struct bytes *text, bool applies, const char *format, ...)
{
	char *clause __free(free) = NULL;
	va_list args;

	va_start(args, format);
	clause = xvasprintf(format, args);
	va_end(args);
	if (applies)
		bytes_printf(text, "%s%s", text->size ? "; " : "", clause);
}

char *losses_caveat(const struct losses *losses)
{
	struct bytes text = { 0 };

	add_clause(&text, losses->lost,
		   "the recording lost %llu events, so counts are low and self times may be high",
		   losses->lost);
	add_clause(&text, !losses->lost && (losses->gaps || losses->partial),
		   "the recording lost its end or a part, so counts may be low");
	add_clause(&text, losses->unplaced,
		   "calls under " GAP_MARK ", whose callers were not recorded: %llu",
		   losses->unplaced);
	add_clause(&text, losses->forgotten, FORGOTTEN_TEXT, losses->forgotten);
	add_clause(&text, losses->handoffs_forgotten, HANDOFFS_FORGOTTEN_TEXT,
		   losses->handoffs_forgotten);
	add_clause(&text, losses->unselected_time,
		   "widths and sums leave out the time of callees that are not selected");
	add_clause(&text, losses->unreturned,
		   "calls with no recorded return, and so no duration: %llu", losses->unreturned);
	add_clause(&text, losses->unsplit,
		   "calls whose time is not split, since a switch may be missing: %llu",
		   losses->unsplit);
	add_clause(&text, losses->orphans, "returns left out for want of their entry: %llu",
		   losses->orphans);
	return (char *)text.data;
}

void losses_warn(const struct losses *losses, const char *path)
{
	char *caveat __free(free) = losses_caveat(losses);

	if (caveat)
		complain("%s%s%s", path ? shown(path) : "", path ? ": " : "", caveat);
}

void put_call_count(struct writer *out, const struct paths *paths)
{
	u64 calls = paths->root.calls_within, funcs = 0;

	for (size_t i = 0; i < paths->funcs.count; i++)
		funcs += !!paths->funcs.all[i]->calls;
	writer_printf(out, "%llu call%s of %llu function%s", calls, plural(calls), funcs,
		      plural(funcs));
}

const char *duration_text(u64 ns, char text[NUMBER_MAX])
{
	u64 step = ns < 1000 ? 1 : ns < 1000000 ? 10 : ns < 1000000000 ? 10000 : 10000000;

	if (ns > NO_TIME - step)
		return "-";
	/* Round a half up here, since printf() would round 143.125 to the even 143.12. */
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
