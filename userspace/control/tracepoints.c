// SPDX-License-Identifier: GPL-2.0
#include <fnmatch.h>
#include <stdio.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "base/file.h"
#include "base/message.h"
#include "base/suggestions.h"
#include "control/files.h"
#include "control/system.h"
#include "control/tracepoints.h"

#define SYSCALLS	"syscalls:"

static int read_tracefs(const char *name, char **text)
{
	const char *tracefs = system_tracefs();

	char *path __free(free) = tracefs ? xasprintf("%s/%s", tracefs, name) : NULL;

	*text = NULL;
	return path ? file_read(path, text) : -ENODEV;
}

/* An older kernel does not show these events to the module. */
static bool has_syscall_events(void)
{
	unsigned int major, minor;
	struct utsname machine;

	return uname(&machine) || sscanf(machine.release, "%u.%u", &major, &minor) != 2 ||
	       major > 5 || minor >= 19;
}

/* Whether it is a kprobe's event or the like, which @dynamic lists as "p:SYSTEM/NAME ...". */
static bool is_dynamic(const char *name, const char *dynamic)
{
	int size = (int)strcspn(name, ":");

	char *part __free(free) = NULL;

	if (!dynamic || !*dynamic)
		return false;
	part = xasprintf(":%.*s/%s", size, name, name + size + 1);
	for (const char *at = dynamic; (at = strstr(at, part)); at++) {
		if (strchr(" \t\n", at[strlen(part)]))
			return true;
	}
	return !strncmp(name, "user_events", strlen("user_events"));
}

int available_events_read(struct available_events *all)
{
	int err = read_tracefs("available_events", &all->text);

	char *dynamic __free(free) = NULL, *rest = all->text;
	bool syscalls = has_syscall_events();

	read_tracefs("dynamic_events", &dynamic);
	while (rest) {
		const char *name = strsep(&rest, "\n");

		if (strchr(name, ':') && !is_dynamic(name, dynamic) &&
		    (syscalls || strncmp(name, SYSCALLS, strlen(SYSCALLS))))
			array_add(all->names.all, all->names.count, name);
	}
	array_sort(all->names.all, all->names.count, by_text);
	return err;
}

int available_events_need(struct available_events *all)
{
	int err = available_events_read(all);

	if (err == -ENODEV)
		return complain("tracefs is not mounted" MORE "try, as root: " MOUNT_TRACEFS);
	return err ? complain("cannot read %s/available_events: %s" MORE "%s", system_tracefs(),
			      strerror(-err),
			      geteuid() ? "run this with sudo" : "try: kftrace doctor") : 0;
}

void available_events_free(struct available_events *all)
{
	free(all->names.all);
	free(all->text);
}

static bool part_matches(const char *glob, const char *text)
{
	return !*glob || !fnmatch(glob, text, 0);
}

bool event_matches(const char *pattern, const char *name)
{
	char *system __free(free) = xstrdup(name), *event = system;
	char *first __free(free) = xstrdup(pattern), *second = first;

	/* trace-cmd also takes regular expressions, and no name has a dot. */
	for (char *dot; (dot = strstr(first, ".*"));)
		memmove(dot, dot + 1, strlen(dot));
	system = strsep(&event, ":");
	first = strsep(&second, ":/");
	if (second)
		return part_matches(first, system) && part_matches(second, event);
	return *first && (!strcmp(first, "all") || part_matches(first, system) ||
			  part_matches(first, event));
}

int complain_no_event(const struct available_events *all, const char *pattern)
{
	const char *colon = strchr(pattern, ':'), *wanted = colon && colon[1] ? colon + 1 : pattern;
	struct suggestions near = { .wanted = wanted };
	struct pool systems __cleanup(pool_free) = { 0 };
	char *what __free(free) = xstrdup(shown(pattern));

	if (!has_syscall_events() && (strstr(pattern, "syscalls") || strstr(pattern, "sys_e")))
		return complain("-e '%s': the system 'syscalls' needs Linux 5.19 or later" MORE
				"try: -e raw_syscalls", what);
	for (size_t i = 0; i < all->names.count; i++) {
		const char *name = all->names.all[i];
		size_t size = strcspn(name, ":");

		suggestions_offer(&near, name + size + 1);
		if (!colon && (!i || strncmp(name, all->names.all[i - 1], size + 1)))
			suggestions_offer(&near, pool_add(&systems, xasprintf("%.*s", (int)size, name)));
	}
	if (near.count)
		return complain("no tracepoint matches '%s'" MORE "did you mean: -e %s", what,
				near.names[0]);
	return complain("no tracepoint matches '%s'" MORE
			"a module's tracepoints exist only while it is loaded; try: kftrace list -e",
			what);
}

int events_choose(const struct available_events *all, const char *patterns, bool *chosen)
{
	char *copy __free(free) = xstrdup(patterns), *rest = copy;

	while (rest) {
		const char *pattern = strsep(&rest, ",");
		bool remove = *pattern == '!', any = false;

		for (size_t i = 0; i < all->names.count; i++) {
			if (!event_matches(pattern + remove, all->names.all[i]))
				continue;
			chosen[i] = !remove;
			any = true;
		}
		if (!any)
			return complain_no_event(all, pattern + remove);
	}
	return 0;
}

int events_select(struct settings *settings, const char *patterns)
{
	struct available_events all __cleanup(available_events_free) = { 0 };
	bool *chosen __free(free) = NULL;
	size_t count = 0;

	if (available_events_need(&all))
		return -1;
	chosen = xcalloc(all.names.count + 1, sizeof(*chosen));
	if (events_choose(&all, patterns, chosen))
		return -1;
	for (size_t i = 0; i < all.names.count; i++) {
		if (chosen[i])
			settings_add_extra(settings, "event %s", all.names.all[i]);
		count += chosen[i];
	}
	return count ? 0 : complain("-e '%s' leaves no tracepoint" MORE
				    "a '!' takes from the same option, as in -e 'sched,!sched_stat*'",
				    shown(patterns));
}

char *event_format(const char *name)
{
	int size = (int)strcspn(name, ":");

	char *path __free(free) = xasprintf("events/%.*s/%s/format", size, name,
					    name + size + !!name[size]);
	char *format;

	return read_tracefs(path, &format) ? NULL : format;
}

struct live_formats {
	struct format_finder finder;	/* first, so that a callback can cast to this struct */
	struct map read;		/* the answers so far, by number */
	char *constants;		/* the text of printk_formats, once it is needed */
};

static char *read_format(const char *name, const char *state)
{
	char *format __free(free) = strcmp(state, "changed") ? event_format(name) : NULL;

	return xasprintf("%s\n%s", name, format ?: "");
}

/* Reads the format that has @number, or with 0 those of all attached tracepoints. */
static void read_formats(struct live_formats *live, u32 number)
{
	char *text __free(free) = control_has("names/events") ? control_read("names/events") : NULL;

	for (char *rest = text; rest;) {
		char *line = strsep(&rest, "\n");
		u32 listed = (u32)strtoul(strsep(&line, " "), NULL, 10);
		const char *name = strsep(&line, " ");

		if (line && (number ? listed == number : !strcmp(line, "on")))
			map_put(&live->read, listed, read_format(name, line));
	}
}

static char *find_format(struct format_finder *self, u32 number)
{
	struct live_formats *live = (struct live_formats *)self;
	const char *text;

	if (number && !map_get(&live->read, number))
		read_formats(live, number);
	text = map_get(&live->read, number);
	return text ? xstrdup(text) : NULL;
}

/* A line of printk_formats is: 0xADDRESS : "TEXT" */
static char *find_constant(struct format_finder *self, u64 address)
{
	struct live_formats *live = (struct live_formats *)self;

	char *lead __free(free) = xasprintf("0x%llx : \"", address);
	const char *text;

	if (!live->constants && read_tracefs("printk_formats", &live->constants))
		live->constants = xstrdup("");
	text = strstr(live->constants, lead);
	if (!text)
		return NULL;
	text += strlen(lead);
	return xasprintf("%.*s", (int)strcspn(text, "\n") - 1, text);
}

static void release(struct format_finder *self)
{
	struct live_formats *live = (struct live_formats *)self;

	map_clear(&live->read, free);
	free(live->constants);
	free(live);
}

struct format_finder *format_finder_open(void)
{
	struct live_formats *live = xcalloc(1, sizeof(*live));

	live->finder = (struct format_finder){ find_format, find_constant, release };
	return &live->finder;
}

void format_finder_preload(struct format_finder *finder)
{
	read_formats((struct live_formats *)finder, 0);
}
