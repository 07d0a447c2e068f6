/* SPDX-License-Identifier: GPL-2.0 */
/* The monitor's state and its commands. */
#ifndef MONITOR_MONITOR_H
#define MONITOR_MONITOR_H

#include <stdatomic.h>

#include "base/writer.h"
#include "rules/arg_specs.h"
#include "trace/event.h"
#include "trace/source.h"

#define BLANKS	" \t"

/* The trigger event that froze the ring, cached for as long as that freeze lasts. */
struct freeze {
	char *frozen;		/* the module's file of that name, which identifies the freeze */
	struct source *source;
	struct kept_event trigger;
	/* A stuck trigger has little of its task's stack, so that task's open calls stand in. */
	bool stuck;
	struct kept_event **open;	/* innermost last */
	size_t nr_open;
};

/* Starts zeroed but for the first four fields. */
struct monitor {
	struct writer *out;
	const struct arg_specs *specs;
	struct typedb *typedb;
	char *const *argv;	/* the program's, from the verb on */
	struct freeze freeze;
	bool done;
};

struct monitor_cmd {
	const char *name;
	const char *synopsis;	/* of its operands; those in brackets may be left out */
	const char *summary;
	/* @text is the rest of the line, trimmed. Returns 0 or -1. */
	int (*run)(struct monitor *monitor, char *text);
	bool changes;		/* it changes the settings, so it takes the module's lock */
};

/* Ends with one that has no name. */
extern const struct monitor_cmd monitor_cmds[];

/* Set by Ctrl-C on a terminal. */
extern atomic_bool monitor_interrupted;

/* Reads commands from standard input. Returns -1 if that is a script, and one of them failed. */
int monitor_run(struct monitor *monitor);

int monitor_execute(struct monitor *monitor, char *line);

/* Cuts the first word off *@text. It is empty if there is none. */
char *take_word(char **text);

/* Returns the trigger event of this freeze, with its frames' arguments; NULL after a message. */
const struct kft_event *freeze_trigger(struct monitor *monitor);

/* How many frames the trigger has, and the entry of one, from the innermost, if it is known. */
size_t freeze_frames(const struct freeze *freeze);
bool freeze_entry(const struct freeze *freeze, unsigned int level, struct kft_event *entry);

void freeze_forget(struct freeze *freeze);

/* tracing.c */
int monitor_trace(struct monitor *monitor, char *text);
int monitor_break(struct monitor *monitor, char *text);
int monitor_watch(struct monitor *monitor, char *text);
int monitor_delete(struct monitor *monitor, char *text);
int monitor_info(struct monitor *monitor, char *text);
int monitor_wait(struct monitor *monitor, char *text);
int monitor_continue(struct monitor *monitor, char *text);

/* ring.c */
int monitor_ps(struct monitor *monitor, char *text);
int monitor_bt(struct monitor *monitor, char *text);
int monitor_regs(struct monitor *monitor, char *text);
int monitor_log(struct monitor *monitor, char *text);
int monitor_save(struct monitor *monitor, char *text);

/* examine.c */
int monitor_x(struct monitor *monitor, char *text);
int monitor_sym(struct monitor *monitor, char *text);

/* print.c */
int monitor_print(struct monitor *monitor, char *text);

#endif /* MONITOR_MONITOR_H */
