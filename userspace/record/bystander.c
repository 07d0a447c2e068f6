// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <sys/prctl.h>

#include "record/bystander.h"
#include "symbols/patterns.h"

#define OWN_NAME	"kftrace"

/* What runs for each block that is read and written. Tracing these gives events without end. */
static const char *const own_work[] = {
	"mutex_lock", "handle_mm_fault", "vfs_read", "vfs_write", "ksys_read", "ksys_write",
	"full_proxy_read", "do_sys_poll", "do_futex", "x64_sys_call", "invoke_syscall",
	"__x64_sys_read", "__arm64_sys_read",
};

static bool feeds_itself(const struct settings *wanted)
{
	const char *roots = wanted->text[SETTING_ROOTS];
	struct pattern_list list = { 0 };
	bool feeds = false;
	size_t i;

	if (*roots || *wanted->text[SETTING_FILTER])
		patterns_add(&list, *roots ? roots : wanted->text[SETTING_FILTER]);
	for (i = 0; i < ARRAY_SIZE(own_work); i++)
		feeds |= patterns_match(&list, own_work[i], KFT_KERNEL_NAME);
	free(list.patterns);
	return feeds;
}

/*
 * An interrupt counts as the task that it lands on, so leaving a task out has a
 * price, and it is paid only when it must be. The tasks file can only include,
 * so the rules list every other name, by where it parts from ours.
 */
bool bystander_exclude_self(struct settings *wanted)
{
	int size;

	if (*wanted->text[SETTING_TASKS] || !feeds_itself(wanted))
		return false;
	prctl(PR_SET_NAME, OWN_NAME);
	for (size = 0; OWN_NAME[size]; size++) {
		settings_add_line(wanted, SETTING_TASKS, "comm %.*s[!%c]*", size, OWN_NAME,
				  OWN_NAME[size]);
		if (size)
			settings_add_line(wanted, SETTING_TASKS, "comm %.*s", size, OWN_NAME);
	}
	settings_add_line(wanted, SETTING_TASKS, "comm %s?*", OWN_NAME);
	return true;
}
