// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "base/format.h"
#include "base/number.h"
#include "trace/facts.h"

void facts_add(struct bytes *facts, const char *key, const char *value)
{
	bytes_add(facts, key, strlen(key) + 1);
	bytes_add(facts, value, strlen(value) + 1);
}

void facts_add_number(struct bytes *facts, const char *key, u64 value)
{
	char text[NUMBER_MAX];

	*put_decimal(text, value) = '\0';
	facts_add(facts, key, text);
}

static const char *take_string(const struct bytes *facts, size_t *offset)
{
	const u8 *start, *end;

	if (*offset >= facts->size)
		return NULL;
	start = facts->data + *offset;
	end = memchr(start, 0, facts->size - *offset);
	if (!end)
		return NULL;
	*offset += (size_t)(end - start) + 1;
	return (const char *)start;
}

/* Steps through the facts; *@offset starts at 0. */
static bool facts_next(const struct bytes *facts, size_t *offset, const char **key,
		       const char **value)
{
	*key = take_string(facts, offset);
	*value = take_string(facts, offset);
	return *key && *value;
}

const char *facts_get(const struct bytes *facts, const char *key)
{
	const char *found, *value;
	size_t offset = 0;

	while (facts_next(facts, &offset, &found, &value)) {
		if (!strcmp(found, key))
			return value;
	}
	return NULL;
}

u64 facts_number(const struct bytes *facts, const char *key)
{
	u64 value;

	return parse_number(facts_get(facts, key), 10, &value) ? value : 0;
}

u64 stats_number(const char *stats, const char *key)
{
	size_t size = strlen(key);

	while (stats) {
		stats += *stats == '\n';
		if (!strncmp(stats, key, size) && stats[size] == ' ')
			return strtoull(stats + size, NULL, 10);
		stats = *stats ? strchr(stats + 1, '\n') : NULL;
	}
	return 0;
}
