// SPDX-License-Identifier: GPL-2.0
/*
 * Sets the module up and takes it down. The folders beside this file are layers, and each
 * includes only those after it: control, output, config, hooks, probe, ring, symbols, arch,
 * base, lib.
 */
#include <linux/module.h>
#include <linux/security.h>

#include "arch/nofault.h"
#include "config/attach.h"
#include "config/modules.h"
#include "config/tasks.h"
#include "control/files.h"
#include "hooks/events.h"
#include "hooks/pids.h"
#include "hooks/suspend.h"
#include "output/crash.h"
#include "ring/buffer.h"
#include "ring/clock.h"
#include "version.h"

static char *filter;
module_param(filter, charp, 0400);
MODULE_PARM_DESC(filter, "Functions to trace from the start, as the filter file takes them");

static int __init kftrace_init(void)
{
	int err = security_locked_down(LOCKDOWN_TRACEFS), cpu;

	if (err) {
		pr_err("kftrace: the kernel is locked down, which forbids tracing\n");
		return err;
	}
	kft_live.slow_flags = BIT(KFT_SLOW_STACK);
	for_each_possible_cpu(cpu) {
		per_cpu(kft_cpus, cpu).self = per_cpu_ptr(&kft_cpus, cpu);
		per_cpu(kft_cpus, cpu).number = cpu;
	}
	kft_clock_init();
	kft_known_states_init();
	kft_nofault_init();
	kft_oops_hooks_init(&kft_crash_report);

	err = kft_buffer_init();
	if (err)
		return err;
	err = kft_pids_init();
	if (err)
		goto exit_buffer;
	err = kft_events_init();
	if (err)
		goto exit_pids;
	err = kft_attach_init();
	if (err)
		goto exit_events;
	kft_suspend_init();
	err = kft_modules_init();
	if (err)
		goto exit_attach;
	err = filter ? kft_filter_from_parameter(filter) : 0;
	if (err)
		goto exit_modules;
	/*
	 * The files come last. An open file pins the module, but could not keep a failing init
	 * from freeing it.
	 */
	err = kft_files_init();
	if (!err)
		return 0;

exit_modules:
	kft_modules_exit();
exit_attach:
	kft_suspend_exit();
	kft_attach_exit();
exit_events:
	kft_events_exit();
exit_pids:
	kft_pids_exit();
exit_buffer:
	kft_buffer_exit();
	return err;
}

static void __exit kftrace_exit(void)
{
	kft_files_exit();
	kft_modules_exit();
	kft_suspend_exit();
	kft_attach_exit();
	kft_events_exit();
	kft_tasks_exit();
	kft_pids_exit();
	kft_buffer_exit();
}

module_init(kftrace_init);
module_exit(kftrace_exit);

MODULE_DESCRIPTION("Function tracer with arguments and stacks");
MODULE_LICENSE("GPL");
MODULE_VERSION(KFT_VERSION);
