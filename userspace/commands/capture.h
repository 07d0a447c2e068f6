/* SPDX-License-Identifier: GPL-2.0 */
/* The options that say what to trace, for every verb that starts a trace. */
#ifndef COMMANDS_CAPTURE_H
#define COMMANDS_CAPTURE_H

#include <getopt.h>

#include "control/ring_size.h"
#include "record/session.h"

enum {
	OPTION_COMM = 256,
	OPTION_CGROUP,
	OPTION_STACK,
	OPTION_USTACK,
	OPTION_GRAPH,
	OPTION_NO_WRAP,
	OPTION_DEPTH,
	OPTION_COUNT,
	OPTION_ARG,
	OPTION_OUT,
	OPTION_IF,
	OPTION_DEBUGINFO,
	OPTION_DEBUGINFOD,
	OPTION_TRIGGER,
	OPTION_LOG,
	OPTION_SCHED,
	OPTION_FOLLOW,
	OPTION_LINK,
	OPTION_LINK_FILE,
	OPTION_COUNTER,
};

#define CAPTURE_LETTERS	"l:n:g:e:P:b:"

extern const struct option capture_words[];

#define CGROUP_HELP \
	"  --cgroup PATH         only tasks in or below this cgroup, such as a container's\n"

#define CAPTURE_HELP \
	"  -l PATTERN            trace these functions: a name, a glob or [GLOB]:mod:MODULE\n" \
	"  -n PATTERN            never trace these\n" \
	"  -g ROOT               a graph of the calls inside these; without -l, of all\n" \
	"  -e EVENT              these tracepoints: SYSTEM:NAME, either one, a glob or all\n" \
	"  --log                 the lines of the kernel's log\n" \
	"  --graph               record returns too, and nest the calls\n" \
	"  --sched               split each call's time into running, in interrupts,\n" \
	"                        waiting for a CPU and asleep; implies --graph\n" \
	"  --follow              follow the work that a call hands to a worker, a timer\n" \
	"                        or a device; implies --sched\n" \
	"  --link 'A => B'       also follow from FUNC:EXPR to the FUNC:EXPR of equal\n" \
	"                        value, as from submit to complete; implies --follow\n" \
	"  --link-file FILE      add such links from a file, one on each line\n" \
	"  --counter NAME,...    perf's counters for each call, such as cycles or\n" \
	"                        page-faults, for its task alone; implies --graph\n" \
	"  --no-wrap             see returns through a kretprobe, which is slower\n" \
	"  --max-graph-depth N   only the first N levels of a graph\n" \
	"  --count N             only the first N outermost calls\n" \
	"  --stack               record the stack of each call\n" \
	"  --ustack[=KB]         the user-space stack of each outermost call, unwound\n" \
	"                        from a copy of 16 KiB, or of 1 to 64\n" \
	"  --arg 'FUNC:EXPR'     record a C expression at entry, as in 'vfs_read:*pos'\n" \
	"  --out 'FUNC:EXPR'     record one at return; implies --graph\n" \
	"  --if 'FUNC:COND'      only the calls for which a C condition holds\n" \
	"  --trigger SPEC        freeze the ring at call:FUNC [if COND], error:FUNC,\n" \
	"                        slow:FUNC>2ms, stuck:FUNC>1s (while it is still open),\n" \
	"                        warn, oops, watch:SYMBOL or marker:GLOB\n" \
	"  --debuginfo PATH      take types from this module, vmlinux or directory\n" \
	"  --debuginfod          fetch missing DWARF from the servers in DEBUGINFOD_URLS\n" \
	"  -b KB                 the size of each CPU's ring: up to " RING_LIMIT_TEXT ", and\n" \
	"                        for all CPUs together up to 3/4 of the available memory\n" \
	"  -P PID                only this process, with its threads\n" \
	"  --comm GLOB           only tasks with such a name\n" \
	CGROUP_HELP

/* Sets the defaults of a capture. The filter stays unset until there is a -l. */
void capture_init(struct settings *settings);

/* Takes one result of next_option(). Returns -1 for wrong usage. */
int capture_option(struct settings *settings, struct arg_specs *specs, int option,
		   const char *value);

/*
 * Applies what some options imply for others, after the last. @command is the workload, or NULL.
 * Returns -1 for wrong usage.
 */
int capture_finish(struct settings *settings, struct arg_specs *specs, char *const *command);

/* Does capture_finish(), and takes the command from @operands. @what words the error about -F. */
int capture_finish_session(struct session *session, char **operands, const char *what);

#endif /* COMMANDS_CAPTURE_H */
