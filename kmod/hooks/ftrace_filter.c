// SPDX-License-Identifier: GPL-2.0
#include <linux/slab.h>
#include <linux/stop_machine.h>

#include "ftrace.h"
#include "ftrace_filter.h"

#ifdef KFT_HAVE_FTRACE_SET_FILTER_IPS

int kft_filter_set(ftrace_func_t func, unsigned long *ips, unsigned int count, bool nearly_all)
{
	static struct ftrace_ops ops;
	static bool registered;
	int err;

	if (registered && count)
		return ftrace_set_filter_ips(&ops, ips, count, 0, 1);
	/* To ftrace an empty filter means every function. */
	if (!count) {
		err = registered ? kft_ftrace_unregister(&ops) : 0;
		registered = err;
		return err;
	}
	ops = (struct ftrace_ops){ .func = func, .flags = KFT_OPS_FL_REGS };
	err = ftrace_set_filter_ips(&ops, ips, count, 0, 1) ?: kft_ftrace_register(&ops);
	if (err)
		ftrace_free_filter(&ops);
	registered = !err;
	return err;
}

#else

/*
 * Before Linux 5.18, ftrace takes one address at a time. It copies the whole filter for
 * each, and if the ops is registered it also visits every site of the kernel. So the sites
 * are spread over several ops, which are filled before they are registered. A change
 * registers a new set of them beside the old, makes that the live one, and drops the old.
 */
#define SITES_PER_OPS	1024U
#define FEW_SITES	32

struct filter {
	unsigned int filled, registered;	/* counts of ops */
	struct ftrace_ops ops[];		/* each has this struct as its private data */
};

void *kft_live_filter;

static void filter_free(struct filter *filter)
{
	bool stuck = false;
	unsigned int i;

	for (i = 0; filter && i < filter->filled; i++) {
		if (i >= filter->registered)
			ftrace_free_filter(&filter->ops[i]);
		else if (kft_ftrace_unregister(&filter->ops[i]))
			stuck = true;
	}
	/* Unregistering an ops that is not static has waited for its callers. */
	if (!stuck)
		kfree(filter);
}

static int fill_ops(struct filter *filter, ftrace_func_t func, const unsigned long *ips,
		    unsigned int count)
{
	struct ftrace_ops *ops = &filter->ops[filter->filled++];
	unsigned int i;
	int err = 0;

	*ops = (struct ftrace_ops){ .func = func, .flags = KFT_OPS_FL_REGS, .private = filter };
	for (i = 0; !err && i < count; i++) {
		err = ftrace_set_filter_ip(ops, ips[i], 0, 0);
		cond_resched();
	}
	/* RCU frees the copies, which would otherwise pile up and then fill the trace. */
	if (count > FEW_SITES)
		rcu_barrier();
	return err;
}

static int make_live(void *filter)
{
	WRITE_ONCE(kft_live_filter, filter);
	return 0;
}

int kft_filter_set(ftrace_func_t func, unsigned long *ips, unsigned int count, bool nearly_all)
{
	struct filter *old = kft_live_filter, *next = NULL;
	unsigned int i;
	int err = 0;

	if (count) {
		next = kzalloc(struct_size(next, ops, DIV_ROUND_UP(count, SITES_PER_OPS)),
			       GFP_KERNEL);
		if (!next)
			return -ENOMEM;
	}
	/* An empty filter hooks every function, in a fraction of the time. */
	if (count && nearly_all)
		fill_ops(next, func, NULL, 0);
	for (i = 0; !err && !nearly_all && i < count; i += SITES_PER_OPS)
		err = fill_ops(next, func, ips + i, min(count - i, SITES_PER_OPS));
	while (!err && next && next->registered < next->filled) {
		err = kft_ftrace_register(&next->ops[next->registered]);
		next->registered += !err;
	}
	if (err) {
		filter_free(next);
		return err;
	}

	if (old && next) {
		/*
		 * A call at a site of both sets must find exactly one of them live. First,
		 * the calls that only the old set was there to see must have reached it.
		 * Later calls reach both with preemption off, which keeps stop_machine() out.
		 */
		synchronize_rcu_tasks();
		stop_machine(make_live, next, NULL);
	} else {
		make_live(next);
	}
	filter_free(old);
	return 0;
}

#endif
