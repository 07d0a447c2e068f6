// SPDX-License-Identifier: GPL-2.0
#include "base/message.h"
#include "calls/diff_drafts.h"
#include "calls/open_calls.h"

/* What a call or a hand-off means for the calls beneath it. */
struct scope {
	struct draft *into;	/* their parent, or NULL if they are outermost */
	bool owns;		/* @into is its own draft */
	bool unplaced;		/* their callers were lost */
	bool housekeeping;	/* it is the kernel's interrupt or scheduler code */
};

struct func_label {
	u32 label;
	bool is_part;		/* GCC has split it off the function of that name */
	bool in_module;
	bool intrudes;
	bool is_schedule;
};

static u32 label_of(struct builder *builder, char *text)
{
	u32 label = intern(&builder->trees->values.names, make_plain(text), strlen(text) + 1);

	free(text);
	return label;
}

/*
 * Whether @name begins an interrupt or a preemption, which can come anywhere. Some of these run
 * before the preempt count shows an interrupt, so they seem to be the task's own calls.
 */
static bool intrudes(const char *name)
{
	static const char *const globs[] = {
		"irq_enter", "irq_enter_rcu", "irq_exit", "irq_exit_rcu", "__irq_exit_rcu",
		"__sysvec_*", "__common_interrupt", "__do_softirq", "handle_softirqs",
		"gic_handle_irq", "do_interrupt_handler", "irqtime_account_irq", "tick_irq_enter",
		"*_cond_resched", "*preempt_schedule*", "rcu_all_qs",
	};

	for (size_t i = 0; i < ARRAY_SIZE(globs); i++) {
		if (kft_name_matches(globs[i], name))
			return true;
	}
	return false;
}

static const struct func_label *func_label_of(struct builder *builder,
					      const struct kft_event *event)
{
	const struct symbol *symbol = source_func(builder->run->source, event);
	struct func_label *func = map_get(&builder->labels, (size_t)symbol);
	const char *name = symbol ? symbol->name : "?";

	if (func)
		return func;
	func = xcalloc(1, sizeof(*func));
	func->label = label_of(builder, xasprintf("%.*s", (int)kft_base_length(name), name));
	func->is_part = strstr(name, ".part.");
	func->in_module = symbol && symbol->image->id;
	func->intrudes = !func->in_module && intrudes(name);
	func->is_schedule = !func->in_module && !strcmp(name, "schedule");
	map_put(&builder->labels, (size_t)symbol, func);
	return func;
}

/* Returns the parent of an outermost @event. Threads such as "kworker/0:1" stand in for each other. */
static struct draft *outermost(struct builder *builder, const struct kft_event *event)
{
	struct draft *task;

	if (event_context(event) || !event->tid || strchr(event->comm, '/'))
		return builder->root;
	task = map_get(&builder->tasks.by_key, event->tid);
	if (!task) {
		task = draft_begin(builder, builder->root, NODE_TASK,
				   label_of(builder, xstrdup(event->comm)), event);
		ordered_add(&builder->tasks, event->tid, task);
	}
	return task;
}

static struct scope *scope_of(struct call *call)
{
	return (struct scope *)call->data;
}

static struct scope *scope_of_run(struct handoff *run)
{
	return (struct scope *)run->data;
}

/* Returns the scope inside @call or @run, whichever began later. Both may be NULL. */
static struct scope scope_in(struct call *call, struct handoff *run)
{
	struct scope scope = { 0 };

	if (call && call->run == run)
		scope = *scope_of(call);
	else if (run)
		scope = *scope_of_run(run);
	scope.owns = false;
	return scope;
}

/* Begins the node of @event in @scope, and makes that the scope inside it. */
static void enter(struct builder *builder, struct scope *scope, enum node_kind kind, u32 label,
		  const struct kft_event *event)
{
	if (scope->unplaced || scope->housekeeping) {
		bool counts = !builder->finding && kind == NODE_CALL;

		builder->run->unplaced += counts && scope->unplaced;
		builder->run->housekeeping += counts && !scope->unplaced;
		return;
	}
	scope->into = draft_begin(builder, scope->into ?: outermost(builder, event), kind, label,
				  event);
	scope->owns = true;
	if (scope->into->spot) {
		scope->into->spot->call = kind == NODE_CALL ? builder->calls.call_number : 0;
		scope->into->spot->request = builder->calls.request_number;
	}
}

static void leave(struct builder *builder, const struct scope *scope)
{
	if (!scope->owns)
		return;
	draft_close(builder, scope->into);
	draft_put(builder, scope->into);
}

static void begin(struct calls *calls, struct track *track, struct call *call)
{
	struct builder *builder = (struct builder *)calls;
	const struct kft_event *entry = &call->entry.event;
	struct scope *scope = scope_of(call);
	const struct func_label *func;

	if (!builder->trees->flat)
		*scope = scope_in(call->parent, call->run);
	if (call->is_gap_mark) {
		scope->unplaced = !builder->trees->flat;
		return;
	}
	if (!call->selected)
		return;
	func = func_label_of(builder, entry);
	if (func->intrudes)
		*scope = (struct scope){ .housekeeping = true };
	else if (func->in_module)
		scope->housekeeping = false;
	if (func->is_part && scope->into && scope->into->node.label == func->label)
		return;
	enter(builder, scope, NODE_CALL, func->label, entry);
	if (builder->trees->flat) {
		leave(builder, scope);
		scope->owns = false;
	}
	/* What the scheduler does depends on the other tasks. */
	scope->housekeeping |= func->is_schedule;
}

static void end(struct calls *calls, struct track *track, struct call *call, enum call_end how,
		const struct kft_event *exit)
{
	struct builder *builder = (struct builder *)calls;
	struct scope *scope = scope_of(call);
	struct draft *draft = scope->into;

	if (!scope->owns)
		return;
	if (exit && !selection_has_duration(calls->selection, exit->duration_ns) &&
	    draft_cancel(builder, draft))
		return;
	if (exit && draft->spot)
		event_keep(&draft->spot->exit, exit);
	if (exit && !builder->finding)
		draft_add_result(builder, draft, exit);
	if (how == CALL_UNFINISHED)
		draft->node.flags |= NODE_CUT;
	leave(builder, scope);
}

static void mark_open(struct calls *calls, struct track *track, struct call *call)
{
	if (scope_of(call)->owns)
		scope_of(call)->into->node.flags |= NODE_OPEN;
}

static void other(struct calls *calls, const struct kft_event *event)
{
	struct builder *builder = (struct builder *)calls;
	struct source *source = builder->run->source;
	struct scope scope = { 0 };

	if (!calls->selected)
		return;
	if (event->type == KFT_REC_ENTRY) {
		enter(builder, &scope, NODE_CALL, func_label_of(builder, event)->label, event);
	} else if (event->type == KFT_REC_TRACEPOINT) {
		const char *name = tracepoint_of(&source->tracepoints, event)->name;

		if (!builder->trees->flat)
			scope = scope_in(calls->place.call, calls->place.run);
		enter(builder, &scope, NODE_EVENT,
		      intern(&builder->trees->values.names, name, strlen(name) + 1), event);
	}
	leave(builder, &scope);
}

static void queue(struct builder *builder, struct track *track, struct handoff *handoff,
		  const struct kft_event *step)
{
	struct scope *scope = scope_of_run(handoff);
	const char *name = *handoff->link ? handoff->link :
		diff_name(&builder->trees->values, func_label_of(builder, step)->label);
	u32 label = label_of(builder, xasprintf("%s %s", kft_via_name(handoff->via), name));
	struct scope *parent = handoff->parent ? scope_of_run(handoff->parent) : NULL;

	*scope = handoff->queuer ? scope_in(track->top, track->top->run) :
				   scope_in(NULL, handoff->parent);
	/* Work that queues itself again is a loop, and so its rounds stand side by side. */
	if (handoff->flags & KFT_HANDOFF_REARM && parent && parent->owns)
		scope->into = parent->into->parent;
	enter(builder, scope, NODE_HANDOFF, label, step);
}

static void step_handoff(struct calls *calls, struct track *track, struct handoff *handoff,
			 const struct kft_event *step)
{
	struct builder *builder = (struct builder *)calls;
	struct scope *scope = scope_of_run(handoff);

	if (builder->trees->flat)
		return;
	if (handoff->queue_lost)
		scope->unplaced = true;
	else if (handoff->state <= HANDOFF_JOINED && handoff->selected)
		queue(builder, track, handoff, step);
	if (scope->owns && handoff->state == HANDOFF_RAN)
		draft_close(builder, scope->into);
}

static void end_handoff(struct calls *calls, struct handoff *handoff)
{
	struct scope *scope = scope_of_run(handoff);
	bool waits = handoff->state == HANDOFF_WAITING;
	/* These are not due at once, so it is chance whether they run before recording stops. */
	bool is_lazy = handoff->via == KFT_VIA_RCU || handoff->via == KFT_VIA_TIMER ||
		       handoff->via == KFT_VIA_HRTIMER || handoff->flags & KFT_HANDOFF_REARM;

	if (!scope->owns)
		return;
	if (handoff->state == HANDOFF_JOINED || handoff->state == HANDOFF_UNFOLLOWED ||
	    handoff->end_lost ||
	    (waits && (is_lazy || handoff->forgotten || handoff_spans_gap(calls, handoff) ||
		       handoff_spans_change(calls, handoff))))
		scope->into->node.flags |= NODE_CUT;
	else if (waits)
		scope->into->node.flags |= NODE_OPEN | NODE_CUT;
	else
		scope->into->node.flags |= NODE_RETURNED;
	if (scope->into->spot)
		scope->into->spot->state = handoff->state;
	draft_put((struct builder *)calls, scope->into);
}

static void end_task(struct builder *builder, struct draft *task)
{
	draft_close(builder, task);
	if (builder->calls.losses.partial || builder->calls.losses.forgotten)
		task->node.flags |= NODE_CUT;
	draft_put(builder, task);
}

static void build(struct diff_trees *trees, int side, bool finding)
{
	static const struct calls_ops ops = {
		.call_size = sizeof(struct scope), .handoff_size = sizeof(struct scope),
		.begin = begin, .end = end, .other = other,
		.handoff = step_handoff, .handoff_end = end_handoff,
	};
	struct diff_run *run = &trees->runs[side];
	struct builder builder = {
		.calls = { .ops = &ops, .ahead.source = run->source, .selection = trees->selection,
			   .follows = run->source->info.follow },
		.trees = trees, .run = run, .side = side, .finding = finding,
	};

	builder.root = draft_begin(&builder, NULL, NODE_TASK, 0, NULL);
	selection_check(trees->selection, run->source);
	while (calls_next(&builder.calls))
		;
	calls_visit_open(&builder.calls, mark_open);
	calls_finish(&builder.calls);
	selection_finish(trees->selection);
	run->losses = builder.calls.losses;
	for (size_t i = 0; i < builder.tasks.count; i++)
		end_task(&builder, builder.tasks.items[i].value);
	end_task(&builder, builder.root);

	while (builder.spare) {
		struct draft *draft = builder.spare;

		builder.spare = draft->parent;
		bytes_free(&draft->fields);
		bytes_free(&draft->children);
		free(draft);
	}
	map_clear(&builder.tasks.by_key, NULL);
	free(builder.tasks.items);
	map_clear(&builder.labels, free);
	bytes_free(&builder.scratch);
	conventions_free(&builder.conventions);
	diff_values_end_source(&trees->values);
}

void diff_tree_read(struct diff_trees *trees, int side)
{
	build(trees, side, false);
}

bool diff_tree_find_spots(struct diff_trees *trees, int side)
{
	const struct map *spots = &trees->runs[side].spots;

	build(trees, side, true);
	for (size_t i = 0; i < spots->size; i++) {
		const struct diff_spot *spot = spots->slots[i].value;

		if (spot && !spot->entry.event.type)
			return false;
	}
	return true;
}

static void free_spot(void *pointer)
{
	struct diff_spot *spot = pointer;

	event_forget(&spot->entry);
	event_forget(&spot->exit);
	free(spot);
}

void diff_trees_free(struct diff_trees *trees)
{
	for (int side = GOOD; side <= BAD; side++)
		map_clear(&trees->runs[side].spots, free_spot);
	diff_values_free(&trees->values);
	intern_free(&trees->nodes);
	intern_free(&trees->shapes);
}
