// SPDX-License-Identifier: GPL-2.0
/* Sets up and ends a trace for "record" and "top", and keeps this process out of it. */
#include <unistd.h>

#include "base/memory.h"
#include "base/message.h"
#include "control/cgroup.h"
#include "control/files.h"
#include "diagnose/why.h"
#include "record/session.h"
#include "record/signals.h"
#include "symbols/patterns.h"

/* The recorder calls these for each block, so tracing them would make events without end. */
static const char *const recorder_funcs[] = {
	"mutex_lock", "handle_mm_fault", "vfs_read", "vfs_write", "ksys_read", "ksys_write",
	"full_proxy_read", "do_sys_poll", "do_futex", "x64_sys_call", "invoke_syscall",
	"__x64_sys_read", "__arm64_sys_read",
};

/* The same for the tracepoints of its system calls. */
static const char *const recorder_events[] = {
	"+event raw_syscalls:", ":sys_enter_read\n", ":sys_exit_read\n", ":sys_enter_write\n",
	":sys_exit_write\n",
};

/* Whether the recorder's own reads and writes would be traced. */
static bool feeds_itself(const struct settings *wanted)
{
	const char *roots = wanted->text[SETTING_ROOTS];
	struct pattern_list list __cleanup(patterns_free) = { 0 };
	bool feeds = false;
	size_t i;

	if (*roots || *wanted->text[SETTING_FILTER])
		patterns_add(&list, *roots ? roots : wanted->text[SETTING_FILTER]);
	for (i = 0; i < ARRAY_SIZE(recorder_funcs); i++)
		feeds |= patterns_match(&list, recorder_funcs[i], KFT_KERNEL_NAME);
	for (i = 0; !*roots && wanted->extras && i < ARRAY_SIZE(recorder_events); i++)
		feeds |= !!strstr(wanted->extras, recorder_events[i]);
	return feeds;
}

int session_init(struct session *session)
{
	struct settings *wanted = &session->wanted;
	const char *tasks;

	if (session->command && child_fork(&session->child, session->command))
		return -1;
	settings_set(wanted, SETTING_TRACING_ON, "0\n");
	settings_set(wanted, SETTING_FOLLOW_FORKS, "1\n");
	if (session->only_command)
		settings_add_line(wanted, SETTING_TASKS, "pid %d", session->child.pid);
	/*
	 * Exclude ourselves only if we must. Any task rule makes every traced call dearer, and
	 * this one also drops the interrupts that land on us.
	 */
	tasks = wanted->text[SETTING_TASKS];
	session->excludes_self = (!*tasks || cgroup_rules_select_self(tasks)) &&
				 feeds_itself(wanted);
	if (session->excludes_self)
		settings_add_line(wanted, SETTING_TASKS, "!pid %d", getpid());
	signals_catch(&session->child);
	return 0;
}

int session_lock(struct session *session)
{
	session->locked = !lock_module_loading(&session->lock);
	return session->locked ? settings_save(&session->saved) : -1;
}

int session_apply(const struct session *session, enum ring_action ring, const char *verb)
{
	int err;

	/* A module takes a '!' in its tasks file if it has this option, which came with that. */
	if (session->excludes_self && !control_has("options/fast_path"))
		return complain("the loaded module is too old to leave %s's own calls out" MORE
				"try: rmmod kftrace", verb);
	err = settings_apply(&session->wanted, ring);
	if (err && !signals_received())
		why_refused(&session->wanted, &session->specs, verb);
	return err;
}

int session_start(struct session *session)
{
	session->started = !control_write("tracing_on", "1\n", false) &&
			   !(session->command && child_start(&session->child));
	return session->started ? 0 : -1;
}

bool session_is_over(struct session *session)
{
	return signals_received() || (session->command && child_is_over(&session->child));
}

int session_end(struct session *session, int err, bool detach)
{
	struct child *child = &session->child;
	bool exec_failed = !session->started && child->status;

	/* A child that has not run its command may still hold a copy of the lock. */
	child_cancel(child);
	if (session->locked)
		unlock_module(&session->lock, session->started);
	settings_free(&session->saved);
	if (!detach || signals_received())
		signals_wait_for(child);
	else if (!child_is_over(child))
		complain("'%s' (pid %d) is left as it is", shown(child->name), child->pid);
	return err && !exec_failed ? EXIT_FAILURE : child->status;
}
