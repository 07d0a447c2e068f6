// SPDX-License-Identifier: GPL-2.0
#include "calls/diff_drafts.h"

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

struct draft *draft_begin(struct builder *builder, struct draft *parent, enum node_kind kind,
			  u32 label, const struct kft_event *event)
{
	struct draft *draft = builder->spare ?: xcalloc(1, sizeof(*draft));
	u32 flags;

	builder->spare = draft->parent;
	draft->parent = parent;
	draft->holders = 1;
	draft->position = ROOT_POSITION;
	draft->nr_children = 0;
	draft->error = 0;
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
	flags = follows_gap(builder, parent) ? AFTER_GAP : 0;
	bytes_add(&parent->children, &flags, sizeof(flags));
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
			   (u64)(node->flags & (NODE_FAILED | NODE_OPEN)) << 32) + draft->error;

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
	u32 id;

	if (draft->node.flags & (NODE_FAILED | NODE_OPEN))
		draft->node.flags |= NODE_HOLDS_FAILURE;
	draft->node.shape = shape_of(builder, draft);
	whole->size = 0;
	bytes_add(whole, &draft->node, sizeof(draft->node));
	bytes_add(whole, draft->fields.data, draft->fields.size);
	bytes_add(whole, draft->children.data, draft->children.size);
	id = intern(&builder->trees->nodes, whole->data, whole->size);
	interned(&builder->trees->nodes, id)->mark |= 1U << builder->side;
	return id;
}

static void draft_recycle(struct builder *builder, struct draft *draft)
{
	draft->parent = builder->spare;
	builder->spare = draft;
}

void draft_close(struct builder *builder, struct draft *draft)
{
	if (follows_gap(builder, draft))
		draft->node.flags |= NODE_CUT;
	if (draft->parent && draft->node.kind == NODE_CALL)
		draft->parent->last_ns = builder->calls.now_ns;
}

void draft_put(struct builder *builder, struct draft *draft)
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

bool draft_cancel(struct builder *builder, struct draft *draft)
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

static bool is_empty(const struct diff_item *result)
{
	enum type_kind kind = result->type ? type_plain(result->type)->kind : TYPE_VOID;

	return !result->number && !result->text && (kind == TYPE_POINTER || kind == TYPE_BOOL);
}

void draft_add_result(struct builder *builder, struct draft *draft, const struct kft_event *exit)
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
	if (result.kind != RESULT_ERROR)
		return;
	draft->node.flags |= NODE_FAILED;
	draft->error = result.number;
}
