// SPDX-License-Identifier: GPL-2.0
/*
 * A newer kernel hits the tracepoint "console" as it stores a line. An older one hits it in
 * whichever task writes to the console, and not at all for a line below the console's level. There
 * the function that stores the line is hooked instead, and the line is formatted a second time.
 */
#include <linux/tracepoint.h>

#include "ftrace.h"
#include "log.h"
#include "probe/event.h"
#include "ring/cpu.h"
#include "tracepoints.h"

static bool attached, recording;
static struct ftrace_ops ops;

static void on_console(void *data, const char *text, size_t size)
{
	struct kft_call call = kft_this_call();

	preempt_disable_notrace();
	if (READ_ONCE(recording))
		kft_record_log(&call, kft_tracepoint_state(),
			       (struct kft_log_line){ .text = text, .size = size });
	preempt_enable_notrace();
}

/* The call is vprintk_store(facility, level, dev_info, format, args). */
static void on_store(unsigned long ip, unsigned long caller, struct ftrace_ops *hook,
		     struct ftrace_regs *fregs)
{
	struct kft_call call = kft_call_from_ftrace(fregs, caller);
	/* Both architectures pass a va_list by its address. */
	struct va_format message = {
		.fmt = (const char *)call.regs[kft_arg_reg(3)],
		.va = (va_list *)call.regs[kft_arg_reg(4)],
	};

	preempt_disable_notrace();
	if (READ_ONCE(recording))
		kft_record_log(&call, kft_state(), (struct kft_log_line){ &message });
	preempt_enable_notrace();
}

int kft_log_prepare(void)
{
	int err = 0;

	lockdep_assert_held(&kft_config_lock);
	if (!attached)
		err = KFT_CONSOLE_TRACED_AT_PRINTK ?
		      kft_tracepoint_attach("console", on_console, NULL) :
		      kft_ftrace_hook(&ops, "vprintk_store", on_store, KFT_OPS_FL_REGS);
	attached = !err;
	return err;
}

void kft_log_commit(bool on)
{
	WRITE_ONCE(recording, on);
	if (on || !attached)
		return;
	if (KFT_CONSOLE_TRACED_AT_PRINTK) {
		kft_tracepoint_detach("console", on_console, NULL);
		tracepoint_synchronize_unregister();
	} else if (kft_ftrace_unregister(&ops)) {
		return;
	}
	attached = false;
}
