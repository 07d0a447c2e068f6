// SPDX-License-Identifier: GPL-2.0
/* The commands that say what to record, and when to freeze and resume. */
#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/memory.h"
#include "base/message.h"
#include "base/number.h"
#include "control/files.h"
#include "monitor/monitor.h"
#include "rules/compiler.h"
#include "rules/triggers.h"
#include "symbols/patterns.h"

/* The next line that is no comment, or NULL. */
static char *next_line(char **text)
{
	char *line;

	do {
		line = strsep(text, "\n");
	} while (line && (!*line || *line == '#'));
	return line;
}

static int show_functions(struct monitor *monitor)
{
	char *functions __free(free) = control_read("functions"), *rest = functions;
	size_t count = 0;

	if (!functions)
		return -1;
	while (next_line(&rest))
		count++;
	writer_printf(monitor->out, "tracing %zu function%s\n", count, plural(count));
	return 0;
}

static int show_triggers(struct monitor *monitor)
{
	char *triggers __free(free) = control_read("triggers"), *rest = triggers;
	unsigned int count = 0;
	char *line;

	if (!triggers)
		return -1;
	while ((line = next_line(&rest)))
		writer_printf(monitor->out, "trigger %u: %s\n", ++count, printable(line));
	if (!count)
		writer_printf(monitor->out, "no triggers\n");
	return 0;
}

static int show_state(struct monitor *monitor)
{
	char *frozen __free(free) = control_read("frozen");
	int on = frozen ? control_peek("tracing_on") : -1;

	if (on >= 0 && *frozen) {
		const char *line = frozen + strspn(frozen, " ");

		writer_printf(monitor->out, "frozen: %.*s\n", (int)strcspn(line, "\n"), line);
	} else if (on >= 0) {
		writer_printf(monitor->out, "%s\n", on == '1' ? "running" : "stopped");
	}
	if (on >= 0 && control_has("options/wrap") && control_peek("options/wrap") == '0')
		writer_printf(monitor->out, "calls are not wrapped: options/wrap is 0\n");
	return on < 0 ? -1 : 0;
}

int monitor_info(struct monitor *monitor, char *text)
{
	return show_state(monitor) ?: show_functions(monitor) ?: show_triggers(monitor);
}

int monitor_trace(struct monitor *monitor, char *text)
{
	struct pattern_list list __cleanup(patterns_free) = { 0 };
	struct settings wanted __cleanup(settings_free) = { 0 };
	int err = patterns_add(&list, text) ?: settings_save(&wanted);

	/* Only the new functions are compiled, so that the others keep their rules. */
	settings_set(&wanted, SETTING_ROOTS, "");
	settings_set(&wanted, SETTING_FILTER, "");
	settings_add_line(&wanted, SETTING_FILTER, "%s", text);
	err = err ?: compiler_run(&wanted, monitor->specs, monitor->typedb) ?:
	      control_append("filter", wanted.text[SETTING_FILTER]);
	return err ?: show_functions(monitor);
}

static int arm(struct monitor *monitor, const char *kind, const char *text)
{
	char *spec __free(free) = xasprintf("%s%s", kind, text);
	char *lines __free(free) = trigger_compile(monitor->typedb, spec);
	int err = lines ? control_append("triggers", lines) : -1;

	return err ?: show_triggers(monitor);
}

static bool is_trigger(const char *text)
{
	static const char *const kinds[] = {
		"call", "slow", "stuck", "error", "warn", "oops", "panic", "watch", "marker",
	};
	size_t size = strcspn(text, BLANKS ":"), i;

	for (i = 0; i < ARRAY_SIZE(kinds); i++) {
		if (strlen(kinds[i]) == size && !strncmp(text, kinds[i], size))
			return true;
	}
	return false;
}

int monitor_break(struct monitor *monitor, char *text)
{
	return arm(monitor, is_trigger(text) ? "" : "call:", text);
}

int monitor_watch(struct monitor *monitor, char *text)
{
	return arm(monitor, "watch:", text);
}

static int delete_one(const char *text)
{
	char *triggers __free(free) = control_read("triggers"), *rest = triggers;
	char *removal __free(free) = NULL;
	const char *line = NULL;
	u64 number;

	if (!triggers)
		return -1;
	if (parse_number(text, 10, &number)) {
		while (number-- && (line = next_line(&rest)))
			;
	}
	if (!line)
		return complain("there is no trigger '%s'; 'info' numbers them", shown(text));
	removal = xasprintf("!%s\n", line);
	return control_append("triggers", removal);
}

int monitor_delete(struct monitor *monitor, char *text)
{
	return (*text ? delete_one(text) : control_write("triggers", "", true)) ?:
	       show_triggers(monitor);
}

static int await_freeze(int fd, u64 limit_ns)
{
	struct pollfd file = { .fd = fd, .events = POLLIN };
	u64 start = clock_ns(CLOCK_MONOTONIC);
	int frozen;

	while (!(frozen = control_peek("frozen"))) {
		u64 spent = clock_ns(CLOCK_MONOTONIC) - start, left_ms;

		if (monitor_interrupted)
			return complain("interrupted; no trigger has fired");
		if (spent >= limit_ns)
			return complain("no trigger fired within the time limit");
		/* A Ctrl-C that comes just before poll() is seen within a second. */
		left_ms = (limit_ns - spent) / 1000000 + 1;
		if (poll(&file, 1, left_ms < 1000 ? (int)left_ms : 1000) < 0 && errno != EINTR)
			return complain("cannot wait for a trigger: %s", strerror(errno));
	}
	return frozen < 0 ? -1 : 0;
}

static int require_trigger(void)
{
	int triggers = control_peek("triggers");
	int on = triggers < 0 ? -1 : control_peek("tracing_on");

	if (on < 0)
		return -1;
	if (!triggers && !control_peek("frozen"))
		return complain("there is no trigger to wait for; set one with 'break' or 'watch'");
	if (on == '0' && !control_peek("frozen"))
		return complain("the trace is stopped, so no trigger can fire; 'continue' starts it");
	return 0;
}

int monitor_wait(struct monitor *monitor, char *text)
{
	u64 limit_ns = FOR_EVER, seconds;
	int fd, err;

	if (parse_number(text, 10, &seconds) && seconds < FOR_EVER / NS_PER_SECOND)
		limit_ns = seconds * NS_PER_SECOND;
	else if (*text && !parse_duration(text, &limit_ns))
		return complain("wait '%s': expected a time, such as 30 or 500ms", shown(text));
	fd = require_trigger() ?: control_open("frozen", O_RDONLY);
	if (fd < 0)
		return -1;
	err = await_freeze(fd, limit_ns);
	close(fd);
	return err ?: show_state(monitor);
}

int monitor_continue(struct monitor *monitor, char *text)
{
	return control_write("tracing_on", "1\n", false);
}
