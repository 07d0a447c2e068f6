/* SPDX-License-Identifier: GPL-2.0 */
/* Collects the names of values while those are printed as JSON, for an object that follows them. */
#ifndef VIEWS_JSON_NAMES_H
#define VIEWS_JSON_NAMES_H

#include "base/json.h"

#define JSON_PATH_MAX	20

struct json_names {
	/* The way to the value that is being printed. A step without a name is an element. */
	struct {
		const char *name;
		unsigned int count;	/* of the items that have been begun at this depth */
	} path[JSON_PATH_MAX];
	size_t size;
	bool full;
	char members[4096];
};

/* This leaves the large parts uninitialised, since most events have no names. */
static inline void json_names_start(struct json_names *names)
{
	names->size = 0;
	names->full = false;
	names->path[0].count = 0;
}

/* Adds @name for the value at the first @depth + 1 steps of the path. */
void json_names_add(struct json_names *names, unsigned int depth, const char *name);

/* This is the slow path of the next. */
void json_names_put(const struct json_names *names, struct json *json, const char *key);

/* Adds the object @key to @json, unless there are no names. */
static inline void json_names_write(const struct json_names *names, struct json *json,
				    const char *key)
{
	if (names->size || names->full)
		json_names_put(names, json, key);
}

#endif /* VIEWS_JSON_NAMES_H */
