/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The steps that "record" and "top" share. Each traces until its command ends or a signal comes,
 * and then restores the module's settings. The functions are called in the order of this file,
 * except that the first two may be swapped.
 */
#ifndef RECORD_SESSION_H
#define RECORD_SESSION_H

#include "control/lock.h"
#include "control/settings.h"
#include "record/child.h"
#include "rules/arg_specs.h"

/* The verb fills in the first five fields from its options. The rest start zeroed. */
struct session {
	struct settings wanted;
	struct arg_specs specs;
	char *const *command;	/* NULL to trace until a signal comes */
	bool only_command;	/* trace no task but the command and its children */
	bool nvtx;		/* the command's NVTX ranges become markers */
	struct child child;
	struct module_lock lock;
	struct settings saved;	/* what the module had before the session */
	bool locked;
	bool excludes_self;	/* the settings keep this process out of the trace */
	bool started;		/* tracing has been on, and the command has run */
};

/* Forks the command, completes the tasks setting and catches signals. No thread may exist yet. */
int session_init(struct session *session);

/* Loads the module if need be, locks it, and saves its settings. */
int session_lock(struct session *session);

/* Writes the wanted settings, with tracing off. If they are refused, it explains why for @verb. */
int session_apply(const struct session *session, enum ring_action ring, const char *verb);

/* Switches tracing on, and lets the command run. */
int session_start(struct session *session);

/* Whether a signal has asked for the end, or the command has exited. */
bool session_is_over(struct session *session);

/* Unlocks the module, waits for the command unless @detach, and returns our exit status. */
int session_end(struct session *session, int err, bool detach);

#endif /* RECORD_SESSION_H */
