// SPDX-License-Identifier: GPL-2.0
/*
 * Makes the lines of the examples' trees, in the words of "report", and weighs them for
 * kept_lines.c. A line of an example gets a part of that example's weight: its share of the time,
 * or 1/N if it is the Nth that failed or is otherwise notable, or a little for coming early. So a
 * small tree stays whole, and a large one keeps its start and the calls that explain it.
 */
#include "views/counters.h"
#include "views/event_kinds.h"
#include "views/kept_lines.h"
#include "views/request_text.h"
#include "views/totals.h"
#include "views/tree_lines.h"
#include "views/values.h"

/* The Nth line of an example weighs this much, divided by N. */
#define EARLY_WEIGHT	0.25

struct pass {
	struct example_pass of_file;	/* first, so that a callback can cast to this struct */
	struct kept_lines *lines;
	struct writer *out;		/* the text for take_text() */
	struct bytes text;
};

/* A call or a hand-off. A call outside the examples gets its line only once one begins in it. */
struct trunk {
	struct kept_line *line;
	u64 children, children_ns;
};

struct handoff_lines {
	struct trunk trunk;
	struct kept_line *in_host;	/* while it runs inside an example, the line for it there */
	struct kft_event step;		/* the latest */
};

static struct trunk *trunk_of(const struct call *call)
{
	return (void *)((char *)call->data + blame_ops.call_size);
}

static struct handoff_lines *lines_of(const struct handoff *handoff)
{
	return (void *)((char *)handoff->data + blame_ops.handoff_size);
}

static struct trunk *trunk_at(struct place place)
{
	return place.call ? trunk_of(place.call) : place.run ? &lines_of(place.run)->trunk : NULL;
}

/* The outermost calls of a run go under its hand-off, even if it began inside another call. */
static struct place place_above(const struct call *call)
{
	bool begins_run = call->run && (!call->parent || call->parent->run != call->run);

	return (struct place){ .call = begins_run ? NULL : call->parent, .run = call->run };
}

static struct place place_of_host(const struct handoff *run)
{
	return (struct place){
		.call = run->outer && run->outer->host == run->host ? NULL : run->host,
		.run = run->outer,
	};
}

/* Returns what was written to @pass->out since the last time, or NULL for nothing. */
static char *take_text(struct pass *pass)
{
	char *text;

	writer_flush(pass->out);
	text = pass->text.size ? xasprintf("%.*s", (int)pass->text.size, pass->text.data) : NULL;
	pass->text.size = 0;
	return text;
}

static void weigh(struct kept_line *line, double weight)
{
	line->weight = MAX(line->weight, MIN(weight, line->reach));
}

static void weigh_notable(struct kept_line *line)
{
	line->example->nr_notable++;
	weigh(line, line->example->to_share / (double)line->example->nr_notable);
}

static void set_time(struct kept_line *line, u64 ns)
{
	line->ns = ns;
	weigh(line, line->per_ns * (double)ns);
}

/* A page whose times count only one kind of time has none for a hand-off or a sleep. */
static void set_plain_time(const struct pass *pass, struct kept_line *line, u64 ns)
{
	set_time(line, ns);
	if (pass->of_file.examples->paths->only)
		line->ns = NO_TIME;
}

static struct kept_line *add_line(struct pass *pass, struct kept_line *parent)
{
	struct kept_line *line = kept_line_new(pass->lines, parent);

	line->example = parent ? parent->example : line;
	if (parent) {
		line->reach = parent->reach;
		line->per_ns = parent->per_ns;
		line->example->nr_lines++;
		weigh(line, EARLY_WEIGHT * line->example->to_share /
			    (double)line->example->nr_lines);
	}
	return line;
}

/* Counts a child at @place. Returns a line for it if that is inside an example, or else NULL. */
static struct kept_line *add_child(struct pass *pass, struct place place)
{
	struct trunk *trunk = trunk_at(place);

	if (!trunk)
		return NULL;
	trunk->children++;
	return trunk->line && trunk->line->reach ? add_line(pass, trunk->line) : NULL;
}

/* Returns the line of @place, after making it and those of its callers if need be. */
static struct kept_line *line_at(struct pass *pass, struct place place)
{
	struct trunk *trunk = trunk_at(place);

	if (trunk && !trunk->line)
		trunk->line = add_line(pass, line_at(pass, place_above(place.call)));
	return trunk ? trunk->line : NULL;
}

static void close_trunk(struct pass *pass, const struct trunk *trunk)
{
	trunk->line->children = trunk->children;
	trunk->line->children_ns = trunk->children_ns;
	kept_line_close(pass->lines, trunk->line);
}

static void on_begin(struct calls *calls, struct track *track, struct call *call)
{
	struct pass *pass = (struct pass *)calls;
	const struct example *example = map_get(&pass->of_file.examples->by_id,
						example_id(&pass->of_file, call));
	struct kept_line *line;

	blame_ops.begin(calls, track, call);
	trunk_of(call)->line = add_child(pass, place_above(call));
	if (!example)
		return;
	line = line_at(pass, (struct place){ .call = call });
	line->example = line;
	line->to_share = MAX(line->weight, example->weight);
	line->reach = MAX(line->reach, example->weight);
	line->per_ns = MAX(line->per_ns, example->weight / (double)MAX(example->ns, 1));
	weigh(line, example->weight);
	/* A function should have at least one call to show, even if that has little beneath it. */
	if (example->is_first)
		line->weight = MAX(line->weight, example->weight * KEPT_WEIGHT_MAX);
}

static void on_open(struct calls *calls, struct track *track, struct call *call)
{
	struct kept_line *line = trunk_of(call)->line;
	struct pass *pass = (struct pass *)calls;

	if (!line)
		return;
	put_time(pass->out, "still open after ", example_age(&pass->of_file, call));
	line->result = take_text(pass);
}

/* Lets go of the chain of failed calls beneath @line. */
static void release_causes(struct pass *pass, struct kept_line *line)
{
	struct kept_line *cause = line->cause;

	line->cause = NULL;
	while (cause) {
		struct kept_line *next = cause->cause;

		cause->cause = NULL;
		kept_line_release(pass->lines, cause);
		cause = next;
	}
}

/*
 * However many calls failed before it, the last failed callee most likely explains a failure. So
 * each call holds that one until it is known whether an example fails with it.
 */
static void note_failure(struct pass *pass, struct kept_line *line)
{
	struct kept_line *parent = line->parent;

	line->flags |= LINE_FAILED;
	weigh_notable(line);
	if (line->example == line) {
		for (struct kept_line *cause = line->cause; cause; cause = cause->cause)
			weigh(cause, line->weight);
	}
	if (!parent || !parent->reach || parent->flags & LINE_HANDOFF) {
		release_causes(pass, line);
		return;
	}
	release_causes(pass, parent);
	parent->cause = line;
	line->holders++;
}

static void describe_call(struct pass *pass, const struct call *call, enum call_end how,
			  const struct kft_event *exit)
{
	const struct kft_event *entry = &call->entry.event;
	const struct blame *blame = &pass->of_file.blame;
	struct kept_line *line = trunk_of(call)->line;

	line->id = example_id(&pass->of_file, call);
	line->func = example_func(&pass->of_file, call);
	line->request = call->request->number;
	line->start_ns = source_elapsed_ns(blame->source, entry->ns);
	line->flags |= call_spans_gap(&blame->calls, call) ? LINE_SPANS_GAP : 0;
	if (!call->is_gap_mark && !put_args(pass->out, blame->source, entry))
		put_string(pass->out, "()");
	line->text = take_text(pass);
	if (!line->parent || line->parent->flags & LINE_HANDOFF) {
		put_actor(pass->out, entry, kft_event_level(entry));
		line->actor = take_text(pass);
	}
	if (!exit) {
		line->result = line->result ?: xstrdup(call_endings[how]);
		return;
	}
	put_result(pass->out, "= ", blame->source, exit);
	put_counters(pass->out, exit);
	line->result = take_text(pass);
	if (line->flags & LINE_FAILED && !strstr(line->result ?: "", blame->result.name)) {
		writer_printf(pass->out, "%s (%s%s)", line->result ?: "", blame->result.name,
			      blame->result.guessed ? ", guessed" : "");
		free(line->result);
		line->result = take_text(pass);
	}
}

static void on_end(struct calls *calls, struct track *track, struct call *call, enum call_end how,
		   const struct kft_event *exit)
{
	struct pass *pass = (struct pass *)calls;
	struct trunk *above = trunk_at(place_above(call));
	struct kept_line *line = trunk_of(call)->line;
	u64 ns;
	bool timed = example_time(&pass->of_file, exit, &ns);

	blame_ops.end(calls, track, call, how, exit);
	/* Of a call without a duration, only the time of its callees is known. */
	if (above)
		above->children_ns += timed ? ns : trunk_of(call)->children_ns;
	if (!line)
		return;
	if (timed)
		set_time(line, ns);
	else if (how != CALL_INFERRED)
		weigh_notable(line);
	if (exit && pass->of_file.blame.result.kind == RESULT_ERROR)
		note_failure(pass, line);
	else
		release_causes(pass, line);
	if (kept_line_stays(pass->lines, line))
		describe_call(pass, call, how, exit);
	close_trunk(pass, trunk_of(call));
}

/* A line that waits keeps those above it, so one that is too light to stay begins a tree. */
static struct kept_line *add_handoff(struct pass *pass, struct place queuer)
{
	struct kept_line *line = add_child(pass, queuer);

	if (line) {
		weigh_notable(line);
		if (!kept_line_stays(pass->lines, line)) {
			kept_line_close(pass->lines, line);
			line = NULL;
		}
	}
	line = line ?: add_line(pass, NULL);
	line->flags = LINE_HANDOFF;
	return line;
}

/* The time of a run counts in the call inside which it begins, so that call's tree shows it too. */
static struct kept_line *add_to_host(struct pass *pass, const struct handoff *run)
{
	struct kept_line *queued = lines_of(run)->trunk.line;
	struct kept_line *line = add_child(pass, place_of_host(run));

	if (!line)
		return NULL;
	line->flags = LINE_HANDOFF;
	weigh_notable(line);
	line->shows = queued;
	queued->holders++;
	queued->example = queued;
	queued->to_share = MAX(queued->weight, line->weight);
	queued->reach = MAX(queued->reach, line->reach);
	queued->per_ns = MAX(queued->per_ns, line->per_ns);
	return line;
}

static void end_run(struct pass *pass, const struct handoff *run)
{
	struct trunk *trunk = &lines_of(run)->trunk, *host = trunk_at(place_of_host(run));
	struct kept_line *line = lines_of(run)->in_host;

	if (host)
		host->children_ns += trunk->children_ns;
	if (!run->end_lost)
		set_plain_time(pass, trunk->line, run->end_ns - run->start_ns);
	if (!line)
		return;
	if (!run->end_lost)
		set_plain_time(pass, line, run->end_ns - run->start_ns);
	if (kept_line_stays(pass->lines, line)) {
		put_string(pass->out, "runs ");
		put_handoff_name(pass->out, pass->of_file.blame.source, run);
		writer_printf(pass->out, " of request %llu", run->request->number);
		line->text = take_text(pass);
	}
	kept_line_close(pass->lines, line);
}

static void on_handoff(struct calls *calls, struct track *track, struct handoff *handoff,
		       const struct kft_event *step)
{
	struct handoff_lines *of_handoff = lines_of(handoff);
	struct pass *pass = (struct pass *)calls;
	struct place queuer = calls_place_on(handoff->queue_lost ? NULL : track);

	blame_ops.handoff(calls, track, handoff, step);
	if (handoff->state == HANDOFF_RAN) {
		end_run(pass, handoff);
		return;
	}
	/* The run that queued it can be over, as with a timer that restarts itself. */
	if (handoff->parent && handoff->parent != queuer.run)
		queuer = (struct place){ .run = handoff->parent };
	if (!of_handoff->trunk.line)
		of_handoff->trunk.line = add_handoff(pass, queuer);
	if (handoff->state == HANDOFF_RUNNING)
		of_handoff->in_host = add_to_host(pass, handoff);
	of_handoff->step = *step;
}

static void describe_handoff(struct pass *pass, const struct handoff *handoff)
{
	const struct kft_event *step = &lines_of(handoff)->step;
	const struct blame *blame = &pass->of_file.blame;

	put_string(pass->out, "--> ");
	put_handoff_name(pass->out, blame->source, handoff);
	put_string(pass->out, ": ");
	if (handoff->state == HANDOFF_RAN)
		put_run(pass->out, handoff, step);
	else if (handoff->state == HANDOFF_JOINED || handoff->state == HANDOFF_UNFOLLOWED)
		put_handoff_refusal(pass->out, blame->source, handoff);
	else
		put_no_run(pass->out, &blame->calls, handoff, step);
	if (handoff->end_lost)
		put_string(pass->out, "; no end recorded");
	lines_of(handoff)->trunk.line->text = take_text(pass);
}

static void on_handoff_end(struct calls *calls, struct handoff *handoff)
{
	struct pass *pass = (struct pass *)calls;

	blame_ops.handoff_end(calls, handoff);
	if (kept_line_stays(pass->lines, lines_of(handoff)->trunk.line))
		describe_handoff(pass, handoff);
	close_trunk(pass, &lines_of(handoff)->trunk);
}

/* Adds a line for a sleep that has just ended, a marker, a trigger, a tracepoint or a log line. */
static void on_other(struct calls *calls, const struct kft_event *event)
{
	const struct sleep *sleep = event->type == KFT_REC_SCHED ? calls->sched.sleep : NULL;
	bool is_text = event->type == KFT_REC_MARKER || event->type == KFT_REC_TRIGGER;
	const struct event_kind *kind = event_kind_of(event);
	struct pass *pass = (struct pass *)calls;
	struct kept_line *line;

	if (blame_ops.other)
		blame_ops.other(calls, event);
	line = sleep || is_text || kind ? add_child(pass, calls->place) : NULL;
	if (!line)
		return;
	if (sleep)
		set_plain_time(pass, line, sleep->sleeping_ns + sleep->runnable_ns);
	else if (event->type != KFT_REC_TRACEPOINT)
		weigh_notable(line);
	if (kept_line_stays(pass->lines, line)) {
		if (sleep) {
			put_sleep(pass->out, sleep, 0);
		} else if (kind) {
			kind->put_text(pass->out, calls->ahead.source, event);
		} else {
			put_string(pass->out, event->type == KFT_REC_MARKER ?
					      "tracing_mark_write: " : "trigger: ");
			put_escaped(pass->out, event->text, event->text_size, 0);
		}
		line->text = take_text(pass);
	}
	kept_line_close(pass->lines, line);
}

int kept_lines_read(struct kept_lines *lines, struct examples *examples)
{
	struct pass pass = { .of_file.examples = examples, .lines = lines };
	struct calls_ops ops = blame_ops;
	int err;

	ops.call_size += sizeof(struct trunk);
	ops.handoff_size += sizeof(struct handoff_lines);
	ops.begin = on_begin;
	ops.end = on_end;
	ops.other = on_other;
	ops.handoff = on_handoff;
	ops.handoff_end = on_handoff_end;
	pass.out = writer_open_bytes(&pass.text);
	err = examples_read(&pass.of_file, &ops, on_open);
	writer_close(pass.out);
	bytes_free(&pass.text);
	return err;
}
