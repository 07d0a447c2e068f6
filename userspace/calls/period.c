// SPDX-License-Identifier: GPL-2.0
#include "base/array.h"
#include "base/clock.h"
#include "base/message.h"
#include "base/number.h"
#include "calls/period.h"

#define DIGITS		"0123456789"
#define TEXT_DECIMALS	6	/* of a timestamp in the text of "report" */
#define NS_PER_US	1000
#define BACKWARDS	"--to is before --from"

/* When a trace began and ended, by its clock. */
struct span {
	u64 start_ns, end_ns;
	bool has_end;
};

static bool parse_moment(struct moment *moment, const char *text)
{
	const char *point = text + strspn(text, DIGITS);
	size_t decimals = *point == '.' ? strspn(point + 1, DIGITS) : 0;
	const char *unit = decimals ? point + 1 + decimals : point;

	char *seconds __free(free) = xasprintf("%.*ss", (int)(unit - text), text);

	*moment = (struct moment){ .kind = MOMENT_ELAPSED, .text = text };
	if (decimals && decimals <= TEXT_DECIMALS)
		moment->cut_ns = NS_PER_US - 1;
	/* The text has a colon after a timestamp, which is easily copied with it. */
	if (decimals && (!*unit || !strcmp(unit, ":"))) {
		moment->kind = MOMENT_TIMESTAMP;
		return parse_duration(seconds, &moment->ns);
	}
	if (!*unit || (decimals == TEXT_DECIMALS && !strcmp(unit, "s")))
		moment->kind = MOMENT_EITHER;
	return *unit ? parse_duration(text, &moment->ns) : parse_number(text, 10, &moment->ns);
}

int period_parse(struct period *period, struct moment *end, const char *option, const char *text)
{
	if (!parse_moment(end, text + strspn(text, " ")))
		return complain("%s '%s': expected a number and one of ns, us, ms and s, as in 50us,"
				MORE "or a time as report prints it: 1234.567890, or the ts of --json",
				option, shown(text));
	if (end->ns && end->ns < NS_PER_US && !text[strspn(text, DIGITS)])
		complain("%s %s is taken as nanoseconds, like the ts of --json; for seconds, write %ss",
			 option, text, text);
	if (period->from.kind && period->from.kind == period->to.kind &&
	    period->to.ns < period->from.ns && period->to.kind != MOMENT_EITHER)
		return complain(BACKWARDS);
	return 0;
}

static struct span span_of(const struct source *source)
{
	u64 end_ns = metadata_number(&source->trailer, "end_ns");

	/* The header of a snapshot is made when the rings' last events have been fixed. */
	if (!end_ns && source->call_target)
		end_ns = metadata_number(&source->header, "start_ns");
	if (source->imports)
		end_ns = source->imports->whole.last_ns;
	return (struct span){ source->info.start_ns, end_ns ?: FOR_EVER, end_ns };
}

static u64 add_capped(u64 a, u64 b)
{
	return a + b < a ? FOR_EVER : a + b;
}

static bool is_timestamp(const struct moment *moment, const struct span *span)
{
	if (moment->kind != MOMENT_EITHER)
		return moment->kind == MOMENT_TIMESTAMP;
	return add_capped(moment->ns, moment->cut_ns) >= span->start_ns &&
	       moment->ns <= span->end_ns &&
	       (!span->has_end || add_capped(span->start_ns, moment->ns) > span->end_ns);
}

struct seconds {
	char text[sizeof("18446744073.709551")];
};

static struct seconds seconds_of(u64 ns)
{
	struct seconds seconds;

	snprintf(seconds.text, sizeof(seconds.text), "%llu.%06llu", ns / NS_PER_SECOND,
		 ns % NS_PER_SECOND / NS_PER_US);
	return seconds;
}

static int outside(const char *option, const struct moment *moment, const char *where,
		   const struct span *span)
{
	u64 length_ns = sub_or_zero(span->end_ns, span->start_ns);

	if (!span->has_end)
		return complain("%s %s is %s of the trace, whose timestamps begin at %s", option,
				moment->text, where, seconds_of(span->start_ns).text);
	return complain("%s %s is %s of the trace" MORE
			"it lasts %ss, and has timestamps from %s to %s", option, moment->text,
			where, seconds_of(length_ns).text, seconds_of(span->start_ns).text,
			seconds_of(span->end_ns).text);
}

int period_resolve(const struct period *period, const struct source *source, u64 *first_ns,
		   u64 *last_ns)
{
	const struct moment *from = &period->from, *to = &period->to;
	struct span span = span_of(source);

	*first_ns = is_timestamp(from, &span) ? from->ns : add_capped(span.start_ns, from->ns);
	*last_ns = FOR_EVER;
	if (to->kind)
		*last_ns = add_capped(to->ns, is_timestamp(to, &span) ? to->cut_ns : span.start_ns);
	if (from->kind && *first_ns > span.end_ns)
		return outside("--from", from, "after the end", &span);
	if (*last_ns < span.start_ns)
		return outside("--to", to, "before the start", &span);
	if (*last_ns < *first_ns)
		return complain(BACKWARDS);
	/* Such as --from 1.5, where 1.5s was meant. */
	if (add_capped(*first_ns, from->cut_ns) < span.start_ns)
		complain("--from %s is a timestamp before the trace's first, %s" MORE
			 "a time since the start has a unit, as in 1.5s", from->text,
			 seconds_of(span.start_ns).text);
	return 0;
}
