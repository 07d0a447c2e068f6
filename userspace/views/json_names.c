// SPDX-License-Identifier: GPL-2.0
#include "views/json_names.h"
#include "views/plain.h"

static inline void add_marks(struct json_names *names, const char *marks)
{
	names->full |= strlen(marks) >= sizeof(names->members) - names->size;
	if (names->full)
		return;
	memcpy(names->members + names->size, marks, strlen(marks));
	names->size += strlen(marks);
}

/* If this fills the buffer, the marks that follow find no room. */
static void add_name(struct json_names *names, const char *name)
{
	char *end = copy_plain(names->members + names->size, name,
			       sizeof(names->members) - names->size);

	names->size = (size_t)(end - names->members);
}

void json_names_add(struct json_names *names, unsigned int depth, const char *name)
{
	size_t before = names->size;

	add_marks(names, before ? ",\"" : "\"");
	for (unsigned int i = 0; i <= depth; i++) {
		char index[NUMBER_MAX];

		if (names->path[i].name) {
			add_marks(names, i ? "." : "");
			add_name(names, names->path[i].name);
		} else {
			snprintf(index, sizeof(index), "[%u]", names->path[i].count - 1);
			add_marks(names, index);
		}
	}
	add_marks(names, "\":\"");
	add_name(names, name);
	add_marks(names, "\"");
	if (names->full)
		names->size = before;
}

void json_names_put(const struct json_names *names, struct json *json, const char *key)
{
	json_object(json, key);
	json->needs_comma = names->size;
	put_bytes(json->out, names->members, names->size);
	if (names->full)
		json_null(json, "...");
	json_end_object(json);
}
