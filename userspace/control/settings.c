// SPDX-License-Identifier: GPL-2.0
/* Saves, applies and restores the module's settings, and rolls back a change that fails. */
#include <signal.h>

#include "base/bytes.h"
#include "base/file.h"
#include "base/memory.h"
#include "base/message.h"
#include "control/cgroup.h"
#include "control/files.h"
#include "control/module.h"
#include "control/settings.h"
#include "symbols/extras.h"

#define PARAMETERS	"/sys/module/kftrace/parameters/"

static const struct {
	const char *file;
	const char *initial;	/* if NULL, it is in the module parameter of that name */
	bool list;
} table[NR_SETTINGS] = {
	[SETTING_FILTER]	 = { "filter", "", true },
	[SETTING_NOTRACE]	 = { "notrace", "", true },
	[SETTING_ROOTS]		 = { "roots", "", true },
	[SETTING_TRIGGERS]	 = { "triggers", "", true },
	[SETTING_GRAPH]		 = { "options/graph", "0\n", false },
	[SETTING_WRAP]		 = { "options/wrap", "1\n", false },
	[SETTING_COUNT]		 = { "options/count", "0\n", false },
	[SETTING_MAX_GRAPH_DEPTH] = { "max_graph_depth", "0\n", false },
	[SETTING_MAX_CALLS]	 = { "max_calls", "0\n", false },
	[SETTING_TASKS]		 = { "tasks", "", true },
	[SETTING_ARGS]		 = { "options/args", "1\n", false },
	[SETTING_STACK]		 = { "options/stack", "1\n", false },
	[SETTING_OVERWRITE]	 = { "options/overwrite", "1\n", false },
	[SETTING_FOLLOW_FORKS]	 = { "options/follow_forks", "1\n", false },
	[SETTING_BUFFER_SIZE_KB] = { "buffer_size_kb", NULL, false },
	[SETTING_TRACING_ON]	 = { "tracing_on", "1\n", false },
};

const char *settings_file(enum setting which)
{
	return table[which].file;
}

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
	char *line __free(free) = NULL;
	va_list args;

	va_start(args, format);
	line = xvasprintf(format, args);
	va_end(args);
	replace(settings, which, xasprintf("%s%s\n", settings->text[which] ?: "", line));
}

void settings_add_extra(struct settings *settings, const char *format, ...)
{
	char *all __free(free) = xasprintf("\n%s", settings->extras ?: "");
	char *extra __free(free) = NULL, *line __free(free) = NULL;
	va_list args;

	va_start(args, format);
	extra = xvasprintf(format, args);
	va_end(args);
	line = xasprintf("\n+%s\n", extra);
	if (strstr(all, line))
		return;
	free(settings->extras);
	settings->extras = xasprintf("%s%s", all + 1, line + 1);
}

bool settings_has_extra(const struct settings *settings, const char *kind)
{
	return extras_have(settings->extras, kind);
}

bool settings_trace_events(const struct settings *settings)
{
	return settings_has_extra(settings, "event") || settings_has_extra(settings, "log");
}

void settings_free(struct settings *settings)
{
	int i;

	for (i = 0; i < NR_SETTINGS; i++)
		replace(settings, i, NULL);
	free(settings->extras);
	settings->extras = NULL;
}

/* A module from before wrapping lacks that option, and behaves as if it were off. */
static bool is_missing(enum setting which)
{
	return which == SETTING_WRAP && !control_has(table[which].file);
}

int settings_save(struct settings *settings)
{
	int i;

	for (i = 0; i < NR_SETTINGS; i++) {
		replace(settings, i, is_missing(i) ? xstrdup("") : control_read(table[i].file));
		if (!settings->text[i])
			return -1;
	}
	return 0;
}

void settings_warn_of_counting(void)
{
	char *path __free(free) = control_path(table[SETTING_COUNT].file);

	if (file_contains(path, "1"))
		complain("options/count is on, so calls are counted and not stored" MORE
			 "start a new trace, or try: kftrace reset");
}

int settings_defaults(struct settings *settings)
{
	int i, err = 0;

	for (i = 0; i < NR_SETTINGS && !err; i++) {
		char *path __free(free) = NULL;

		settings_set(settings, i, table[i].initial);
		if (table[i].initial)
			continue;
		path = xasprintf(PARAMETERS "%s", table[i].file);
		err = file_read(path, &settings->text[i]);
		if (err)
			complain("cannot read %s: %s", path, strerror(-err));
	}
	return err ? -1 : 0;
}

/* Explains a refusal that only means that the module is older than an option. */
static void explain_old_module(enum setting which, const char *text)
{
	bool cgroup = which == SETTING_TASKS && strstr(text, CGROUP_RULE "/");
	bool extra = which == SETTING_FILTER && (*text == '+' || strstr(text, "\n+"));

	char *log __free(free) = cgroup || extra ? control_read("error_log") : NULL;
	char *reason __free(free) = log ? error_log_last(log) : NULL;

	if (reason && cgroup && strstr(reason, "'tid N' or 'comm GLOB'"))
		complain("the loaded module is too old for --cgroup" MORE "try: rmmod kftrace");
	/* The patterns have been parsed here already, so it has taken an extra for one. */
	if (reason && extra && strstr(reason, "expected a function name"))
		complain("the loaded module is too old for --sched, --follow, --link, -e, --log, --ustack and --counter"
			 MORE "try: rmmod kftrace");
}

/* Writes one setting. @now mirrors what the module has, and is updated too. */
static int write_setting(struct settings *now, enum setting which, const char *text)
{
	if (control_write(table[which].file, text, table[which].list)) {
		explain_old_module(which, text);
		return -1;
	}
	settings_set(now, which, text);
	return 0;
}

static int change(struct settings *now, enum setting which, const char *text)
{
	if (!strcmp(text, now->text[which]) || is_missing(which))
		return 0;
	/* Empty the filter first, or each of these settings would attach the hooks again. */
	if (which >= SETTING_NOTRACE && which < SETTING_FILTER && *now->text[SETTING_FILTER] &&
	    write_setting(now, SETTING_FILTER, ""))
		return -1;
	return write_setting(now, which, text);
}

/* These signals make the module give up attaching, even while they are blocked. */
static const int interrupts[] = { SIGINT, SIGTERM };

static bool names_missing_cgroup(const char *rule)
{
	char *line __free(free) = xasprintf("%.*s\n", (int)strcspn(rule, "\n"), rule);

	if (strncmp(line, CGROUP_RULE, strlen(CGROUP_RULE)) || strstr(line, CGROUP_REMOVED "\n"))
		return false;
	*strchr(line, '\n') = '\0';
	return cgroup_is_missing(line + strlen(CGROUP_RULE));
}

/* The module refuses a task that has exited or a cgroup that is gone, unless the rule says so. */
static char *mark_exited(const char *tasks)
{
	struct bytes marked = { 0 };

	while (*tasks) {
		int size = (int)strcspn(tasks, "\n");
		const char *rule = tasks + (*tasks == '!');
		char *end = NULL;
		long id = strncmp(rule + 1, "id ", 3) ? 0 : strtol(rule + 4, &end, 10);
		bool gone = id > 0 && end == tasks + size && kill((pid_t)id, 0) && errno == ESRCH;

		bytes_printf(&marked, "%.*s%s\n", size, tasks, gone ? " (exited)" :
			     names_missing_cgroup(rule) ? CGROUP_REMOVED : "");
		tasks += size + !!tasks[size];
	}
	return (char *)marked.data ?: xstrdup("");
}

static int restore_one(struct settings *now, enum setting which, const char *text)
{
	char *current __free(free) = which == SETTING_TASKS ? mark_exited(text) : xstrdup(text);

	/* The module keeps the old rings until it has the new, and both may not fit. */
	if (which == SETTING_BUFFER_SIZE_KB &&
	    strtoull(text, NULL, 10) > strtoull(now->text[which], NULL, 10))
		change(now, which, "1\n");
	return change(now, which, current);
}

static int roll_back(struct settings *now, const struct settings *saved)
{
	struct sigaction ignore = { .sa_handler = SIG_IGN }, actions[ARRAY_SIZE(interrupts)];
	sigset_t mask, before, pending;
	int err = 0, which;
	size_t i;

	sigpending(&pending);
	sigfillset(&mask);
	for (i = 0; i < ARRAY_SIZE(interrupts); i++) {
		sigaction(interrupts[i], &ignore, &actions[i]);
		sigdelset(&mask, interrupts[i]);
	}
	pthread_sigmask(SIG_SETMASK, &mask, &before);
	for (which = 0; which < NR_SETTINGS; which++) {
		/*
		 * If a setting could not be restored, leave tracing off: it would be another trace.
		 */
		if ((err && which == SETTING_TRACING_ON) ||
		    !restore_one(now, which, saved->text[which]))
			continue;
		err = complain("%s could not be put back; try: kftrace reset", table[which].file);
		if (which == SETTING_FILTER || which == SETTING_TRIGGERS)
			change(now, which, "");
	}
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	for (i = 0; i < ARRAY_SIZE(interrupts); i++) {
		sigaction(interrupts[i], &actions[i], NULL);
		if (sigismember(&pending, interrupts[i]))
			raise(interrupts[i]);
	}
	return err;
}

static char *wanted_text(const struct settings *wanted, const struct settings *old,
			 enum setting which)
{
	char *patterns __free(free) = NULL;
	const char *text = wanted->text[which] ?: old->text[which];

	if (which != SETTING_FILTER || !wanted->extras)
		return xstrdup(text);
	patterns = extras_strip(text);
	return xasprintf("%s%s", patterns, wanted->extras);
}

static int write_wanted(struct settings *now, const struct settings *wanted,
			const struct settings *old, enum ring_action ring)
{
	int which;

	if (change(now, SETTING_TRACING_ON, "0\n"))
		return -1;
	for (which = 0; which < SETTING_MAX_CALLS; which++) {
		char *text __free(free) = wanted_text(wanted, old, which);

		if (change(now, which, text))
			return -1;
	}
	/* Writing the same limit again starts its count afresh. */
	if (wanted->text[which] && write_setting(now, which, wanted->text[which]))
		return -1;
	if (ring == CLEAR_RING && control_write("trace", "", false))
		return -1;
	which = SETTING_TRACING_ON;
	return change(now, which, wanted->text[which] ?: old->text[which]);
}

static bool wants_wrapping(const struct settings *wanted)
{
	const char *triggers = wanted->text[SETTING_TRIGGERS] ?: "";

	return *(wanted->text[SETTING_WRAP] ?: "") == '1' && !is_missing(SETTING_WRAP) &&
	       (*(wanted->text[SETTING_GRAPH] ?: "") == '1' || *(wanted->text[SETTING_ROOTS] ?: "") ||
		strstr(triggers, "slow:") || strstr(triggers, "stuck:") ||
		strstr(triggers, "error:"));
}

int settings_apply(const struct settings *wanted, enum ring_action ring)
{
	struct settings old __cleanup(settings_free) = { 0 }, now __cleanup(settings_free) = { 0 };
	sigset_t all, before;
	int err;

	if (wants_wrapping(wanted))
		stub_load_quietly();
	/* Block signals, so that Ctrl-C cannot leave half of a change behind. */
	sigfillset(&all);
	pthread_sigmask(SIG_BLOCK, &all, &before);
	err = settings_save(&old) ?: settings_save(&now);
	if (!err && write_wanted(&now, wanted, &old, ring)) {
		roll_back(&now, &old);
		err = -1;
	}
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	return err;
}

int settings_restore(const struct settings *saved)
{
	struct settings now __cleanup(settings_free) = { 0 };

	return settings_save(&now) ?: change(&now, SETTING_TRACING_ON, "0\n") ?:
	       roll_back(&now, saved);
}
