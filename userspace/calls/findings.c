// SPDX-License-Identifier: GPL-2.0
#include "base/array.h"
#include "calls/converters.h"
#include "calls/findings.h"

/* How many findings are held, for one request and for all. */
#define REQUEST_HELD_MAX	64
#define HELD_MAX		8192

/* How a finding explains a later error, in rising order of certainty. */
enum match { MATCH_NONE, MATCH_TRANSLATED, MATCH_SAME, MATCH_GIVEN };

static void report_and_free(struct findings *findings, struct finding *finding)
{
	if (finding->selected && (!finding->merged_into || finding->is_kept))
		findings->report(findings, finding);
	while (finding->chain) {
		struct error_link *link = finding->chain;

		finding->chain = link->cause;
		event_forget(&link->entry);
		event_forget(&link->exit);
		log_excerpt_free(&link->log);
		free(link);
	}
	route_put(finding->route);
	free(finding);
}

/* Whether @finding had the error @number at any point. */
static bool had_error(const struct finding *finding, u64 number)
{
	for (const struct error_link *link = finding->chain; link; link = link->cause) {
		if ((link->result.kind == RESULT_ERROR && link->result.number == number) ||
		    (link->converted && link->became == (u32)number))
			return number;
	}
	return !finding->chain && finding->status.number == number;
}

static bool is_converted_by(struct source *source, const struct finding *finding,
			    const struct error_link *call)
{
	for (const struct error_link *link = finding->chain; link; link = link->cause) {
		if (link->result.kind == RESULT_ERROR &&
		    converts_error(source, &call->entry.event, &link->result, &call->result))
			return true;
	}
	return !finding->chain &&
	       converts_error(source, &call->entry.event, &finding->status, &call->result);
}

/* Whether a wait can end with @error for a reason of its own. A status may be a timeout too. */
static bool ends_a_wait(const struct result *error, const struct result *cause)
{
	if (!error->is_errno)
		return false;
	if (-error->number == ETIMEDOUT || -error->number == ETIME)
		return !cause->is_status;
	return error->routine && -error->number != ENODATA && -error->number != EOPNOTSUPP;
}

/* How well @cause explains why the call of @link, which is in the run @run, failed. */
static enum match match_link(struct source *source, const struct finding *cause,
			     const struct error_link *link, const struct route *run)
{
	bool handled = cause->outcome == OUTCOME_HANDLED;
	bool waited = link->entry.event.ns <= cause->ns;

	if (cause->ns > link->exit.event.ns)
		return MATCH_NONE;
	if (!link->cause && cause->ns <= link->entry.event.ns &&
	    is_converted_by(source, cause, link))
		return MATCH_GIVEN;
	if (link->is_converter || !finding_run(cause) || finding_run(cause) == run)
		return MATCH_NONE;
	if (had_error(cause, link->result.number))
		return !handled || (waited && !cause->first->routine) ? MATCH_SAME : MATCH_NONE;
	/* A callee's error is as good a guess, unless this one is a completion's status. */
	if (!waited || handled || (link->cause && !cause->first->is_status) ||
	    cause->first->routine || cause->first->guessed)
		return MATCH_NONE;
	return ends_a_wait(&link->result, cause->first) ? MATCH_NONE : MATCH_TRANSLATED;
}

/* Whether the call of @link failed, and no callee that failed clearly accounts for that. */
static bool is_unexplained(const struct error_link *link)
{
	const struct error_link *cause = link->cause;

	if (link->result.kind != RESULT_ERROR)
		return false;
	return !cause || !cause->error ||
	       (cause->error->number != link->result.number &&
		!(cause->converted && cause->became == (u32)link->result.number));
}

/* Sets *@in_part if @cause explains a call above the end of the chain of @finding. */
static enum match match(struct source *source, const struct finding *cause,
			const struct finding *finding, bool *in_part)
{
	const struct route *run = finding_run(finding), *other = finding_run(cause);
	enum match best = MATCH_NONE;

	/* Unless one run led to the other, each fails on its own, as two completions do. */
	if ((!run && !other) || (!run_is_within(run, other) && !run_is_within(other, run)))
		return MATCH_NONE;
	if (!finding->chain)
		return cause->ns <= finding->ns && had_error(cause, finding->status.number) ?
		       MATCH_GIVEN : MATCH_NONE;
	for (const struct error_link *link = finding->chain; link; link = link->cause) {
		enum match found = is_unexplained(link) ? match_link(source, cause, link, run) :
							  MATCH_NONE;

		if (found && found >= best) {
			best = found;
			*in_part = link->cause;
		}
	}
	return best;
}

static struct finding *origin_of(struct finding *finding)
{
	while (finding->merged_into)
		finding = finding->merged_into;
	return finding;
}

/* Merges @finding into the one that explains it best. Among equals that is the earliest. */
static void explain(struct source *source, const struct held_findings *held,
		    struct finding *finding)
{
	enum match highest = MATCH_NONE;
	struct finding *best = NULL;

	for (size_t i = 0; i < held->count; i++) {
		struct finding *cause = held->all[i];
		bool in_part = false;
		enum match found = origin_of(cause) == finding ? MATCH_NONE :
				   match(source, cause, finding, &in_part);

		if (found > highest) {
			highest = found;
			best = cause;
			finding->is_kept = in_part;
		}
	}
	if (!best)
		return;
	finding->merged_into = best;
	for (; best; best = best->merged_into) {
		if (!best->is_kept)
			best->outcome = MIN(best->outcome, finding->outcome);
	}
	if (finding->is_kept)
		finding->outcome = OUTCOME_HANDLED;
}

static int by_time(const void *a, const void *b)
{
	return ascending((*(struct finding *const *)a)->ns, (*(struct finding *const *)b)->ns);
}

static void settle(struct findings *findings, struct held_findings *held)
{
	if (!held->all)
		return;
	qsort(held->all, held->count, sizeof(struct finding *), by_time);
	for (size_t i = 0; i < held->count; i++)
		explain(findings->source, held, held->all[i]);
	for (size_t i = 0; i < held->count; i++)
		report_and_free(findings, held->all[i]);
	findings->held -= held->count;
	free(held->all);
	TAILQ_REMOVE(&findings->holders, held, node);
	*held = (struct held_findings){ 0 };
}

void findings_settle(struct findings *findings, struct traced_request *request)
{
	settle(findings, (void *)request->data);
}

/* Gives up the oldest handled error, which is the least likely to be needed, or else all. */
static void make_room(struct findings *findings, struct held_findings *held)
{
	size_t i = 0;

	while (i < held->count && held->all[i]->outcome != OUTCOME_HANDLED)
		i++;
	if (i == held->count) {
		settle(findings, held);
		return;
	}
	report_and_free(findings, held->all[i]);
	findings->held--;
	for (held->count--; i < held->count; i++)
		held->all[i] = held->all[i + 1];
}

void findings_add(struct findings *findings, struct traced_request *request,
		  const struct finding *finding)
{
	struct held_findings *held = (void *)request->data;
	struct finding *copy = xcalloc(1, sizeof(*copy));
	const struct error_link *last;

	*copy = *finding;
	if (!request->handoffs) {
		report_and_free(findings, copy);
		return;
	}
	last = finding_last_link(finding);
	copy->ns = last ? last->exit.event.ns : copy->route->entry.event.ns;
	copy->first = last ? &last->result : &copy->status;
	if (!findings->held++)
		TAILQ_INIT(&findings->holders);
	if (!held->all)
		TAILQ_INSERT_TAIL(&findings->holders, held, node);
	array_add(held->all, held->count, copy);
	if (held->count > REQUEST_HELD_MAX)
		make_room(findings, held);
	/* The oldest is likely to be one that never completes, for a timer that does not fire. */
	if (findings->held > HELD_MAX)
		settle(findings, TAILQ_FIRST(&findings->holders));
}
