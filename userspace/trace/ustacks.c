// SPDX-License-Identifier: GPL-2.0
#include <search.h>

#include "base/memory.h"
#include "trace/ustacks.h"

/* In a chunk, the function and the object follow this, each terminated. */
struct stored_frame {
	u32 number;
	u32 caller;
	u64 offset;
};

static int by_name(const void *a, const void *b)
{
	return strcmp(a, b);
}

static const char *intern(struct ustacks *ustacks, const char *name)
{
	const char **known = tfind(name, &ustacks->names, by_name);

	return known ? *known : xtsearch(xstrdup(name), &ustacks->names, by_name);
}

enum ustack_end ustacks_end(const struct ustacks *ustacks, u32 number)
{
	const struct user_frame *frame = ustacks_frame(ustacks, number);

	if (frame)
		return frame->end;
	return number && number < USTACK_FIRST_FRAME ? number : USTACK_LOST;
}

static void add(struct ustacks *ustacks, const struct stored_frame *stored, const char *func,
		const char *object)
{
	struct user_frame *frame = xcalloc(1, sizeof(*frame));

	frame->caller = ustacks_frame(ustacks, stored->caller);
	frame->func = *func ? intern(ustacks, func) : NULL;
	frame->object = intern(ustacks, object);
	frame->offset = stored->offset;
	frame->number = stored->number;
	frame->depth = frame->caller ? frame->caller->depth + 1 : 1;
	frame->end = ustacks_end(ustacks, stored->caller);
	map_put(&ustacks->frames, frame->number, frame);
}

u32 ustacks_add(struct ustacks *ustacks, u32 caller, const char *func, const char *object,
		u64 offset, struct bytes *chunk)
{
	struct stored_frame stored = { USTACK_FIRST_FRAME + ustacks->frames.count, caller, offset };

	func = func ?: "";
	add(ustacks, &stored, func, object);
	if (chunk) {
		bytes_add(chunk, &stored, sizeof(stored));
		bytes_add(chunk, func, strlen(func) + 1);
		bytes_add(chunk, object, strlen(object) + 1);
	}
	return stored.number;
}

bool ustacks_load(struct ustacks *ustacks, const struct bytes *chunk)
{
	const char *text = (const char *)chunk->data;
	size_t at = 0;

	while (at + sizeof(struct stored_frame) < chunk->size) {
		const struct user_frame *caller;
		struct stored_frame stored;
		const char *func, *object;

		memcpy(&stored, text + at, sizeof(stored));
		func = text + at + sizeof(stored);
		object = func + strlen(func) + 1;
		if (object >= text + chunk->size)
			return false;
		at = (size_t)(object - text) + strlen(object) + 1;
		caller = ustacks_frame(ustacks, stored.caller);
		if (at > chunk->size || stored.number < USTACK_FIRST_FRAME ||
		    ustacks_frame(ustacks, stored.number) ||
		    (caller && caller->depth >= USTACK_FRAMES_MAX))
			return false;
		add(ustacks, &stored, func, object);
	}
	return at == chunk->size;
}

void ustacks_free(struct ustacks *ustacks)
{
	map_clear(&ustacks->frames, free);
	tdestroy(ustacks->names, free);
	ustacks->names = NULL;
}
