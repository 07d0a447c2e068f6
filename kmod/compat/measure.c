// SPDX-License-Identifier: GPL-2.0
/*
 * What the kernel holds around a return hook's handlers changes even within a stable
 * series. So one call is hooked, made with nothing held, and the handlers look around.
 */
#include <linux/kallsyms.h>
#include <linux/kprobes.h>

#include "cpu.h"
#include "ftrace.h"
#include "symbols.h"

struct kft_handler_context kft_at_call, kft_at_return;

static struct task_struct *measurer;
static unsigned int handlers_run;

static void __maybe_unused look_around(struct kft_handler_context *context, unsigned int order)
{
	unsigned int depth = preempt_count() & PREEMPT_MASK;
	unsigned long locks = current->trace_recursion;

	if (current != READ_ONCE(measurer) || !in_task() || handlers_run != order)
		return;
	context->held = depth - min_t(unsigned int, depth,
				      hweight_long(locks & KFT_RECURSION_LOCKS));
	context->locks = hweight_long(locks & KFT_CALLBACK_LOCKS);
	context->plain = kft_preempt_plain(context->held + context->locks);
	handlers_run++;
}

#if KFT_FPROBE

#include <linux/fprobe.h>

static int on_call(struct fprobe *fprobe, unsigned long ip, unsigned long caller,
		   kft_fprobe_regs *regs, void *data)
{
	look_around(&kft_at_call, 0);
	return current != READ_ONCE(measurer);
}

static void on_return(struct fprobe *fprobe, unsigned long ip, unsigned long caller,
		      kft_fprobe_regs *regs, void *data)
{
	look_around(&kft_at_return, 1);
}

static struct fprobe probe;

static int hook(unsigned long func, unsigned long site)
{
	probe = (struct fprobe){
		.entry_handler = on_call, .exit_handler = on_return, .entry_data_size = 96,
	};
	return register_fprobe_ips(&probe, &site, 1);
}

/* Linux 6.7 gives the handlers no room for their data, whatever they ask for. */
static bool hook_is_sound(void)
{
#if !KFT_FPROBE_ON_FGRAPH && defined(KFT_HAVE_RETHOOK_POOL)
	return probe.rethook->pool.obj_size >= probe.entry_data_size;
#else
	return true;
#endif
}

static bool unhook(void)
{
	return !kft_unregister_fprobe(&probe);
}

#elif defined(CONFIG_KRETPROBES)

static int on_call(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	look_around(&kft_at_call, 0);
	return current != READ_ONCE(measurer);
}

static int on_return(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	look_around(&kft_at_return, 1);
	return 0;
}

static struct kretprobe probe;

static int hook(unsigned long func, unsigned long site)
{
	probe = (struct kretprobe){
		.kp.addr = (kprobe_opcode_t *)func, .entry_handler = on_call, .handler = on_return,
	};
	return register_kretprobe(&probe);
}

#define hook_is_sound()	true

static bool unhook(void)
{
	unregister_kretprobe(&probe);
	return probe.kp.addr;
}

#else

static int hook(unsigned long func, unsigned long site)
{
	return -EOPNOTSUPP;
}

#define hook_is_sound()	true
#define unhook()	true

#endif

int kft_measure_return_hooks(void)
{
	/* It has a site, may be called at any time, and changes nothing. */
	struct kft_symbol *symbol = kft_kernel_function("sprint_symbol");
	char text[KSYM_SYMBOL_LEN];
	int err, offset;

	if (handlers_run == 2)
		return 0;
	offset = symbol ? kft_symbol_site(symbol) : -ENOENT;
	if (offset < 0)
		return offset == -ENOENT ? -EOPNOTSUPP : offset;
	err = hook(symbol->address, symbol->address + offset);
	if (err)
		return err == -ENOMEM ? err : -EOPNOTSUPP;

	handlers_run = 0;
	WRITE_ONCE(measurer, current);
	if (hook_is_sound())
		sprint_symbol(text, symbol->address);
	else
		pr_warn_once("kftrace: this kernel's fprobe is faulty, so no return is hooked\n");
	WRITE_ONCE(measurer, NULL);
	if (!unhook())
		kft_ftrace_stuck();
	kft_wait_for_writers();
	return handlers_run == 2 ? 0 : -EOPNOTSUPP;
}
