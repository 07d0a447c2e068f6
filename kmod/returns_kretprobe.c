// SPDX-License-Identifier: GPL-2.0
#if !KFT_FPROBE

#include <linux/kprobes.h>
#include <linux/slab.h>

#include "returns_quick.h"
#include "suspend.h"

/* Each costs a pass over all of ftrace's sites, so there is a limit: one large driver. */
#define LIMIT		4096

/* Probes that are detached together wait for RCU together. */
#define DETACH_BATCH	64

struct probe {
	struct kft_hook hook;	/* first: it is what gets freed */
	struct kretprobe kretprobe;
	unsigned long ip;
	kprobe_pre_handler_t hook_return;	/* the kernel's, which a pause takes away */
};

const struct kft_backend kft_backend = { .limit = IS_ENABLED(CONFIG_KRETPROBES) ? LIMIT : 0 };

static __always_inline struct kft_call backend_call(void *regs, unsigned long caller)
{
	return kft_call_from_regs(regs, caller);
}

static __always_inline bool backend_has_missed(const struct kft_hook *hook)
{
	return kft_hook_missed(hook) > READ_ONCE(hook->missed_seen);
}

#ifdef CONFIG_KRETPROBES

/* A trap, or a lock around the handler, may have turned interrupts off since. */
static __always_inline u16 state_at(const struct kft_handler_context *context,
				    const struct pt_regs *regs)
{
	return (kft_handler_state(context) & ~KFT_STATE_IRQS_OFF) |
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
	if (kft_task_is_stranger())
		return turn_task_away(&probe->hook, probe->ip);
	if (unlikely(state))
		return call_in_any_state(&probe->hook, probe->ip, kft_regs_caller(regs), regs,
					 pending, state);
	return call_in_plain_state(&probe->hook, probe->ip, kft_regs_caller(regs), regs, pending);
}

static int on_return(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	hooked_return((void *)instance->data, kft_call_from_regs(regs, 0).regs,
		      state_at(&kft_at_return, regs));
	return 0;
}

#else
#define on_call		NULL
#define on_return	NULL
#endif

struct kft_hook *kft_backend_attach(struct kft_member *const *members, u32 count, u32 calls)
{
	struct probe *probe = kzalloc(sizeof(*probe), GFP_KERNEL);
	int err;

	if (!probe)
		return ERR_PTR(-ENOMEM);
	kft_hook_init(&probe->hook, *members, &probe->kretprobe.kp.nmissed,
		      &probe->kretprobe.nmissed);
	probe->ip = members[0]->site->ip;
	probe->kretprobe.kp.addr = (kprobe_opcode_t *)members[0]->site->func;
	probe->kretprobe.entry_handler = on_call;
	probe->kretprobe.handler = on_return;
	probe->kretprobe.data_size = kft_return_size(&probe->hook);
	probe->kretprobe.maxactive = calls;
	err = register_kretprobe(&probe->kretprobe);
	if (!err) {
		probe->hook_return = probe->kretprobe.kp.pre_handler;
		kft_kprobe_allow_faults(&probe->kretprobe.kp);
		return &probe->hook;
	}
	kfree(probe);
	/* The rest say that kprobes shuns this function, or that its module is going. */
	return ERR_PTR(err == -ENOMEM ? err : -EOPNOTSUPP);
}

static int on_paused_call(struct kprobe *kprobe, struct pt_regs *regs)
{
	struct probe *probe = container_of(kprobe, struct probe, kretprobe.kp);

	kft_suspend_count_call(&probe->hook, probe->ip);
	return 0;
}

/* disable_kretprobe() would sleep. */
void kft_backend_pause(struct kft_hook *hook, bool paused)
{
	struct probe *probe = container_of(hook, struct probe, hook);

	WRITE_ONCE(probe->kretprobe.kp.pre_handler, paused ? on_paused_call : probe->hook_return);
}

void kft_backend_detach(struct list_head *list)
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
	/* This is all the notice that a failure gives. */
	list_for_each_entry(probe, list, hook.node)
		probe->hook.stuck = !probe->kretprobe.kp.addr;
}

#endif /* !KFT_FPROBE */
