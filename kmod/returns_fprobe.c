// SPDX-License-Identifier: GPL-2.0
#if KFT_FPROBE

#include <linux/fprobe.h>
#include <linux/random.h>
#include <linux/slab.h>

#include "returns_quick.h"

struct probe {
	struct kft_hook hook;	/* first: it is what gets freed */
	struct fprobe fprobe;
	/*
	 * On fgraph a call in progress knows its fprobe by address alone. If it sleeps
	 * until another has that address, even in a later load, it returns to that one.
	 */
	u16 cookie;
};

const struct kft_backend kft_backend = { .limit = U32_MAX, .batches = true };

static __always_inline struct kft_call backend_call(void *regs, unsigned long caller)
{
	return kft_call_from_fprobe(regs, caller);
}

static __always_inline bool backend_has_missed(const struct kft_hook *hook)
{
	return READ_ONCE(container_of(hook, struct probe, hook)->fprobe.nmissed) >
	       READ_ONCE(hook->missed_seen);
}

static noinline int on_call_in_state(struct kft_hook *hook, unsigned long ip, unsigned long caller,
				     void *regs, struct kft_return *pending)
{
	return call_in_any_state(hook, ip, caller, regs, pending, kft_handler_state(&kft_at_call));
}

/* Under ftrace's recursion lock, and so with preemption off. */
static int on_call(struct fprobe *fprobe, unsigned long ip, unsigned long caller,
		   kft_fprobe_regs *regs, void *data)
{
	struct probe *probe = container_of(fprobe, struct probe, fprobe);
	struct kft_return *pending = data;

	/* With no room for our data there is none for the return, and the kernel counts it. */
	if (KFT_FPROBE_ON_FGRAPH && unlikely(!pending))
		return 1;
	if (kft_task_is_stranger())
		return turn_task_away(&probe->hook, ip);
	if (KFT_FPROBE_ON_FGRAPH)
		pending->cookie = probe->cookie;
	if (unlikely(kft_irq_state() || !kft_handler_is_plain(&kft_at_call)))
		return on_call_in_state(&probe->hook, ip, caller, regs, pending);
	return call_in_plain_state(&probe->hook, ip, caller, regs, pending);
}

static noinline void on_return_in_state(const struct kft_return *pending, const unsigned long *regs)
{
	hooked_return(pending, regs, kft_handler_state(&kft_at_return));
}

static void on_return(struct fprobe *fprobe, unsigned long ip, unsigned long caller,
		      kft_fprobe_regs *regs, void *data)
{
	const struct kft_return *pending = data;

	if (KFT_FPROBE_ON_FGRAPH &&
	    unlikely(!pending ||
		     pending->cookie != container_of(fprobe, struct probe, fprobe)->cookie))
		return;
	if (unlikely(kft_irq_state() || !kft_handler_is_plain(&kft_at_return)))
		return on_return_in_state(pending, backend_call(regs, caller).regs);
	hooked_return(pending, backend_call(regs, caller).regs, 0);
}

struct kft_hook *kft_backend_attach(struct kft_member *const *members, u32 count, u32 calls)
{
	unsigned long *ips = kvmalloc_array(count, sizeof(*ips), GFP_KERNEL);
	struct probe *probe = kzalloc(sizeof(*probe), GFP_KERNEL);
	static u16 last_cookie;
	int err = -ENOMEM;
	u32 i;

	if (ips && probe) {
		for (i = 0; i < count; i++)
			ips[i] = members[i]->site->ip;
		kft_hook_init(&probe->hook, *members, &probe->fprobe.nmissed, NULL);
		last_cookie = (last_cookie ?: get_random_u32()) + 1;
		probe->cookie = last_cookie;
		probe->fprobe.entry_handler = on_call;
		probe->fprobe.exit_handler = on_return;
		probe->fprobe.entry_data_size = kft_return_size(&probe->hook);
		kft_fprobe_make_room(&probe->fprobe, calls);
		err = register_fprobe_ips(&probe->fprobe, ips, count);
	}
	kvfree(ips);
	if (!err)
		return &probe->hook;
	kfree(probe);
	return ERR_PTR(err);
}

void kft_backend_pause(struct kft_hook *hook, bool paused)
{
	struct fprobe *fprobe = &container_of(hook, struct probe, hook)->fprobe;

	if (paused)
		disable_fprobe(fprobe);
	else
		enable_fprobe(fprobe);
}

void kft_backend_detach(struct list_head *list)
{
	struct probe *probe;

	list_for_each_entry(probe, list, hook.node)
		probe->hook.stuck = kft_unregister_fprobe(&probe->fprobe);
}

#endif /* KFT_FPROBE */
