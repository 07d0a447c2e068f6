// SPDX-License-Identifier: GPL-2.0
#include "views/ustack.h"

static const struct {
	const char *key, *text;
} marks[USTACK_FIRST_FRAME] = {
	[USTACK_LOST] = { "ustack_lost", " => (user stack lost)\n" },
	[USTACK_CUT] = { "ustack_cut", " => ... (user stack cut)\n" },
	[USTACK_BROKEN] = { "ustack_broken", " => ... (user stack cannot be unwound)\n" },
};

void put_ustack(struct writer *out, const struct source *source, const struct kft_event *entry)
{
	const struct user_frame *frame = ustacks_frame(&source->ustacks, entry->ustack);

	for (; frame; frame = frame->caller) {
		const char *func = frame->func ?: "??", *file = basename(frame->object);

		put_string(out, " => ");
		put_escaped(out, func, strlen(func), 0);
		put_string(out, " [");
		put_escaped(out, file, strlen(file), 0);
		put_char(out, '+');
		put_hex(out, frame->offset);
		put_string(out, "]\n");
	}
	put_string(out, marks[ustacks_end(&source->ustacks, entry->ustack)].text ?: "");
}

void json_ustack(struct json *json, const struct source *source, const struct kft_event *entry)
{
	const struct user_frame *frame = ustacks_frame(&source->ustacks, entry->ustack);
	const char *mark = marks[ustacks_end(&source->ustacks, entry->ustack)].key;

	json_array(json, "ustack");
	for (; frame; frame = frame->caller) {
		json_object(json, NULL);
		json_string(json, "func", frame->func);
		json_string(json, "object", frame->object);
		json_u64(json, "offset", frame->offset);
		json_end_object(json);
	}
	json_end_array(json);
	if (mark)
		json_bool(json, mark, true);
}
