// SPDX-License-Identifier: GPL-2.0
#include <limits.h>

#include "base/memory.h"
#include "base/message.h"
#include "base/number.h"
#include "trace/tracepoints.h"

#define NAME_MAX_SIZE	160

void tracepoint_release(struct tracepoint *tracepoint)
{
	for (size_t i = 0; i < tracepoint->nr_fields; i++)
		free(tracepoint->fields[i].name);
	free(tracepoint->fields);
	free(tracepoint->format);
	free(tracepoint->name);
}

static void free_tracepoint(void *tracepoint)
{
	tracepoint_release(tracepoint);
	free(tracepoint);
}

/* @text is as format_finder.format() gives it. */
static struct tracepoint *add(struct tracepoints *all, u32 number, const char *text)
{
	struct tracepoint *tracepoint = xcalloc(1, sizeof(*tracepoint));
	size_t size = strcspn(text, "\n");
	const char *colon;

	tracepoint->name = make_plain(xasprintf("%.*s", size < NAME_MAX_SIZE ? (int)size :
						NAME_MAX_SIZE, text));
	colon = strchr(tracepoint->name, ':');
	tracepoint->short_name = colon ? colon + 1 : tracepoint->name;
	if (text[size] && text[size + 1])
		tracepoint->format = xstrdup(text + size + 1);
	map_put(&all->by_number, number, tracepoint);
	return tracepoint;
}

static bool load_entry(struct tracepoints *all, char *entry)
{
	const char *kind = strsep(&entry, " "), *key = strsep(&entry, " ");
	u64 number;

	if (!strcmp(kind, "event")) {
		if (!entry || !parse_number(key, 10, &number) || number > USHRT_MAX)
			return false;
		if (!map_get(&all->by_number, number))
			add(all, (u32)number, entry);
	} else if (!strcmp(kind, "string")) {
		if (!entry || !parse_number(key, 16, &number))
			return false;
		if (!map_get(&all->constants, number))
			map_put(&all->constants, number, xstrdup(entry));
	}
	return true;
}

bool tracepoints_load(struct tracepoints *all, const struct bytes *contents)
{
	bool is_sound = true;

	for (size_t at = 0, size; at < contents->size; at += size + 1) {
		char *entry = (char *)contents->data + at;

		size = strlen(entry);
		is_sound &= load_entry(all, entry);
	}
	return is_sound;
}

static struct tracepoint *find(struct tracepoints *all, u32 number)
{
	char *text __free(free) = all->finder ? all->finder->format(all->finder, number) : NULL;

	if (text) {
		bytes_printf(&all->found, "event %u %s", number, text);
		bytes_add(&all->found, "", 1);
	} else {
		text = xasprintf("tracepoint_%u", number);
	}
	return add(all, number, text);
}

struct tracepoint *tracepoint_of(struct tracepoints *all, const struct kft_event *event)
{
	u32 number = kft_event_tracepoint(event);
	struct tracepoint *tracepoint = map_get(&all->by_number, number) ?: find(all, number);

	if (!tracepoint->is_parsed && tracepoint->format)
		tracepoint_parse(tracepoint);
	tracepoint->is_parsed = true;
	return tracepoint;
}

const char *tracepoints_constant(struct tracepoints *all, u64 address)
{
	char *text = map_get(&all->constants, address);

	if (!text && all->finder) {
		text = all->finder->constant(all->finder, address);
		if (text) {
			bytes_printf(&all->found, "string %llx %s", address, text);
			bytes_add(&all->found, "", 1);
		}
		map_put(&all->constants, address, text ?: xstrdup(""));
	}
	return text && *text ? text : NULL;
}

void tracepoints_free(struct tracepoints *all)
{
	map_clear(&all->by_number, free_tracepoint);
	map_clear(&all->constants, free);
	bytes_free(&all->found);
	if (all->finder)
		all->finder->release(all->finder);
	all->finder = NULL;
}

const u8 *tracepoint_bytes(const struct tracepoint_field *field, const struct kft_event *event,
			   size_t *size)
{
	size_t offset = field->offset, end = offset + field->size;
	u16 location[2];

	if (end > event->body_size)
		return NULL;
	/* A last field of no size takes the rest of the record. */
	*size = field->size ?: event->body_size - offset;
	if (field->place != TRACEPOINT_IN_PLACE) {
		memcpy(location, event->body + offset, sizeof(location));
		offset = location[0] + (field->place == TRACEPOINT_REL_LOC ? end : 0);
		*size = location[1];
	}
	return offset + *size <= event->body_size ? event->body + offset : NULL;
}

u64 tracepoint_item(const struct tracepoint_field *field, const u8 *bytes)
{
	unsigned int unused = 64 - 8U * field->item_size;
	u64 value = 0;

	memcpy(&value, bytes, field->item_size);
	return field->is_signed ? (u64)((s64)(value << unused) >> unused) : value;
}

bool tracepoint_address(const struct tracepoint_field *field, enum tracepoint_kind kind,
			const struct kft_event *event, u64 *address)
{
	size_t size;
	const u8 *bytes = field->kind == kind ? tracepoint_bytes(field, event, &size) : NULL;

	if (bytes)
		*address = tracepoint_item(field, bytes);
	return bytes;
}
