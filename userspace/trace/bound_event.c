// SPDX-License-Identifier: GPL-2.0
#include "base/array.h"
#include "trace/bound_event.h"

/* The fields of a layout, and which of them belong to a parameter or to the result. */
struct layout_fields {
	struct field fields[FIELDS_MAX];
	bool used[FIELDS_MAX];
	unsigned int count;
};

static u8 use_field(struct layout_fields *layout, const char *name, bool string)
{
	u8 i;

	for (i = 0; name && i < layout->count; i++) {
		const struct field *field = &layout->fields[i];

		if ((field->type.form == KFT_FORM_STRING) == string && !strcmp(field->name, name)) {
			layout->used[i] = true;
			return i;
		}
	}
	return NO_FIELD;
}

static void bind_slots(struct binding *binding, struct layout_fields *layout)
{
	const struct signature *signature = binding->signature;
	const struct slot *slots = binding->is_exit ? &signature->result : signature->parameters;
	unsigned int i, j;

	binding->nr_slots = binding->is_exit ? !!slots->type : signature->nr_parameters;
	binding->slots = xcalloc(binding->nr_slots ?: 1, sizeof(*binding->slots));
	for (i = 0; i < binding->nr_slots; i++) {
		struct bound_slot *bound_slot = &binding->slots[i];
		const struct slot *slot = &slots[i];

		bound_slot->slot = slot;
		bound_slot->name = slot->name ? xstrdup(slot->name) : xasprintf("param%u", i + 1);
		bound_slot->string = use_field(layout, slot->string, true);
		bound_slot->ioctl_role = ioctl_role(binding->function.symbol, slot);
		for (j = 0; j < slot->nr_pieces && j < VALUE_SPANS_MAX; j++) {
			if (slot->pieces[j].source == PIECE_FETCHED)
				bound_slot->fields[j] = use_field(layout, slot->pieces[j].name,
								  false);
		}
	}
}

static bool is_parameter(const struct signature *signature, const char *name)
{
	unsigned int i;

	for (i = 0; i < signature->nr_parameters; i++) {
		if (!strcmp(signature->parameters[i].name ?: "", name))
			return true;
	}
	return false;
}

/*
 * Returns the C type of an extra value whose name is an expression, or NULL. A name in a
 * hand-written rule may look like an expression by chance, so the sizes must agree too.
 */
static const struct type *type_of(const struct binding *binding, struct signatures *signatures,
				  const struct field *field)
{
	const struct type *type;

	if (!signatures || !binding->function.symbol || field->type.form == KFT_FORM_STRING ||
	    (binding->signature && is_parameter(binding->signature, field->name)))
		return NULL;
	type = signatures->expression(signatures, binding->function.symbol, field->name);
	return type && (field->type.count || type->size == field_size(field)) ? type : NULL;
}

static void bind_extras(struct binding *binding, struct signatures *signatures,
			const struct layout_fields *layout)
{
	unsigned int i, j;

	for (i = 0; i < layout->count; i++) {
		const struct field *field = &layout->fields[i];

		if (layout->used[i])
			continue;
		array_add(binding->extras, binding->nr_extras,
			  (struct extra){ *field, type_of(binding, signatures, field), (u8)i });
		for (j = 0; j < binding->nr_slots; j++)
			binding->slots[j].shadowed |= !strcmp(binding->slots[j].name, field->name);
	}
}

static struct binding *binding_new(struct source *source, const struct kft_event *event, bool raw)
{
	struct signatures *signatures = raw ? NULL : source->signatures;
	struct binding *binding = xcalloc(1, sizeof(*binding));
	struct layout_fields layout = { 0 };

	binding->layout = event->layout;
	binding->raw = raw;
	binding->is_exit = event->type == KFT_REC_EXIT;
	symbols_search(source->symbols, event->func, event->ns, &binding->function);
	if (signatures && binding->function.symbol)
		binding->signature = signatures->function(signatures, binding->function.symbol);
	if (event->values)
		layout.count = layouts_fields((const char *)source->layouts.data, event->layout,
					      layout.fields);
	binding->nr_fields = layout.count;
	if (binding->signature)
		bind_slots(binding, &layout);
	bind_extras(binding, signatures, &layout);
	return binding;
}

static const struct binding *binding_of(struct source *source, const struct kft_event *event,
					bool raw)
{
	bool is_exit = event->type == KFT_REC_EXIT;
	/* For one layout, each function, kind of event and presence of values has its own key. */
	u64 key = (event->func << 2 | (u64)is_exit << 1 | !event->values) +
		  event->layout * 65537ULL;
	struct binding *first = map_get(&source->bindings, key), *binding;

	for (binding = first; binding; binding = binding->next) {
		const struct symbol_answer *function = &binding->function;

		if (binding->layout == event->layout && function->address == event->func &&
		    binding->raw == raw && event->ns >= function->from_ns &&
		    (event->ns < function->until_ns || function->until_ns == FOR_EVER))
			return binding;
	}
	binding = binding_new(source, event, raw);
	binding->next = first;
	map_put(&source->bindings, key, binding);
	return binding;
}

static inline void bind_event(struct bound_event *bound, struct source *source,
			      const struct kft_event *event, bool raw)
{
	unsigned int offset = 0, count = 0;

	bound->event = event;
	bound->binding = binding_of(source, event, raw);
	while (event->values && count < FIELDS_MAX &&
	       kft_event_value(event, &offset, &bound->fetched[count]))
		count++;
	bound->nr_fetched = count;
}

void bound_event_init(struct bound_event *bound, struct source *source,
		      const struct kft_event *event)
{
	bind_event(bound, source, event, source->raw);
}

void bound_event_init_typed(struct bound_event *bound, struct source *source,
			    const struct kft_event *event)
{
	bind_event(bound, source, event, false);
}

/* Finds the bytes of @piece in the event. Returns false if they were not recorded. */
static bool find_piece(const struct bound_event *bound, const struct piece *piece, u8 field,
		       struct span *span)
{
	const struct kft_event *event = bound->event;
	const struct kft_fetched *fetched;
	u32 size = sizeof(u64);

	span->io = false;
	if (piece->source == PIECE_ARGUMENT && piece->number < event->nr_args) {
		span->data = event->args + piece->number * sizeof(u64);
	} else if (piece->source == PIECE_RETVAL && event->type == KFT_REC_EXIT) {
		span->data = (const u8 *)&event->retval;
	} else if (piece->source == PIECE_CONSTANT) {
		span->data = (const u8 *)&piece->number;
	} else {
		fetched = piece->source == PIECE_FETCHED ? bound_event_field(bound, field) : NULL;
		if (!fetched)
			return false;
		span->data = fetched->status == KFT_VALUE_FAULT ? NULL : fetched->data;
		span->io = kft_value_is_io(fetched);
		size = span->data ? fetched->size : piece->size;
	}
	span->offset = piece->offset;
	span->size = MIN(size, piece->size);
	return span->size;
}

void bound_event_slot(const struct bound_event *bound, const struct bound_slot *bound_slot,
		      struct value *value)
{
	const struct slot *slot = bound_slot->slot;
	unsigned int i;

	value->type = slot->type;
	value->nr_spans = 0;
	for (i = 0; i < slot->nr_pieces && i < VALUE_SPANS_MAX; i++)
		value->nr_spans += find_piece(bound, &slot->pieces[i], bound_slot->fields[i],
					      &value->spans[value->nr_spans]);
}

bool source_is_typed(struct source *source, const struct kft_event *event)
{
	return binding_of(source, event, source->raw)->signature;
}

bool source_result(struct source *source, const struct kft_event *exit, struct value *result)
{
	struct bound_event bound;

	bound_event_init(&bound, source, exit);
	if (!bound.binding->nr_slots)
		return false;
	bound_event_slot(&bound, bound.binding->slots, result);
	return true;
}

void bindings_free(void *first)
{
	struct binding *binding, *next;

	for (binding = first; binding; binding = next) {
		next = binding->next;
		while (binding->nr_slots)
			free(binding->slots[--binding->nr_slots].name);
		free(binding->slots);
		free(binding->extras);
		pool_free(&binding->pool);
		free(binding);
	}
}
