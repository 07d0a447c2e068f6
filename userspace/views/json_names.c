// SPDX-License-Identifier: GPL-2.0
#include "base/message.h"
#include "views/json_names.h"

static void add_text(struct json_names *names, const char *text, bool trusted)
{
	for (; *text && !names->full; text++) {
		names->members[names->size++] = trusted ? *text : plain_char(*text);
		names->full = names->size == sizeof(names->members);
	}
}

void json_names_add(struct json_names *names, unsigned int depth, const char *name)
{
	size_t before = names->size;

	add_text(names, before ? ",\"" : "\"", true);
	for (unsigned int i = 0; i <= depth; i++) {
		char index[NUMBER_MAX];

		if (names->path[i].name) {
			add_text(names, i ? "." : "", true);
			add_text(names, names->path[i].name, false);
		} else {
			snprintf(index, sizeof(index), "[%u]", names->path[i].count - 1);
			add_text(names, index, true);
		}
	}
	add_text(names, "\":\"", true);
	add_text(names, name, false);
	add_text(names, "\"", true);
	if (names->full)
		names->size = before;
}

void json_names_write(const struct json_names *names, struct json *json, const char *key)
{
	if (!names->size && !names->full)
		return;
	json_object(json, key);
	json->needs_comma = names->size;
	put_bytes(json->out, names->members, names->size);
	if (names->full)
		json_null(json, "...");
	json_end_object(json);
}
