// SPDX-License-Identifier: GPL-2.0
#include "base/array.h"
#include "file/columns.h"

u32 history_add_shape(struct history *history, const struct shape_key *key)
{
	array_add(history->shapes, history->nr_shapes, (struct shape){ .key = *key });
	return history->nr_shapes - 1;
}

void history_restart(struct history *history)
{
	free(history->shapes);
	memset(history, 0, sizeof(*history));
}
