// SPDX-License-Identifier: GPL-2.0
#include "base/message.h"
#include "calls/conventions.h"
#include "calls/diff_tree.h"
#include "calls/open_calls.h"

/* A node that is not complete yet. That of a call outlives the call while its hand-offs wait. */
struct draft {
	struct draft *parent;	/* or the next spare draft */
	u32 index;		/* among the parent's children */
	u32 holders;		/* one for itself until it ends, and one for each child draft */
	u64 position;
	u64 last_ns;		/* when it began, or a child last began or ended */
	u32 nr_children;
	struct diff_spot *spot;
	struct bytes fields, children;
	struct diff_node node;
};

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

struct builder {
	struct calls calls;	/* first, so that a callback can cast to this struct */
	struct diff_trees *trees;
	struct diff_run *run;
	int side;
	bool finding;		/* this is the second reading, which makes no nodes */
	struct conventions conventions;
	struct map labels;	/* struct func_label, by symbol */
	struct ordered_map tasks;
	struct draft *root, *spare;
	struct bytes scratch;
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

static const struct func_label *func_label_of(struct builder *builder, u64 address, u64 ns)
{
	const struct symbol *symbol = symbols_find(builder->run->source->symbols, address, ns);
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

static bool follows_gap(const struct builder *builder, const struct draft *draft)
{
	return builder->calls.gaps.until_ns > draft->last_ns;
}

/* Returns false if the user ignores the result. */
static bool add_fields(struct builder *builder, struct draft *draft, const struct kft_event *event)
{
	struct diff_values *values = &builder->trees->values;
	bool counts = diff_values_read(values, builder->run->source, event, &builder->side);
	size_t size = values->nr_items * sizeof(struct diff_field);
	struct diff_field *fields = (void *)bytes_reserve(&draft->fields, size);

	for (size_t i = 0; i < values->nr_items; i++)
		fields[i] = values->items[i].field;
	draft->fields.size += size;
	draft->node.nr_fields += values->nr_items;
	return counts;
}

/* @event is NULL for the root. */
static struct draft *draft_begin(struct builder *builder, struct draft *parent, enum node_kind kind,
				 u32 label, const struct kft_event *event)
{
	struct draft *draft = builder->spare ?: xcalloc(1, sizeof(*draft));

	builder->spare = draft->parent;
	draft->parent = parent;
	draft->holders = 1;
	draft->position = ROOT_POSITION;
	draft->nr_children = 0;
	draft->fields.size = 0;
	draft->children.size = 0;
	draft->node = (struct diff_node){ .label = label, .kind = kind };
	if (!parent)
		return draft;
	draft->index = parent->nr_children++;
	draft->position = child_position(parent->position, draft->index);
	draft->last_ns = kind == NODE_TASK ? 0 : event->ns;
	draft->spot = builder->finding ? map_get(&builder->run->spots, draft->position) : NULL;
	if (draft->spot) {
		event_keep(&draft->spot->entry, event);
		draft->spot->exit.event.type = 0;
	}
	parent->holders++;
	if (builder->finding)
		return draft;
	bytes_add(&parent->children, &(u32){ follows_gap(builder, parent) ? AFTER_GAP : 0 }, 4);
	parent->last_ns = event->ns;
	if (parent == builder->root && kind != NODE_TASK && event_context(event))
		draft->node.flags = NODE_INTERRUPT;
	if (kind == NODE_CALL || kind == NODE_EVENT)
		add_fields(builder, draft, event);
	draft->node.nr_args = draft->node.nr_fields;
	builder->run->calls += kind == NODE_CALL || kind == NODE_EVENT;
	return draft;
}

/* The mark of a shape has a bit for each run. Above those it says which parent saw it last. */
static u32 shape_of(struct builder *builder, struct draft *draft)
{
	struct diff_trees *trees = builder->trees;
	const u32 *children = (const u32 *)draft->children.data;
	struct diff_node *node = &draft->node;
	u32 stamp = ++trees->stamp << 2, shape;
	u64 key = hash_mix(node->kind == NODE_TASK ? 0 : node->label,
			   (u64)(node->flags & (NODE_FAILED | NODE_OPEN)) << 32);

	for (u32 i = 0; i < draft->nr_children; i++) {
		const struct diff_node *child = diff_node(trees, children[i]);
		u32 *mark = &interned(&trees->shapes, child->shape)->mark;

		if ((*mark & ~3U) != stamp)
			key += hash_mix(0, child->shape);
		*mark = (*mark & 3) | stamp;
		node->flags |= child->flags & NODE_HOLDS_FAILURE;
	}
	shape = intern(&trees->shapes, &key, sizeof(key));
	interned(&trees->shapes, shape)->mark |= 1U << builder->side;
	return shape;
}

static u32 make_node(struct builder *builder, struct draft *draft)
{
	struct bytes *whole = &builder->scratch;

	if (draft->node.flags & (NODE_FAILED | NODE_OPEN))
		draft->node.flags |= NODE_HOLDS_FAILURE;
	draft->node.shape = shape_of(builder, draft);
	whole->size = 0;
	bytes_add(whole, &draft->node, sizeof(draft->node));
	bytes_add(whole, draft->fields.data, draft->fields.size);
	bytes_add(whole, draft->children.data, draft->children.size);
	return intern(&builder->trees->nodes, whole->data, whole->size);
}

static void draft_recycle(struct builder *builder, struct draft *draft)
{
	draft->parent = builder->spare;
	builder->spare = draft;
}

/* Notes that @draft will get no more children of its own. */
static void draft_close(struct builder *builder, struct draft *draft)
{
	if (follows_gap(builder, draft))
		draft->node.flags |= NODE_CUT;
	if (draft->parent && draft->node.kind == NODE_CALL)
		draft->parent->last_ns = builder->calls.now_ns;
}

static void draft_put(struct builder *builder, struct draft *draft)
{
	while (draft && !--draft->holders) {
		struct draft *parent = draft->parent;
		u32 id = builder->finding ? 0 : make_node(builder, draft);

		if (id && parent)
			((u32 *)parent->children.data)[draft->index] |= id;
		else if (id)
			builder->run->root = id;
		draft_recycle(builder, draft);
		draft = parent;
	}
}

/* Takes back a call that turns out not to be selected, unless it is the path to one that is. */
static bool draft_cancel(struct builder *builder, struct draft *draft)
{
	struct draft *parent = draft->parent;

	if (draft->nr_children || draft->index + 1 != parent->nr_children)
		return false;
	parent->nr_children--;
	parent->holders--;
	if (!builder->finding) {
		parent->children.size -= sizeof(u32);
		if (((u32 *)parent->children.data)[draft->index])
			parent->last_ns = 0;
		builder->run->calls--;
	}
	draft_recycle(builder, draft);
	return true;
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
		if (!builder->finding && kind == NODE_CALL)
			++*(scope->unplaced ? &builder->run->unplaced : &builder->run->housekeeping);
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
	func = func_label_of(builder, entry->func, entry->ns);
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

static bool is_empty(const struct diff_item *result)
{
	enum type_kind kind = result->type ? type_plain(result->type)->kind : TYPE_VOID;

	return !result->number && !result->text && (kind == TYPE_POINTER || kind == TYPE_BOOL);
}

static void add_result(struct builder *builder, struct draft *draft, const struct kft_event *exit)
{
	const struct diff_values *values = &builder->trees->values;
	struct result result;

	draft->node.flags |= NODE_RETURNED;
	if (!add_fields(builder, draft, exit))
		return;
	if (values->nr_items && is_empty(values->items))
		draft->node.flags |= NODE_EMPTY;
	if (!exit->retval || looks_like_address(exit->retval))
		return;
	conventions_classify(&builder->conventions, builder->run->source, exit, &result);
	if (result.kind == RESULT_ERROR)
		draft->node.flags |= NODE_FAILED;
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
		add_result(builder, draft, exit);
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
		enter(builder, &scope, NODE_CALL, func_label_of(builder, event->func, event->ns)->label,
		      event);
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
		diff_name(&builder->trees->values, func_label_of(builder, step->func, step->ns)->label);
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
