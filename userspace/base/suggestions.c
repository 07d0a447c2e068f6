// SPDX-License-Identifier: GPL-2.0
#include "base/array.h"
#include "base/suggestions.h"

#define MAX_LENGTH	127

/* Returns the edit distance of two names, or any number above @limit if it exceeds that. */
static size_t distance(const char *a, const char *b, size_t limit)
{
	size_t rows[3][MAX_LENGTH + 1], size = strlen(b), i, j;

	if (size > MAX_LENGTH || size > strlen(a) + limit || strlen(a) > size + limit)
		return limit + 1;
	for (j = 0; j <= size; j++)
		rows[0][j] = j;
	for (i = 1; a[i - 1]; i++) {
		const size_t *above = rows[(i - 1) % 3];
		size_t *row = rows[i % 3], best = i;

		row[0] = i;
		for (j = 1; j <= size; j++) {
			row[j] = MIN(MIN(above[j], row[j - 1]) + 1,
				     above[j - 1] + (a[i - 1] != b[j - 1]));
			if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
				row[j] = MIN(row[j], rows[(i - 2) % 3][j - 2] + 1);
			best = MIN(best, row[j]);
		}
		if (best > limit)
			return best;
	}
	return rows[(i - 1) % 3][size];
}

void suggestions_offer(struct suggestions *suggestions, const char *name)
{
	size_t limit = MIN(1 + strlen(suggestions->wanted) / 5, 4), at;
	size_t found = distance(suggestions->wanted, name, limit);

	/* People often leave out a prefix, so also accept a name that contains the wanted one. */
	if (found > limit &&
	    (strlen(suggestions->wanted) < 5 || !strstr(name, suggestions->wanted)))
		return;
	found = MIN(found, limit + 1);
	for (at = 0; at < suggestions->count; at++) {
		if (!strcmp(suggestions->names[at], name))
			return;
	}
	if (at < SUGGESTIONS_MAX)
		suggestions->count++;
	else if (found >= suggestions->distances[--at])
		return;
	for (; at && suggestions->distances[at - 1] > found; at--) {
		suggestions->names[at] = suggestions->names[at - 1];
		suggestions->distances[at] = suggestions->distances[at - 1];
	}
	suggestions->names[at] = name;
	suggestions->distances[at] = found;
}
