/* SPDX-License-Identifier: GPL-2.0 */
/* The module's settings as one value, which can be saved, applied and restored. */
#ifndef CONTROL_SETTINGS_H
#define CONTROL_SETTINGS_H

#include "kmod/lib/portable.h"

/*
 * The settings are written in this order. The filter comes after everything that affects the hooks,
 * so that they are attached only once. The buffer size comes after everything that the module may
 * refuse, because changing it empties the ring.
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
	SETTING_WRAP,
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
	char *extras;			/* replaces the filter's '+' lines, unless it is NULL */
};

enum ring_action { KEEP_RING, CLEAR_RING };

const char *settings_file(enum setting which);

void settings_set(struct settings *settings, enum setting which, const char *text);
__printf(3, 4)
void settings_add_line(struct settings *settings, enum setting which, const char *format, ...);

/* Adds a '+' line for the filter, unless it is there already. @format has no '+': "event %s". */
__printf(2, 3) void settings_add_extra(struct settings *settings, const char *format, ...);
bool settings_has_extra(const struct settings *settings, const char *kind);

/* Whether @settings record tracepoints or the log, which makes a trace without any function. */
bool settings_trace_events(const struct settings *settings);

void settings_free(struct settings *settings);

/* Reads the module's current settings, for settings_restore(). One that it lacks is "". */
int settings_save(struct settings *settings);

/* Warns if the module counts calls in place of storing them, as it does after top is killed. */
void settings_warn_of_counting(void);

/* Gives the settings that the module has when it is loaded. */
int settings_defaults(struct settings *settings);

/* Applies all of @wanted or none of it. Nothing is recorded under a mix of old and new. */
int settings_apply(const struct settings *wanted, enum ring_action ring);

/* Restores what settings_save() gave, as far as the module allows. Signals do not interrupt it. */
int settings_restore(const struct settings *saved);

#endif /* CONTROL_SETTINGS_H */
