// SPDX-License-Identifier: GPL-2.0
/* The walk over a recording that makes the items of a timeline, in whichever format. */
#include "views/event_format.h"
#include "views/event_kinds.h"
#include "views/perfetto_gpu.h"
#include "views/perfetto_markers.h"
#include "views/perfetto_sched.h"
#include "views/profile_columns.h"
#include "views/values.h"

struct pass {
	struct calls calls;	/* first, so that a callback can cast to this struct */
	struct lanes lanes;
	struct markers markers;
	struct gpu_lanes gpu;
	struct states states;
	struct source *source;
	struct item item;	/* the one that is being written */
	struct json *json;	/* its arguments */
	char address[NUMBER_MAX];	/* its name, if its function has none */
};

struct slice {
	struct lane *lane;
	u64 start_ns;
	bool wanted;		/* set for a gap mark once a child of it has been written */
	bool is_open;		/* it counts in its lane's @open_calls */
	bool has_states;	/* it has done states_enter() */
};

struct hop {
	struct lane *queuer;	/* NULL if the QUEUE is not in the trace */
	u32 queue_cpu;
	struct lane *runner;	/* set while the run has done states_enter() */
};

static struct pass *pass_of(struct calls *calls)
{
	return (struct pass *)calls;
}

static void write_tail_callers(struct pass *pass, const struct kft_event *event, unsigned int level)
{
	struct kft_event entry;

	for (unsigned int i = 0; frames_tail_caller(event, level, i, &entry); i++) {
		const struct symbol *symbol = source_func(pass->source, &entry);

		char *name __free(free) = symbol ? xasprintf("%s [tail call]", symbol->name) :
						   xasprintf("0x%llx [tail call]", entry.func);

		json_string(pass->json, NULL, name);
	}
}

static void write_stack(struct pass *pass, const struct kft_event *event)
{
	if (event->nr_frames) {
		json_array(pass->json, "stack");
		for (unsigned int i = 0; i < event->nr_frames; i++) {
			struct kft_frame frame = kft_event_frame(event, i);

			write_tail_callers(pass, event, i);
			json_symbol(pass->json, NULL,
				    source_frame_symbol(pass->source, frame, event->ns),
				    frame.address);
		}
		json_end_array(pass->json);
	}
	json_stack_flags(pass->json, event->stack_flags);
}

/* Makes the next item an instant, and returns it. */
static struct item *new_item(struct pass *pass, const char *category, u64 ns)
{
	pass->item = (struct item){ .category = category, .ns = ns };
	return &pass->item;
}

static void name_after(struct pass *pass, const struct symbol *symbol, u64 address)
{
	struct item *item = &pass->item;

	item->name = symbol ? symbol->name : pass->address;
	item->name_size = symbol ? symbol->name_size :
				   (size_t)(format_hex(pass->address, address) - pass->address);
	item->is_plain = true;
}

static void open_item(struct pass *pass, struct lane *lane, u32 cpu)
{
	pass->item.has_args = true;
	pass->json = lanes_open(&pass->lanes, lane, &pass->item);
	json_u64(pass->json, "cpu", cpu);
}

static void close_item(struct pass *pass)
{
	lanes_close(&pass->lanes, &pass->item);
}

/* Names the item after the function of @event, and opens it. */
static void open_function(struct pass *pass, struct lane *lane, const struct kft_event *event)
{
	const struct symbol *symbol = source_func(pass->source, event);

	name_after(pass, symbol, event->func);
	open_item(pass, lane, event->cpu);
	if (symbol && symbol->image->id)
		json_plain(pass->json, "module", symbol->image->name, symbol->image->name_size);
}

static void open_entry(struct pass *pass, struct lane *lane, const struct kft_event *entry)
{
	open_function(pass, lane, entry);
	json_symbol(pass->json, "caller", source_caller(pass->source, entry), entry->caller);
	json_args(pass->json, pass->source, entry);
	write_stack(pass, entry);
}

static void write_result(struct pass *pass, const struct kft_event *exit)
{
	json_result(pass->json, pass->source, exit);
	pass->item.duration_ns = &exit->duration_ns;
}

/* Whether the states of the thread are shown during a selected call or run on @lane. */
static bool shows_states(const struct pass *pass, const struct lane *lane)
{
	return pass->source->info.sched && lane->tid && !lane->level &&
	       !pass->calls.selection->by_duration;
}

static void on_begin(struct calls *calls, struct track *track, struct call *call)
{
	const struct kft_event *entry = &call->entry.event;
	struct slice *slice = (struct slice *)call->data;
	struct pass *pass = pass_of(calls);
	struct lane *lane = lanes_get(&pass->lanes, entry);

	slice->wanted = call->selected;
	slice->lane = lane;
	lane->users++;
	slice->is_open = call->is_gap_mark ||
			 (call->selected && !(entry->call & KFT_CALL_INFERRED));
	if (!slice->is_open) {
		slice->start_ns = MAX(lane->reached_ns, entry->ns);
		return;
	}
	if (lane->api)
		gpu_lanes_end_calls(&pass->gpu, lane, entry->ns + 1);
	lane->open_calls++;
	/* A gap mark has the time of its first call, which should keep that time. */
	slice->start_ns = lane_begin_slice(lane, entry->ns - (call->is_gap_mark && entry->ns));
	slice->has_states = call->selected && shows_states(pass, lane);
	if (slice->has_states)
		states_enter(&pass->states, lane, entry);
}

static struct item *new_slice(struct pass *pass, const struct slice *slice, const char *category,
			      u64 end_ns)
{
	struct item *item = new_item(pass, category, slice->start_ns);

	item->shape = SHAPE_SLICE;
	item->end_ns = lane_end_slice(&pass->lanes, slice->lane, end_ns);
	return item;
}

static void leave_call(struct pass *pass, const struct slice *slice, const struct kft_event *entry,
		       const struct kft_event *exit)
{
	struct lane *lane = slice->lane;

	if (slice->is_open && lane->api)
		gpu_lanes_end_calls(&pass->gpu, lane,
				    exit ? entry->ns + exit->duration_ns : lane->reached_ns);
	if (slice->has_states)
		states_leave(&pass->states, lane, exit);
	lane->open_calls -= slice->is_open;
	lane->users--;
}

/* A call is written at its end, since only then is it known whether it has a duration. */
static void on_end(struct calls *calls, struct track *track, struct call *call, enum call_end how,
		   const struct kft_event *exit)
{
	const struct slice *slice = (const struct slice *)call->data;
	const struct kft_event *entry = &call->entry.event;
	struct pass *pass = pass_of(calls);

	leave_call(pass, slice, entry, exit);
	if (slice->wanted && call->is_gap_mark) {
		/* It ends with the last call under it. */
		item_name(new_slice(pass, slice, "gap", 0), GAP_MARK);
		lanes_write(&pass->lanes, slice->lane, &pass->item);
		return;
	}
	if (!slice->wanted ||
	    !selection_has_duration(calls->selection, exit ? exit->duration_ns : 0))
		return;
	if (call_is_unplaced(call)) {
		((struct slice *)call->parent->data)->wanted = true;
		calls->losses.unplaced++;
	}
	if (exit) {
		new_slice(pass, slice, "call", entry->ns + exit->duration_ns);
	} else if (how == CALL_INFERRED) {
		new_item(pass, "entry", slice->start_ns);
	} else {
		calls->losses.unreturned++;
		new_item(pass, "unreturned", slice->start_ns)->suffix = " (no return recorded)";
	}
	open_entry(pass, slice->lane, entry);
	if (exit) {
		write_result(pass, exit);
		if (calls->split)
			json_time_split(pass->json, "time", calls->split);
		json_flag(pass->json, "spans_gap", call_spans_gap(calls, call));
	}
	if (pass->source->info.follow)
		json_u64(pass->json, "request", call->request->number);
	close_item(pass);
}

static void on_orphan(struct calls *calls, struct track *track, const struct kft_event *exit)
{
	struct pass *pass = pass_of(calls);

	if (!selection_has_duration(calls->selection, exit->duration_ns))
		return;
	calls->losses.orphans++;
	new_item(pass, "return", exit->ns)->suffix = " (no entry recorded)";
	open_function(pass, lanes_get(&pass->lanes, exit), exit);
	write_result(pass, exit);
	close_item(pass);
}

/* Names the item after the link or the callback of @handoff, and writes it. */
static void write_step(struct pass *pass, struct lane *lane, u32 cpu, const struct handoff *handoff)
{
	const struct symbol *symbol = symbols_find(pass->source->symbols, handoff->func,
						   handoff->start_ns);

	name_after(pass, symbol, handoff->func);
	if (*handoff->link || !handoff->func) {
		item_name(&pass->item, *handoff->link ? handoff->link : kft_via_name(handoff->via));
		pass->item.is_plain = false;
	}
	open_item(pass, lane, cpu);
	json_string(pass->json, "via", kft_via_name(handoff->via));
	if (handoff->func)
		json_symbol(pass->json, "func", symbol, handoff->func);
	json_hex(pass->json, "object", handoff->object);
	json_u64(pass->json, "queued_ns", handoff->wait_ns);
	json_flag(pass->json, "device", handoff->flags & KFT_HANDOFF_DEVICE);
	json_flag(pass->json, "queue_lost", handoff->queue_lost);
	json_u64(pass->json, "request", handoff->request->number);
	close_item(pass);
}

/* An arrow joins two instants, since a viewer draws it only from and to the edges of an item. */
static void write_handoff(struct pass *pass, const struct handoff *handoff, struct lane *runner,
			  const struct kft_event *start)
{
	const struct hop *hop = (const struct hop *)handoff->data;
	struct arrows arrow = lanes_arrows(&pass->lanes, "handoff", !!hop->queuer);

	if (hop->queuer) {
		new_item(pass, "queue", MIN(handoff->queued_ns, start->ns))->suffix = " (queued)";
		pass->item.arrows = arrow;
		write_step(pass, hop->queuer, hop->queue_cpu, handoff);
	}
	arrow.end_here = true;
	new_item(pass, "handoff", start->ns)->suffix = " (starts)";
	pass->item.arrows = arrow;
	write_step(pass, runner, start->cpu, handoff);
}

static void on_handoff(struct calls *calls, struct track *track, struct handoff *handoff,
		       const struct kft_event *step)
{
	struct hop *hop = (struct hop *)handoff->data;
	struct pass *pass = pass_of(calls);

	if (handoff->state == HANDOFF_WAITING) {
		hop->queuer = lanes_get(&pass->lanes, step);
		hop->queuer->users++;
		hop->queue_cpu = step->cpu;
	} else if (handoff->state == HANDOFF_RUNNING && handoff->selected) {
		struct lane *lane = lanes_get(&pass->lanes, step);

		if (selection_has_duration(calls->selection, handoff->wait_ns))
			write_handoff(pass, handoff, lane, step);
		hop->runner = shows_states(pass, lane) ? lane : NULL;
		if (hop->runner)
			states_enter(&pass->states, lane, step);
	} else if (handoff->state == HANDOFF_RAN && hop->runner) {
		states_leave(&pass->states, hop->runner, step);
	}
}

static void on_handoff_end(struct calls *calls, struct handoff *handoff)
{
	const struct hop *hop = (const struct hop *)handoff->data;

	if (hop->queuer)
		hop->queuer->users--;
}

/* Writes the wake-up that ended @sleep, with an arrow to where the thread of @lane runs again. */
static void write_wake(struct pass *pass, struct lane *lane, const struct sleep *sleep,
		       const struct kft_event *resume)
{
	struct arrows arrow = lanes_arrows(&pass->lanes, "wake", 1);

	item_name(new_item(pass, "wake", MIN(sleep->wake->ns, resume->ns)), "wake");
	pass->item.arrows = arrow;
	open_item(pass, lanes_get(&pass->lanes, sleep->wake), sleep->wake->cpu);
	json_u64(pass->json, "tid", lane->tid);
	write_stack(pass, sleep->wake);
	close_item(pass);

	arrow.end_here = true;
	item_name(new_item(pass, "resume", resume->ns), "resume");
	pass->item.arrows = arrow;
	open_item(pass, lane, resume->cpu);
	json_u64(pass->json, "sleeping_ns", sleep->sleeping_ns);
	json_u64(pass->json, "runnable_ns", sleep->runnable_ns);
	close_item(pass);
}

/* A SCHED event need not be about its own task, and only the track tells more than the tid. */
static void add_sched(struct pass *pass, const struct kft_event *event)
{
	const struct track *track = pass->calls.place.track;
	const struct sleep *sleep = pass->calls.sched.sleep;
	struct kft_event subject = { .cpu = event->cpu };
	struct lane *lane;

	if (!track || kft_event_sched(event).what >= KFT_SCHED_IRQ_ENTER)
		return;
	subject.pid = track->pid;
	subject.tid = track->tid;
	memcpy(subject.comm, track->comm, sizeof(subject.comm));
	lane = lanes_get(&pass->lanes, &subject);
	states_add(&pass->states, lane, event);
	if (sleep && sleep->wake && pass->calls.selected && !pass->calls.selection->by_duration)
		write_wake(pass, lane, sleep, event);
}

static void write_gap(struct pass *pass, const struct kft_event *gap)
{
	item_name(new_item(pass, "lost", gap->ns), "lost events");
	open_item(pass, lanes_get(&pass->lanes, gap), gap->cpu);
	json_u64_or_null(pass->json, "count", gap->count, gap->count);
	if (gap->count && gap->until_ns >= gap->ns)
		json_u64(pass->json, "duration_ns", gap->until_ns - gap->ns);
	json_causes(pass->json, gap);
	close_item(pass);
}

static void write_trigger(struct pass *pass, const struct kft_event *trigger)
{
	struct item *item = new_item(pass, "trigger", trigger->ns);

	item->shape = SHAPE_PROCESS_INSTANT;
	item->name = trigger->text;
	item->name_size = trigger->text_size;
	open_item(pass, lanes_get(&pass->lanes, trigger), trigger->cpu);
	if (trigger->func)
		json_symbol(pass->json, "func", source_func(pass->source, trigger), trigger->func);
	write_stack(pass, trigger);
	close_item(pass);
}

/* Writes a tracepoint or a line of the log. */
static void write_line(struct pass *pass, const struct kft_event *event)
{
	const struct event_kind *kind = event_kind_of(event);

	item_name(new_item(pass, kind->json_type, event->ns),
		  event->type != KFT_REC_TRACEPOINT ? kind->json_type :
		  tracepoint_of(&pass->source->tracepoints, event)->short_name);
	pass->item.is_plain = false;
	open_item(pass, lanes_get(&pass->lanes, event), event->cpu);
	kind->put_json(pass->json, pass->source, event);
	close_item(pass);
}

static void on_other(struct calls *calls, const struct kft_event *event)
{
	struct pass *pass = pass_of(calls);
	bool wanted = calls->selected;

	pass->markers.gap_until_ns = calls->gaps.until_ns;
	if (event->type == KFT_REC_MARKER) {
		markers_add(&pass->markers, event, wanted);
	} else if (event->type == KFT_REC_SCHED) {
		add_sched(pass, event);
	} else if (event->type >= EVENT_GPU && event->type <= EVENT_FAULT) {
		wanted = wanted && selection_has_duration(calls->selection, event->duration_ns);
		gpu_lanes_add(&pass->gpu, event, wanted);
	} else if (event->type == KFT_REC_LOST && wanted) {
		write_gap(pass, event);
	} else if (event->type == KFT_REC_TRIGGER && wanted) {
		write_trigger(pass, event);
	} else if (event->type == KFT_REC_ENTRY && wanted && !calls->selection->by_duration) {
		new_item(pass, "entry", event->ns);
		open_entry(pass, lanes_get(&pass->lanes, event), event);
		close_item(pass);
	} else if (event_kind_of(event) && wanted && !calls->selection->by_duration) {
		write_line(pass, event);
	}
}

static const struct calls_ops ops = {
	.call_size = sizeof(struct slice),
	.handoff_size = sizeof(struct hop),
	.begin = on_begin,
	.end = on_end,
	.orphan = on_orphan,
	.other = on_other,
	.handoff = on_handoff,
	.handoff_end = on_handoff_end,
};

void perfetto_add(struct perfetto *timeline, struct source *source, struct selection *selection)
{
	struct pass pass = {
		.calls = { .ops = &ops, .ahead.source = source, .selection = selection },
		.calls.losses = timeline->losses,
		.lanes = { .timeline = timeline, .source = source },
		.markers.lanes = &pass.lanes,
		.gpu.lanes = &pass.lanes,
		.states = { .lanes = &pass.lanes, .calls = &pass.calls },
		.source = source,
	};

	if (!timeline->sources)
		timeline->format->start(timeline);
	selection_check(selection, source);
	pass.calls.ahead.frames = frames_new_for_tail_calls(source);
	while (!timeline->out->error && calls_next(&pass.calls))
		;
	pass.states.at_end = true;
	calls_finish(&pass.calls);
	frames_free(pass.calls.ahead.frames);
	timeline->losses = pass.calls.losses;
	states_finish(&pass.states);
	gpu_lanes_finish(&pass.gpu);
	markers_finish(&pass.markers);
	lanes_finish(&pass.lanes);
	selection_finish(selection);
	timeline->sources++;
}

void perfetto_finish(struct perfetto *timeline)
{
	char *caveat __free(free) = losses_caveat(&timeline->losses);

	timeline->format->finish(timeline, caveat);
}
