// SPDX-License-Identifier: GPL-2.0
#include "calls/calls.h"
#include "calls/pruning.h"

/* What the options say of a function. The last bit only tells a cached answer from none. */
enum { NEVER = 1, CONDITIONAL = 2, ROOT = 4, KNOWN = 8 };

/* An open call that matters to the events beneath it. */
struct marked_call {
	u64 func;
	u32 stamp;
	u16 depth;		/* as recorded */
	u16 hidden;		/* how many calls were taken out, from the outermost to this one */
	u16 base;		/* the depth, once pruned, from which levels are counted */
	bool is_hidden;
	bool is_tail;
	bool in_scope;		/* it is a root that was admitted, or is beneath one */
};

struct pruned_track {
	struct marked_call *marks;	/* the outermost first */
	size_t count, room;
	unsigned int runs;		/* open ones; their calls are beneath a root */
	u64 seen;			/* the number of the latest call when it had an event */
};

struct pruner {
	struct stream stream;	/* first, so that a callback can cast to this struct */
	struct source *source, *from;
	struct pruning *pruning;
	struct condition_pass pass;
	const struct pattern_list *roots;
	struct pattern_list recorded_roots;
	struct map functions;		/* by symbol */
	struct ordered_map tracks;	/* by event_track() */
	size_t sweep_at;
	u64 nr_calls, taken_out;
	struct kft_event event;
};

static unsigned int function_of(struct pruner *pruner, const struct kft_event *event)
{
	const struct symbol *symbol = source_func(pruner->source, event);
	size_t bits = (size_t)map_get(&pruner->functions, (size_t)symbol);

	if (!bits) {
		const char *name = symbol ? symbol->name : "";
		const char *image = symbol ? symbol->image->name : "";

		bits = KNOWN | NEVER * patterns_match(&pruner->pruning->notrace, name, image) |
		       CONDITIONAL * !!conditions_match(&pruner->pruning->conditions, symbol) |
		       ROOT * patterns_match(pruner->roots, name, image);
		map_put(&pruner->functions, (size_t)symbol, (void *)bits);
	}
	return (unsigned int)bits;
}

static bool is_admitted(struct pruner *pruner, struct kft_event *entry, unsigned int function)
{
	if (function & NEVER)
		return false;
	if (!(function & CONDITIONAL))
		return true;
	/* A frame of a backtrace must not be given the arguments of an earlier call that passed. */
	entry->state |= KFT_STATE_CHOSEN;
	return conditions_hold(&pruner->pass, entry, pruner->nr_calls);
}

/* Drops the tracks that were last seen before the call *@context, and those with nothing open. */
static bool drop_track(void *value, void *context)
{
	struct pruned_track *track = value;

	if ((track->count || track->runs) && track->seen >= *(u64 *)context)
		return false;
	free(track->marks);
	free(track);
	return true;
}

/* Tasks that die inside a call leave their track behind, so those that stay quiet go in the end. */
static void sweep_tracks(struct pruner *pruner)
{
	u64 since = 0;

	ordered_sweep(&pruner->tracks, drop_track, &since);
	while (pruner->tracks.count > 2 * TRACKS_MAX) {
		since += (pruner->nr_calls - since) / 8 + 1;
		ordered_sweep(&pruner->tracks, drop_track, &since);
	}
	pruner->sweep_at = 2 * pruner->tracks.count + 1024;
}

static struct pruned_track *track_of(struct pruner *pruner, const struct kft_event *event)
{
	struct pruned_track *track = map_get(&pruner->tracks.by_key, event_track(event));

	if (!track) {
		if (pruner->tracks.count >= pruner->sweep_at)
			sweep_tracks(pruner);
		track = xcalloc(1, sizeof(*track));
		ordered_add(&pruner->tracks, event_track(event), track);
	}
	track->seen = pruner->nr_calls;
	return track;
}

/* Ends the marked calls that an event at @depth shows to be over. Returns the innermost left. */
static struct marked_call mark_around(const struct pruner *pruner, struct pruned_track *track,
				      unsigned int depth)
{
	while (track->count && track->marks[track->count - 1].depth >= depth)
		track->count--;
	if (track->count)
		return track->marks[track->count - 1];
	/* All that was recorded is beneath the recording's own roots. */
	return (struct marked_call){
		.in_scope = track->runs || pruner->roots == &pruner->recorded_roots
	};
}

static void push_mark(struct pruned_track *track, const struct marked_call *mark)
{
	if (track->count == track->room) {
		track->room = 2 * track->room + 4;
		track->marks = xrealloc(track->marks, track->room, sizeof(*mark));
	}
	track->marks[track->count++] = *mark;
}

static bool is_too_deep(const struct pruner *pruner, const struct marked_call *around,
			unsigned int depth)
{
	u64 most = pruner->pruning->max_depth;

	return most && around->in_scope && depth >= around->base + most;
}

static bool keep_call(struct pruner *pruner, struct kft_event *call)
{
	struct pruning *pruning = pruner->pruning;
	struct pruned_track *track = track_of(pruner, call);
	struct marked_call around = mark_around(pruner, track, call->depth), mark = around;
	unsigned int function = function_of(pruner, call);
	bool is_first = !call->depth && !track->runs;
	bool is_root = function & ROOT && (is_first || !around.in_scope);
	bool too_deep = is_too_deep(pruner, &around, call->depth - around.hidden);

	pruner->nr_calls++;
	mark.func = call->func;
	mark.stamp = call->stamp;
	mark.depth = call->depth;
	mark.is_hidden = false;
	call->depth -= around.hidden;
	call->call &= ~(CALL_PRUNED | CALL_REFUSED_ROOT | CALL_ADMITTED_ROOT);
	/* A function that was jumped to is a tail call only if all that was taken out is too. */
	if (around.is_hidden && around.depth + 1 == mark.depth && !around.is_tail)
		call->call &= ~KFT_CALL_TAIL;
	mark.is_tail = call->call & KFT_CALL_TAIL;

	if (is_root) {
		mark.in_scope = is_admitted(pruner, call, function);
		mark.base = call->depth;
		call->call |= mark.in_scope ? CALL_ADMITTED_ROOT : CALL_REFUSED_ROOT;
		pruning->dropped_root |= function & NEVER;
		pruning->kept_others |= !(function & CONDITIONAL);
	} else if (too_deep || !is_admitted(pruner, call, function)) {
		call->call |= CALL_PRUNED;
		mark.is_hidden = !pruning->only_marks &&
				 (!is_first || !pruner->source->info.follow);
		mark.hidden += mark.is_hidden;
		if (!too_deep && !(function & (NEVER | ROOT)) && !pruning->no_root)
			pruning->no_root = conditions_match(&pruning->conditions,
							    source_func(pruner->source, call));
	} else if (!(function & CONDITIONAL)) {
		pruning->kept_others = true;
	}
	if (is_root || mark.is_hidden)
		push_mark(track, &mark);
	call->count = pruner->taken_out;
	pruner->taken_out = mark.is_hidden ? pruner->taken_out + 1 : 0;
	return !mark.is_hidden;
}

/* An exit whose entry was lost stays unless its function or its depth alone rules it out. */
static bool keep_exit(struct pruner *pruner, struct kft_event *exit)
{
	struct pruned_track *track = track_of(pruner, exit);
	struct marked_call own = mark_around(pruner, track, exit->depth + 1U);
	struct marked_call around = mark_around(pruner, track, exit->depth);
	bool is_marked = own.depth == exit->depth && own.func == exit->func &&
			 own.stamp == exit->stamp;
	bool is_first = !exit->depth && !track->runs;

	exit->depth -= around.hidden;
	if (is_marked)
		return !own.is_hidden;
	return !is_too_deep(pruner, &around, exit->depth) &&
	       (!(function_of(pruner, exit) & NEVER) || (is_first && pruner->source->info.follow));
}

/* Moves an event that falls inside a call up with that call. */
static void move_up(struct pruner *pruner, struct kft_event *event)
{
	unsigned int step = event->type == KFT_REC_HANDOFF ? kft_event_handoff(event).what :
							     KFT_HANDOFF_QUEUE;
	struct pruned_track *track;

	if (step == KFT_HANDOFF_CANCEL)
		return;
	track = track_of(pruner, event);
	if (step == KFT_HANDOFF_END) {
		track->runs -= !!track->runs;
		return;
	}
	event->depth -= mark_around(pruner, track, event->depth).hidden;
	track->runs += step == KFT_HANDOFF_START;
}

static bool keep_event(struct pruner *pruner, struct kft_event *event)
{
	switch (event->type) {
	case KFT_REC_CALL:
		return keep_call(pruner, event);
	case KFT_REC_EXIT:
		return keep_exit(pruner, event) || pruner->pruning->only_marks;
	case KFT_REC_ENTRY:
		if (is_admitted(pruner, event, function_of(pruner, event)))
			return true;
		event->call |= CALL_PRUNED;
		return pruner->pruning->only_marks;
	case KFT_REC_HANDOFF:
	case KFT_REC_TRACEPOINT:
	case KFT_REC_LOG:
		move_up(pruner, event);
		return true;
	default:
		return true;
	}
}

static const struct kft_event *next_event(struct stream *stream)
{
	struct pruner *pruner = (struct pruner *)stream;
	const struct kft_event *event;

	while ((event = source_next(pruner->from))) {
		pruner->event = *event;
		if (keep_event(pruner, &pruner->event))
			return &pruner->event;
	}
	return NULL;
}

static void release(void *stream)
{
	struct pruner *pruner = stream;
	u64 all = ~0ULL;

	ordered_sweep(&pruner->tracks, drop_track, &all);
	map_clear(&pruner->functions, NULL);
	patterns_free(&pruner->recorded_roots);
	bytes_free(&pruner->pass.refused);
	source_close(pruner->from);
	free(pruner);
}

void pruning_apply(struct pruning *pruning, const struct pattern_list *roots, struct source *source)
{
	struct pruner *pruner = xcalloc(1, sizeof(*pruner));

	*pruner = (struct pruner){
		.stream = { .next = next_event, .release = release },
		.source = source, .from = source_detach(source), .pruning = pruning,
		.pass = { .conditions = &pruning->conditions, .source = source },
		.roots = roots->count ? roots : &pruner->recorded_roots,
	};
	patterns_collect(&pruner->recorded_roots, metadata_get(&source->header, "setting:roots"),
			 NULL);
	source_add_stream(source, &pruner->stream);
}

void pruning_free(struct pruning *pruning)
{
	if (!pruning)
		return;
	patterns_free(&pruning->notrace);
	patterns_free(&pruning->conditional);
	conditions_free(&pruning->conditions);
	free(pruning);
}
