/* SPDX-License-Identifier: GPL-2.0 */
/* The module's settings as one value, to save, change and put back. */
#ifndef CONTROL_SETTINGS_H
#define CONTROL_SETTINGS_H

#include "kmod/lib/portable.h"

/*
 * In the order of writing. The filter follows all that shapes the hooks, so that
 * they are attached once. The size comes after all that can be refused, because
 * it empties the ring.
 */
enum setting {
	SETTING_TASKS,
	SETTING_MAX_GRAPH_DEPTH,
	SETTING_ARGS,
	SETTING_STACK,
	SETTING_OVERWRITE,
	SETTING_FOLLOW_FORKS,
	SETTING_NOTRACE,
	SETTING_ROOTS,
	SETTING_GRAPH,
	SETTING_COUNT,
	SETTING_FILTER,
	SETTING_TRIGGERS,
	SETTING_BUFFER_SIZE_KB,
	SETTING_MAX_CALLS,
	SETTING_TRACING_ON,
	NR_SETTINGS
};

/* Starts zeroed. */
struct settings {
	char *text[NR_SETTINGS];	/* as in the file; NULL leaves the setting alone */
};

enum ring_fate { KEEP_RING, CLEAR_RING };

const char *settings_file(enum setting which);

void settings_set(struct settings *settings, enum setting which, const char *text);
__printf(3, 4)
void settings_add_line(struct settings *settings, enum setting which, const char *format, ...);
void settings_free(struct settings *settings);

/* The values that the module has now. Applying them later restores them. */
int settings_save(struct settings *settings);

/* Says so if the module counts calls in place of storing them, as a killed top leaves it. */
void settings_warn_of_counting(void);

/* Says so if the module's @stats show that the return hooks have less memory than they want. */
void settings_warn_of_memory(const char *stats);

/* Likewise if kprobes are switched off under the return hooks; returns whether they are. */
bool settings_warn_of_kprobes(const char *stats);

/* The values that the module has at load. */
int settings_defaults(struct settings *settings);

/* Applies all of @wanted or none of it. Nothing is recorded under a mix of old and new. */
int settings_apply(const struct settings *wanted, enum ring_fate ring);

/* Goes back to what settings_save() gave, as far as the module allows, whatever signal comes. */
int settings_restore(const struct settings *saved);

#endif /* CONTROL_SETTINGS_H */
