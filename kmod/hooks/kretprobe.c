// SPDX-License-Identifier: GPL-2.0
/* Return hooks made of kretprobes, one for each site. */
#include <linux/kprobes.h>
#include <linux/slab.h>

#include "ftrace.h"
#include "return_handlers.h"

/* Attaching one makes ftrace visit all its sites, so the limit is that of one large driver. */
#define MAX_SITES	4096

/* Probes that are detached together wait for RCU together. */
#define DETACH_BATCH	64

struct probe {
	struct kft_return_hook hook;	/* comes first, as its address is what gets freed */
	struct kretprobe kretprobe;
	unsigned long ip;
	kprobe_pre_handler_t hook_return;	/* the kernel's handler; a pause replaces it */
};

static __always_inline struct kft_call call_from_handler(void *regs, unsigned long caller)
{
	return kft_call_from_regs(regs, caller);
}

static __always_inline bool has_new_misses(const struct kft_return_hook *hook)
{
	return kft_hook_missed(hook) > READ_ONCE(hook->missed_seen);
}

/* A trap or a lock around the handler may have turned interrupts off, so @regs must tell. */
static __always_inline u16 state_at(const struct kft_handler_context *context,
				    const struct pt_regs *regs)
{
	return (handler_state(context) & ~KFT_STATE_IRQS_OFF) |
	       (kft_regs_irqs_off(regs) ? KFT_STATE_IRQS_OFF : 0);
}

static int on_call(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	struct kretprobe *kretprobe = get_kretprobe(instance);
	void *pending = instance->data;
	struct probe *probe = container_of(kretprobe, struct probe, kretprobe);
	u16 state = state_at(&kft_at_call, regs);

	if (unlikely(!kretprobe))
		return 1;
	if (kft_task_is_known_filtered())
		return count_filtered_task(&probe->hook, probe->ip);
	if (unlikely(state))
		return handle_call(&probe->hook, probe->ip, kft_regs_caller(regs), regs, pending,
				   state);
	return handle_plain_call(&probe->hook, probe->ip, kft_regs_caller(regs), regs, pending);
}

static int on_return(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	handle_return((void *)instance->data, regs, state_at(&kft_at_return, regs));
	return 0;
}

static struct kft_return_hook *attach(struct kft_site_info *const *infos, u32 count, u32 calls)
{
	struct probe *probe = kzalloc(sizeof(*probe), GFP_KERNEL);
	int err;

	if (!probe)
		return ERR_PTR(-ENOMEM);
	kft_hook_init(&probe->hook, *infos, &probe->kretprobe.kp.nmissed,
		      &probe->kretprobe.nmissed);
	probe->ip = infos[0]->site->ip;
	probe->kretprobe.kp.addr = (kprobe_opcode_t *)infos[0]->site->func;
	probe->kretprobe.entry_handler = on_call;
	probe->kretprobe.handler = on_return;
	probe->kretprobe.data_size = kft_return_data_size(&probe->hook);
	probe->kretprobe.maxactive = calls;
	err = register_kretprobe(&probe->kretprobe);
	if (!err) {
		probe->hook_return = probe->kretprobe.kp.pre_handler;
		kft_kprobe_allow_faults(&probe->kretprobe.kp);
		return &probe->hook;
	}
	kfree(probe);
	/* Any other error means that kprobes blacklists the function, or its module is going. */
	return ERR_PTR(err == -ENOMEM ? err : -EOPNOTSUPP);
}

static int on_paused_call(struct kprobe *kprobe, struct pt_regs *regs)
{
	struct probe *probe = container_of(kprobe, struct probe, kretprobe.kp);

	kft_suspend_count_call(&probe->hook, probe->ip);
	return 0;
}

/* This swaps the handler, because disable_kretprobe() would sleep. */
static void set_paused(struct kft_return_hook *hook, bool paused)
{
	struct probe *probe = container_of(hook, struct probe, hook);

	WRITE_ONCE(probe->kretprobe.kp.pre_handler, paused ? on_paused_call : probe->hook_return);
}

static void detach(struct list_head *list)
{
	struct kretprobe *batch[DETACH_BATCH];
	struct probe *probe;
	int count = 0;

	list_for_each_entry(probe, list, hook.node) {
		batch[count++] = &probe->kretprobe;
		if (count == DETACH_BATCH || list_is_last(&probe->hook.node, list)) {
			unregister_kretprobes(batch, count);
			count = 0;
		}
	}
	/* unregister_kretprobes() reports a failure only by clearing the address. */
	list_for_each_entry(probe, list, hook.node)
		probe->hook.stuck = !probe->kretprobe.kp.addr;
}

static int calibrate_call(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	return !kft_calibration_sample(&kft_at_call);
}

static int calibrate_return(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	kft_calibration_sample(&kft_at_return);
	return 0;
}

static int calibrate(unsigned long func, unsigned long ip)
{
	static struct kretprobe kretprobe;
	int err;

	kretprobe = (struct kretprobe){
		.kp.addr = (kprobe_opcode_t *)func,
		.entry_handler = calibrate_call,
		.handler = calibrate_return,
	};
	err = register_kretprobe(&kretprobe);
	if (err)
		return err;
	kft_calibration_call();
	unregister_kretprobe(&kretprobe);
	if (!kretprobe.kp.addr)
		kft_ftrace_stuck();
	return 0;
}

const struct kft_return_ops kft_kretprobe_ops = {
	.name = "kretprobe",
	.max_sites = MAX_SITES,
	.has_pool = true,
	.calibrate = calibrate,
	.attach = attach,
	.pause = set_paused,
	.detach = detach,
};
