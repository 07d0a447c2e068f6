// SPDX-License-Identifier: GPL-2.0
#include <signal.h>

#include "base/file.h"
#include "base/memory.h"
#include "base/message.h"
#include "control/files.h"
#include "control/settings.h"

#define PARAMETERS	"/sys/module/kftrace/parameters/"

static const struct {
	const char *file;
	const char *at_load;	/* NULL: the module parameter of the same name has it */
	bool list;
} table[NR_SETTINGS] = {
	[SETTING_FILTER]	 = { "filter", "", true },
	[SETTING_NOTRACE]	 = { "notrace", "", true },
	[SETTING_TASKS]		 = { "tasks", "", true },
	[SETTING_ARGS]		 = { "options/args", "1\n", false },
	[SETTING_STACK]		 = { "options/stack", "1\n", false },
	[SETTING_OVERWRITE]	 = { "options/overwrite", "1\n", false },
	[SETTING_FOLLOW_FORKS]	 = { "options/follow_forks", "1\n", false },
	[SETTING_BUFFER_SIZE_KB] = { "buffer_size_kb", NULL, false },
	[SETTING_TRACING_ON]	 = { "tracing_on", "1\n", false },
};

static void replace(struct settings *settings, enum setting which, char *text)
{
	free(settings->text[which]);
	settings->text[which] = text;
}

void settings_set(struct settings *settings, enum setting which, const char *text)
{
	replace(settings, which, text ? xstrdup(text) : NULL);
}

void settings_add_line(struct settings *settings, enum setting which, const char *format, ...)
{
	va_list args;
	char *line;
	int size;

	va_start(args, format);
	size = vsnprintf(NULL, 0, format, args) + 1;
	va_end(args);
	line = xcalloc((size_t)size, 1);
	va_start(args, format);
	vsnprintf(line, (size_t)size, format, args);
	va_end(args);
	replace(settings, which, xasprintf("%s%s\n", settings->text[which] ?: "", line));
	free(line);
}

void settings_free(struct settings *settings)
{
	int i;

	for (i = 0; i < NR_SETTINGS; i++)
		replace(settings, i, NULL);
}

int settings_save(struct settings *settings)
{
	int i;

	for (i = 0; i < NR_SETTINGS; i++) {
		replace(settings, i, control_read(table[i].file));
		if (!settings->text[i])
			return -1;
	}
	return 0;
}

int settings_defaults(struct settings *settings)
{
	int i, err = 0;

	for (i = 0; i < NR_SETTINGS && !err; i++) {
		char *path;

		settings_set(settings, i, table[i].at_load);
		if (table[i].at_load)
			continue;
		path = xasprintf(PARAMETERS "%s", table[i].file);
		err = file_read(path, &settings->text[i]);
		if (err)
			complain("cannot read %s: %s", path, strerror(-err));
		free(path);
	}
	return err ? -1 : 0;
}

static int write_setting(enum setting which, const char *text)
{
	return control_write(table[which].file, text, table[which].list);
}

static bool changes(const struct settings *wanted, const struct settings *old, enum setting which)
{
	return wanted->text[which] && strcmp(wanted->text[which], old->text[which]);
}

/* Puts back the settings before @failed. The one that was refused has not changed. */
static void roll_back(const struct settings *wanted, const struct settings *old, int failed)
{
	while (failed--) {
		if (changes(wanted, old, failed) && write_setting(failed, old->text[failed]))
			complain("%s could not be put back; try: kftrace reset",
				 table[failed].file);
	}
	write_setting(SETTING_TRACING_ON, old->text[SETTING_TRACING_ON]);
}

static int switch_over(const struct settings *wanted, const struct settings *old,
		       enum ring_fate ring)
{
	int i;

	if (write_setting(SETTING_TRACING_ON, "0\n"))
		return -1;
	for (i = 0; i < SETTING_TRACING_ON; i++) {
		if (changes(wanted, old, i) && write_setting(i, wanted->text[i]))
			break;
	}
	if (i < SETTING_TRACING_ON || (ring == CLEAR_RING && control_write("trace", "", false))) {
		roll_back(wanted, old, i);
		return -1;
	}
	return write_setting(i, wanted->text[i] ?: old->text[i]);
}

int settings_apply(const struct settings *wanted, enum ring_fate ring)
{
	struct settings old = { 0 };
	sigset_t all, before;
	int err;

	/* Ctrl-C waits, so that it cannot leave half of a change. */
	sigfillset(&all);
	sigprocmask(SIG_BLOCK, &all, &before);
	err = settings_save(&old) ?: switch_over(wanted, &old, ring);
	sigprocmask(SIG_SETMASK, &before, NULL);
	settings_free(&old);
	return err;
}
