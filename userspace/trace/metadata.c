// SPDX-License-Identifier: GPL-2.0
#include "base/memory.h"
#include "base/number.h"
#include "trace/metadata.h"

void metadata_add(struct bytes *metadata, const char *key, const char *value)
{
	bytes_add(metadata, key, strlen(key) + 1);
	bytes_add(metadata, value, strlen(value) + 1);
}

void metadata_add_number(struct bytes *metadata, const char *key, u64 value)
{
	bytes_printf(metadata, "%s%c%llu%c", key, '\0', value, '\0');
}

static const char *take_string(const struct bytes *metadata, size_t *offset)
{
	const u8 *start, *end;

	if (*offset >= metadata->size)
		return NULL;
	start = metadata->data + *offset;
	end = memchr(start, 0, metadata->size - *offset);
	if (!end)
		return NULL;
	*offset += (size_t)(end - start) + 1;
	return (const char *)start;
}

const char *metadata_get(const struct bytes *metadata, const char *key)
{
	const char *found, *value;
	size_t offset = 0;

	do {
		found = take_string(metadata, &offset);
		value = take_string(metadata, &offset);
	} while (found && value && strcmp(found, key));
	return found ? value : NULL;
}

u64 metadata_number(const struct bytes *metadata, const char *key)
{
	u64 value;

	return parse_number(metadata_get(metadata, key), 10, &value) ? value : 0;
}

const char *metadata_build_id(const struct bytes *metadata, const char *image)
{
	char *key = xasprintf(METADATA_BUILD_ID "%s", image);
	const char *id = metadata_get(metadata, key);

	free(key);
	return id;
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
