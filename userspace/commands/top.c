// SPDX-License-Identifier: GPL-2.0
/* kftrace top: shows call counts live, and handles the terminal. */
#include <poll.h>
#include <stdint.h>
#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/number.h"
#include "commands/capture.h"
#include "commands/command.h"
#include "commands/profile_by.h"
#include "record/counter.h"
#include "views/profile.h"
#include "views/rates.h"

#define MIN_INTERVAL_NS	(NS_PER_SECOND / 100)
#define PLAIN_LINES		20
#define CLEAR_SCREEN		"\033[H\033[J"
#define NO_WRAP			"\033[?7l"
#define WRAP			"\033[?7h"

enum { OPTION_JSON = 512, OPTION_LINES, OPTION_ITERATIONS, OPTION_BY };

static const struct option words[] = {
	{ "no-wrap", no_argument, NULL, OPTION_NO_WRAP },
	{ "comm", required_argument, NULL, OPTION_COMM },
	{ "cgroup", required_argument, NULL, OPTION_CGROUP },
	{ "if", required_argument, NULL, OPTION_IF },
	{ "by", required_argument, NULL, OPTION_BY },
	{ "debuginfo", required_argument, NULL, OPTION_DEBUGINFO },
	{ "debuginfod", no_argument, NULL, OPTION_DEBUGINFOD },
	{ "interval", required_argument, NULL, 'd' },
	{ "iterations", required_argument, NULL, OPTION_ITERATIONS },
	{ "lines", required_argument, NULL, OPTION_LINES },
	{ "json", no_argument, NULL, OPTION_JSON },
	{ 0 }
};

struct top {
	struct count_plan plan;		/* first, so that the callbacks can cast it to struct top */
	struct tally tally;
	struct strings by;
	struct rates rates;
	struct writer *out;
	u64 lines;			/* 0 for the default */
	bool json;
	bool screen;			/* redraw a terminal */
	bool keys;			/* @terminal is to be put back */
	struct termios terminal;
};

static size_t lines_to_show(const struct top *top)
{
	struct winsize window;

	if (top->lines)
		return top->lines;
	if (top->json)
		return SIZE_MAX;
	if (top->screen && !ioctl(STDOUT_FILENO, TIOCGWINSZ, &window) && window.ws_row > 3)
		return window.ws_row - 3U;
	return PLAIN_LINES;
}

static void add_calls(struct tally *tally, const struct tallied *counted)
{
	rates_add(&((struct top *)((char *)tally - offsetof(struct top, tally)))->rates, counted);
}

static int show(struct count_plan *plan, char *counts, u64 ns)
{
	struct top *top = (struct top *)plan;

	if (!counts)
		rates_sample(&top->rates, ns);
	else if (rates_update(&top->rates, counts, ns))
		return -1;
	top->rates.lost = top->tally.lost;
	top->tally.lost = 0;
	if (top->screen)
		writer_printf(top->out, CLEAR_SCREEN NO_WRAP);
	if (top->json)
		rates_print_json(&top->rates, lines_to_show(top), top->out);
	else
		rates_print(&top->rates, lines_to_show(top), top->screen, top->out);
	if (top->screen)
		writer_printf(top->out, WRAP);
	writer_flush(top->out);
	return top->out->error ? -1 : 0;
}

static bool in_foreground(void)
{
	return tcgetpgrp(STDIN_FILENO) == getpgrp();
}

/*
 * Switches the terminal to single keys, unless a traced command may want it. This is done before
 * every wait, because the shell resets the terminal when we are stopped.
 */
static bool take_keys(struct top *top)
{
	struct termios now;

	if (!top->screen || top->plan.session.command || !in_foreground() ||
	    tcgetattr(STDIN_FILENO, &now))
		return false;
	if (!(now.c_lflag & (ICANON | ECHO)))
		return true;
	top->terminal = now;
	top->keys = true;
	now.c_lflag &= ~(tcflag_t)(ICANON | ECHO);
	return !tcsetattr(STDIN_FILENO, TCSANOW, &now);
}

static bool wait_for_key(struct count_plan *plan, int ms)
{
	struct pollfd keys = { .fd = take_keys((struct top *)plan) ? STDIN_FILENO : -1,
			       .events = POLLIN };
	char key;

	return poll(&keys, 1, ms) > 0 && (read(STDIN_FILENO, &key, 1) != 1 || key == 'q');
}

/* As for top(1), a bare number is seconds. */
static int parse_interval(const char *text, u64 *ns)
{
	char seconds[32];

	snprintf(seconds, sizeof(seconds), "%ss", text);
	if ((parse_duration(text, ns) || (*text && strchr("0123456789", text[strlen(text) - 1]) &&
					  parse_duration(seconds, ns))) &&
	    *ns >= MIN_INTERVAL_NS && *ns <= 86400 * NS_PER_SECOND)
		return 0;
	return complain("-d '%s': expected a time from 10ms to a day, such as 2 or 500ms", shown(text));
}

static int take_option(struct top *top, int option)
{
	struct count_plan *plan = &top->plan;

	switch (option) {
	case 'd':
		return parse_interval(optarg, &plan->interval_ns);
	case OPTION_ITERATIONS:
		return parse_positive("--iterations", NULL, optarg, &plan->iterations);
	case OPTION_LINES:
		return parse_positive("--lines", NULL, optarg, &top->lines);
	case OPTION_JSON:
		top->json = true;
		return 0;
	case OPTION_BY:
		array_add(top->by.all, top->by.count, optarg);
		return 0;
	case 'F':
		plan->session.only_command = true;
		return 0;
	default:
		return capture_option(&plan->session.wanted, &plan->session.specs, option, optarg);
	}
}

/* Has the module record what @by needs. */
static int capture_value(struct top *top, const struct group_by *by)
{
	struct session *session = &top->plan.session;
	bool is_there = recorded_name_is_context(by->text) ||
			glob_match("arg[1-8]", by->text + (*by->text == '$'));
	/* A condition that always holds adds the function and its parameters, and nothing else. */
	char *spec __free(free) = xasprintf("%s:%s", recorded_expr_function(by->expr),
					    is_there ? "true" : by->text);

	if (by->any_func)
		return 0;
	top->tally.at_exit = strstr(by->text, "$retval");
	if (top->tally.at_exit && top->by.count > 1)
		return complain("top takes no other --by beside one with $retval");
	if (capture_option(&session->wanted, &session->specs, is_there ? OPTION_IF :
			   top->tally.at_exit ? OPTION_OUT : OPTION_ARG, spec))
		return -1;
	session->specs.list[session->specs.count - 1].option = "--by";
	/* Without -l, only the functions of --by are counted, even beneath a root. */
	if (!session->wanted.text[SETTING_FILTER])
		settings_set(&session->wanted, SETTING_FILTER, "");
	return 0;
}

static int parse_by(struct top *top)
{
	struct settings *wanted = &top->plan.session.wanted;
	struct selection selection __cleanup(selection_free) = { 0 };
	struct grouping *grouping = &top->tally.grouping;

	top->plan.tally = &top->tally;
	top->tally.add = add_calls;
	grouping->describe = top->json ? describe_group_json : describe_group_text;
	patterns_collect(&selection.functions, wanted->text[SETTING_FILTER], NULL);
	for (size_t i = 0; i < top->by.count; i++) {
		if (grouping_parse(grouping, top->by.all[i], NULL, &selection) ||
		    capture_value(top, &grouping->by[i]))
			return -1;
	}
	return 0;
}

static int parse(int argc, char **argv, struct top *top)
{
	struct session *session = &top->plan.session;
	int option;

	capture_init(&session->wanted);
	while ((option = next_option(argc, argv, "+:b:d:Fl:n:g:P:", words)) != -1) {
		if (take_option(top, option))
			return -1;
	}
	if (!top->by.count && session->wanted.text[SETTING_BUFFER_SIZE_KB])
		return complain("-b sizes the rings, which top uses only with --by");
	if (top->by.count && parse_by(top))
		return -1;
	if (capture_finish_session(session, argv + optind, "counts only in"))
		return -1;
	if (!session->wanted.text[SETTING_FILTER])
		settings_set(&session->wanted, SETTING_FILTER, "*\n");
	return 0;
}

static int run(int argc, char **argv, struct writer *out)
{
	struct top top = {
		.plan = { .interval_ns = NS_PER_SECOND, .show = show, .pause = wait_for_key },
		.out = out,
	};
	int status = EXIT_USAGE;

	if (!parse(argc, argv, &top)) {
		top.screen = !top.json && isatty(STDOUT_FILENO) && strcmp(getenv("TERM") ?: "", "dumb");
		status = counter_run(&top.plan);
		if (top.keys && in_foreground())
			tcsetattr(STDIN_FILENO, TCSANOW, &top.terminal);
	}
	rates_free(&top.rates);
	grouping_free(&top.tally.grouping);
	free(top.by.all);
	arg_specs_free(&top.plan.session.specs);
	settings_free(&top.plan.session.wanted);
	return status;
}

const struct command top_command = {
	.name = "top",
	.synopsis = "[OPTION...] [-- COMMAND...]",
	.summary = "show the busiest functions, live",
	.details =
	"Counts calls in the kernel and stores no event. It ends with the command, 'q' or\n"
	"Ctrl-C, and puts every setting back. Off a terminal, each interval adds lines.\n\n"
	"  -l PATTERN            count these functions; by default all\n"
	"  -n PATTERN            never count these\n"
	"  -g ROOT               only inside calls of these\n"
	"  --no-wrap             see their returns through a kretprobe, which is slower\n"
	"  --if 'FUNC:COND'      only the calls for which a C condition holds\n"
	"  --by 'FUNC:EXPR'      a row for each value of a C expression, $retval, caller,\n"
	"                        task or comm. This uses the rings, so no trace may be running\n"
	"  -b KB                 with --by, the size of each CPU's ring\n"
	"  --debuginfo PATH      take the types of expressions from here\n"
	"  --debuginfod          fetch missing DWARF from the servers in DEBUGINFOD_URLS\n"
	"  -P PID                only this process, with its threads\n"
	"  --comm GLOB           only tasks with such a name\n"
	CGROUP_HELP
	"  -F                    only the command and its children\n"
	"  -d, --interval TIME   by default 1s\n"
	"  --iterations N        end after N intervals\n"
	"  --lines N             show the N busiest; by default a screenful, or 20\n"
	"  --json                one object for each row with calls in an interval\n",
	.example = "kftrace top -l :mod:nvidia_uvm",
	.run = run,
};
