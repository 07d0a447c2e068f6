// SPDX-License-Identifier: GPL-2.0
#include <linux/sched.h>

#include "ftrace.h"
#include "symbols/images.h"

static unsigned int registered;
static bool stuck;

int kft_ftrace_register(struct ftrace_ops *ops)
{
	int err;

	ops->flags |= FTRACE_OPS_FL_PERMANENT;
	err = register_ftrace_function(ops);
	registered += !err;
	return err;
}

int kft_ftrace_hook(struct ftrace_ops *ops, const char *name, ftrace_func_t callback,
		    unsigned long flags)
{
	struct kft_symbol *symbol = kft_kernel_function(name);
	int offset = kft_symbol_site(symbol), err;

	if (offset < 0)
		return offset;
	*ops = (struct ftrace_ops){ .func = callback, .flags = flags };
	err = ftrace_set_filter_ip(ops, symbol->address + offset, 0, 1) ?: kft_ftrace_register(ops);
	if (err)
		ftrace_free_filter(ops);
	return err;
}

/* Reports that a hook could not be removed, and pins the module for good. */
static void report_stuck(void)
{
	if (stuck)
		return;
	stuck = true;
	pr_err("kftrace: the kernel refuses to remove our hooks: cannot be unloaded\n");
	if (module_is_live(THIS_MODULE))
		__module_get(THIS_MODULE);
}

int kft_ftrace_unregister(struct ftrace_ops *ops)
{
	int err = unregister_ftrace_function(ops);

	if (err) {
		report_stuck();
		return err;
	}
	ftrace_free_filter(ops);
	registered--;
	return 0;
}

static void nop_callback(unsigned long ip, unsigned long caller, struct ftrace_ops *ops,
			 struct ftrace_regs *fregs)
{
}

/*
 * The sysctl is not exported, but an ops with FTRACE_OPS_FL_PERMANENT cannot be registered while
 * it is 0. So this tries that on a function that is hardly ever called.
 */
int kft_ftrace_check(void)
{
	static const char idle[] = "kernel_halt";
	static struct ftrace_ops ops;

	if (registered || !kft_kernel_function(idle))
		return 0;
	return kft_ftrace_hook(&ops, idle, nop_callback, 0) ?: kft_ftrace_unregister(&ops);
}

void kft_ftrace_exit(void)
{
	while (stuck)
		schedule_timeout_idle(MAX_SCHEDULE_TIMEOUT);
}
