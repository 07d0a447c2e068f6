// SPDX-License-Identifier: GPL-2.0
#include "calls/diff_plan.h"

#define ANY_ADDRESS	0xffff888000000000ULL
#define SMALL_BELOW	4096		/* a pointer below this is a token, such as ZERO_SIZE_PTR */
#define ROUND_SIZE	4096		/* a multiple of this is a size, and hardly ever a time */
#define NS_PER_SECOND	1000000000ULL

/* The event that is being read. */
struct reading {
	struct diff_values *values;
	struct source *source;
	const struct kft_event *event;
	const int *side;
};

static struct diff_item *add_item(const struct reading *reading, const struct leaf *leaf,
				  u64 number, u64 compared)
{
	struct diff_item *item = &reading->values->items[reading->values->nr_items++];

	*item = (struct diff_item){
		{ leaf->name, .value = hash_mix(0, compared) >> 32 }, number, .type = leaf->type,
	};
	return item;
}

static void add_text(const struct reading *reading, const struct leaf *leaf, const char *text,
		     size_t size)
{
	const char *slash = memrchr(text, '/', size);
	/* __FILE__ holds the directory of the build. */
	bool is_source = slash && size > 2 && text[size - 2] == '.' && strchr("ch", text[size - 1]) &&
			 !strcmp(diff_name(reading->values, leaf->name), "file");
	const char *from = is_source ? slash : text;
	struct diff_item *item = add_item(reading, leaf, 0, hash_bytes(from, text + size - from));

	item->field.is_target = true;
	item->text = text;
	item->size = size;
}

static void add_pointer(const struct reading *reading, const struct leaf *leaf, u64 address)
{
	const struct pointees *pointees = &reading->source->value_names.pointees;
	bool is_token = address < SMALL_BELOW || -address <= ERRNO_MAX;
	const struct symbol *symbol = NULL;
	const struct type *target;
	u32 name;

	add_item(reading, leaf, address,
		 is_token || leaf->guess == GUESS_REFUSED ? address : ANY_ADDRESS);
	if (pointees_may_hold(pointees, address))
		symbol = pointees_find(pointees, address, reading->event->ns);
	if (!symbol && !leaf->type && !is_token)
		symbol = symbols_find(reading->source->symbols, address, reading->event->ns);
	if (!symbol)
		return;
	/* An empty struct has the address of its neighbour. */
	target = leaf->type ? type_target(type_plain(leaf->type)) : NULL;
	if (target && type_is_empty(target))
		return;
	name = hash_bytes(symbol->name, kft_base_length(symbol->name));
	add_item(reading, leaf, address, name)->field.is_target = true;
}

static bool is_near(u64 number, u64 other, u64 distance)
{
	return MAX(number, other) - MIN(number, other) <= distance;
}

/* Whether @number is the time of the event, by one of the usual clocks. */
static bool looks_like_now(const struct reading *reading, u64 number)
{
	u64 ns = reading->event->ns, wall_ns = ns + reading->source->info.wall_offset_ns;

	return number >= NS_PER_SECOND && number % ROUND_SIZE &&
	       (is_near(number, ns, NS_PER_SECOND) || is_near(number, wall_ns, NS_PER_SECOND) ||
		is_near(number, wall_ns / NS_PER_SECOND, 1));
}

static bool is_own_id(const struct reading *reading, u64 number)
{
	return number > 1 && (number == reading->event->pid || number == reading->event->tid);
}

/* Whether @number is compared as it is, in spite of @guess. */
static bool always_counts(enum guess guess, u64 number)
{
	if (number && -number <= ERRNO_MAX)
		return true;
	return guess == GUESS_ADDRESS ? number < SMALL_BELOW : guess == GUESS_NONZERO && !number;
}

static void add_number(const struct reading *reading, const struct leaf *leaf, u64 number)
{
	u64 compared = number;

	if (leaf->guess == GUESS_REFUSED) {
		add_item(reading, leaf, number, number);
		return;
	}
	if (leaf->guessed && !always_counts(leaf->guess, number)) {
		if (reading->side && !looks_like_address(number))
			leaf->guessed->sums[*reading->side] += hash_mix(1, number) >> 32 | 1;
		compared = ANY_ADDRESS;
	} else if (looks_like_address(number)) {
		compared = ANY_ADDRESS;
	} else if (leaf->width == 64 && looks_like_now(reading, number)) {
		return;
	}
	add_item(reading, leaf, number, compared)->field.is_own_id = is_own_id(reading, compared);
}

static void add_raw(const struct reading *reading, const struct leaf *leaf, u64 number)
{
	u32 *held = &interned(&reading->values->names, leaf->name)->mark;
	/* An int may or may not be extended by its sign. */
	u64 compared = (u32)number;

	if (leaf->guess == GUESS_REFUSED) {
		add_item(reading, leaf, number, number);
		return;
	}
	if (looks_like_address(number)) {
		*held |= HELD_ADDRESS;
		compared = ANY_ADDRESS;
	} else if (number >> 32 && -number >> 32) {
		*held |= HELD_JUNK;
		return;
	} else if (is_own_id(reading, number)) {
		return;
	} else if ((u32)-number > ERRNO_MAX) {
		*held |= HELD_NUMBER;
	}
	add_item(reading, leaf, number, compared)->field.is_raw = true;
}

static void add_value(const struct reading *reading, const struct leaf *leaf,
		      const struct value *value)
{
	const struct span *span = value->spans;
	u64 offset = leaf->bit_offset / 8, number;

	if (leaf->kind == LEAF_TEXT) {
		for (; span < value->spans + value->nr_spans; span++) {
			const char *text;
			size_t size;

			if (!span->data || offset - span->offset > span->size ||
			    (offset - span->offset == span->size && span->size))
				continue;
			text = (const char *)span->data + (offset - span->offset);
			size = MIN(leaf->width, span->size - (offset - span->offset));
			if (!leaf->type || type_plain(leaf->type)->kind == TYPE_ARRAY)
				size = strnlen(text, size);
			add_text(reading, leaf, text, size);
			return;
		}
		return;
	}
	/* A smaller member of a union may hold a part of an address. */
	if (leaf->in_union && leaf->width < 64 &&
	    value_bytes(value, offset & ~7ULL, &number, sizeof(number)) == VALUE_KNOWN &&
	    looks_like_address(number))
		return;
	if (value_bits(value, leaf->bit_offset, leaf->width, leaf->is_signed, &number) !=
	    VALUE_KNOWN)
		return;
	if (leaf->kind == LEAF_POINTER)
		add_pointer(reading, leaf, number);
	else
		add_number(reading, leaf, number);
}

static void read_slots(const struct reading *reading, const struct plan *plan,
		       const struct bound_event *bound)
{
	struct diff_values *values = reading->values;
	struct value value;

	for (size_t i = 0; i < plan->slots_end; i++) {
		const struct leaf *leaf = &plan->leaves[i];
		const struct bound_slot *slot = &bound->binding->slots[leaf->owner];
		const struct kft_fetched *text = bound_event_field(bound, slot->string);
		size_t before = values->nr_items;

		if (!i || leaf->owner != leaf[-1].owner)
			bound_event_slot(bound, slot, &value);
		add_value(reading, leaf, &value);
		if (values->nr_items > before)
			values->items[before].ioctl_role = slot->ioctl_role;
		if (text && text->status != KFT_VALUE_FAULT) {
			values->nr_items = MIN(values->nr_items, before + 1);
			add_text(reading, leaf, (const char *)text->data, text->size);
		}
	}
}

static bool read_call(const struct reading *reading)
{
	const struct kft_event *event = reading->event;
	struct bound_event bound;
	const struct plan *plan;
	struct value value;

	bound_event_init(&bound, reading->source, event);
	plan = diff_plan(reading->values, bound.binding, NULL);
	read_slots(reading, plan, &bound);
	value.nr_spans = 1;
	for (size_t i = plan->slots_end; i < plan->extras_end; i++) {
		const struct leaf *leaf = &plan->leaves[i];
		const struct kft_fetched *fetched =
			bound_event_field(&bound, bound.binding->extras[leaf->owner].index);

		if (!fetched || fetched->status == KFT_VALUE_FAULT)
			continue;
		value.spans[0] = (struct span){ .data = fetched->data, .size = fetched->size };
		add_value(reading, leaf, &value);
	}
	for (size_t i = plan->extras_end; i < plan->count; i++) {
		const struct leaf *leaf = &plan->leaves[i];

		if (event->type == KFT_REC_EXIT)
			add_raw(reading, leaf, event->retval);
		else if (leaf->owner < event->nr_args)
			add_raw(reading, leaf, kft_word64(event->args, leaf->owner));
	}
	return !plan->result_ignored;
}

static void read_tracepoint(const struct reading *reading)
{
	struct tracepoints *all = &reading->source->tracepoints;
	const struct tracepoint *tracepoint = tracepoint_of(all, reading->event);
	const struct plan *plan = diff_plan(reading->values, NULL, tracepoint);

	for (size_t i = 0; i < plan->count; i++) {
		const struct leaf *leaf = &plan->leaves[i];
		const struct tracepoint_field *field = &tracepoint->fields[leaf->owner];
		size_t size;
		const u8 *bytes = tracepoint_bytes(field, reading->event, &size);
		const char *text = (const char *)bytes;

		if (!bytes || (leaf->kind != LEAF_TEXT && size < field->item_size))
			continue;
		if (field->kind == TRACEPOINT_CONSTANT)
			text = tracepoints_constant(all, tracepoint_item(field, bytes));
		if (leaf->kind == LEAF_TEXT)
			add_text(reading, leaf, text,
				 field->kind == TRACEPOINT_TEXT ? strnlen(text, size) : size);
		else if (leaf->kind == LEAF_NUMBER)
			add_number(reading, leaf, tracepoint_item(field, bytes));
		else if (field->kind == TRACEPOINT_CONSTANT && text)
			add_text(reading, leaf, text, strlen(text));
		else
			add_pointer(reading, leaf, tracepoint_item(field, bytes));
	}
}

bool diff_values_read(struct diff_values *values, struct source *source,
		      const struct kft_event *event, const int *side)
{
	const struct reading reading = { values, source, event, side };

	values->nr_items = 0;
	if (event->type != KFT_REC_TRACEPOINT)
		return read_call(&reading);
	read_tracepoint(&reading);
	return true;
}

const struct diff_field *diff_field_differs(const struct diff_field *field,
					    const struct diff_field *others, size_t count,
					    size_t hint)
{
	for (size_t i = 0; i < count; i++) {
		const struct diff_field *other = &others[(hint + i) % count];

		if (other->name != field->name || other->is_target != field->is_target)
			continue;
		if (other->value == field->value || (other->is_own_id && field->is_own_id))
			return NULL;
		return other;
	}
	return NULL;
}

void diff_values_free(struct diff_values *values)
{
	for (size_t i = 0; i < values->nr_patterns; i++) {
		free(values->patterns[i].function);
		free(values->patterns[i].name);
	}
	free(values->patterns);
	diff_values_end_source(values);
	intern_free(&values->names);
	map_clear(&values->guessed.by_key, free);
	free(values->guessed.items);
	free(values->items);
}
