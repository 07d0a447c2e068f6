// SPDX-License-Identifier: GPL-2.0
#include "views/diff.h"
#include "views/status.h"
#include "views/values.h"

static struct shown_node shown_at(const struct diff *diff, int side, u32 id, u64 position)
{
	const struct diff_run *run = &diff->trees.runs[side];
	const struct diff_spot *spot = map_get(&run->spots, position);

	return (struct shown_node){
		diff_node(&diff->trees, id), diff_label(&diff->trees, id), &diff->trees.values,
		run->source, spot,
		&spot->entry.event, spot->exit.event.type ? &spot->exit.event : NULL,
		diff_children(&diff->trees, id).count,
	};
}

struct shown_node shown_pair(const struct diff *diff, const struct diff_pair *pair, int side)
{
	return shown_at(diff, side, pair->nodes[side], pair->positions[side]);
}

struct shown_node shown_child(const struct diff *diff, const struct diff_pair *parent, int side,
			      u32 index)
{
	return shown_at(diff, side, diff_list(diff, parent, side).ids[index],
			child_position(parent->positions[side], index));
}

struct shown_node shown_place(const struct diff *diff, const struct difference *difference)
{
	int side = !!difference->count[BAD];

	if (!side && difference->parent->parent)
		return shown_pair(diff, difference->parent, BAD);
	return shown_child(diff, difference->parent, side, difference->first[side]);
}

const struct diff_pair **shown_path(const struct diff_pair *pair, size_t *count)
{
	const struct diff_pair **path;

	*count = 0;
	for (const struct diff_pair *at = pair; at->parent; at = at->parent)
		++*count;
	path = xcalloc(*count + 1, sizeof(*path));
	for (size_t i = *count; i--; pair = pair->parent)
		path[i] = pair;
	return path;
}

struct unequal_value *unequal_values(struct diff *diff, const struct shown_node nodes[2],
				     bool results, size_t *count)
{
	struct diff_values *values = &diff->trees.values;
	const struct kft_event *good = results ? nodes[GOOD].exit : nodes[GOOD].entry;
	const struct kft_event *bad = results ? nodes[BAD].exit : nodes[BAD].entry;
	struct diff_field *fields __free(free) = NULL;
	struct diff_item *items __free(free) = NULL;
	struct unequal_value *unequal = NULL;
	size_t nr_items;

	*count = 0;
	if (!good || !bad || !nodes[GOOD].node->nr_fields || !nodes[BAD].node->nr_fields)
		return NULL;
	diff_values_read(values, nodes[BAD].source, bad, NULL);
	nr_items = values->nr_items;
	items = xcalloc(nr_items + 1, sizeof(*items));
	fields = xcalloc(nr_items + 1, sizeof(*fields));
	for (size_t i = 0; i < nr_items; i++) {
		items[i] = values->items[i];
		fields[i] = items[i].field;
	}
	diff_values_read(values, nodes[GOOD].source, good, NULL);
	for (size_t i = 0; i < values->nr_items; i++) {
		const struct diff_item *item = &values->items[i];
		const struct diff_field *other =
			diff_field_differs(&item->field, fields, nr_items, i);

		if (other && (!diff_field_is_unsure(values, other) ||
			      (results && (nodes[GOOD].node->flags ^ nodes[BAD].node->flags) &
					  NODE_FAILED)))
			array_add(unequal, *count, (struct unequal_value){
				diff_name(values, other->name), { *item, items[other - fields] },
			});
	}
	return unequal;
}

void print_diff_item(struct writer *out, struct json *json, const struct shown_node *node,
		     const struct diff_item *item)
{
	struct source *source = node->source;
	struct printer printer = printer_start(out, json);
	struct span span = { (const u8 *)&item->number, .size = sizeof(u64) };
	struct value value = { item->type, 1, { span } };
	struct ioctl_call call = {
		.function = source_func(source, node->entry), .symbols = source->symbols,
		.role = item->ioctl_role,
	};
	const struct symbol *symbol = item->field.is_target && !item->type ?
		symbols_find(source->symbols, item->number, node->entry->ns) : NULL;
	char text[VALUE_NAME_MAX];

	printer.names = &source->value_names;
	printer.ns = node->entry->ns;
	printer.release = source->info.machine.release;
	if (call.role && print_value_name(&printer, value_names_command(printer.names, text,
									item->number, call)))
		return;
	if (!json && item->type && !item->text &&
	    !strcmp(diff_name(node->values, item->field.name), RESULT_NAME) &&
	    print_status(&printer, source, node->exit, &value))
		return;
	if (item->text)
		print_string(&printer, item->text, item->size, false);
	else if (symbol)
		print_name(&printer, symbol->name);
	else if (item->type)
		print_value(&printer, &value);
	else if (item->field.is_raw)
		print_hex(&printer, item->number);
	else
		print_integer(&printer, item->number, -item->number <= ERRNO_MAX);
}
