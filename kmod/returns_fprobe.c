// SPDX-License-Identifier: GPL-2.0
#include <linux/fprobe.h>
#include <linux/slab.h>

#include "calls.h"

struct probe {
	struct kft_hook hook;	/* first: it is what gets freed */
	struct fprobe fprobe;
};

const struct kft_backend kft_backend = { .limit = U32_MAX, .batches = true };

/* Under ftrace's recursion lock, and so with preemption off. */
static int on_call(struct fprobe *fprobe, unsigned long ip, unsigned long caller,
		   kft_fprobe_regs *regs, void *pending)
{
	struct kft_call call = kft_call_from_fprobe(regs, caller);

	/* With no room for our data there is none for the return, and the kernel counts it. */
	return !pending || !kft_hooked_call(&container_of(fprobe, struct probe, fprobe)->hook, ip,
					    &call, kft_state_under(0, 1), pending);
}

static void on_return(struct fprobe *fprobe, unsigned long ip, unsigned long caller,
		      kft_fprobe_regs *regs, void *pending)
{
	kft_hooked_return(pending, kft_call_from_fprobe(regs, caller).regs,
			  kft_state_under(1, KFT_FPROBE_RETURN_LOCKS));
}

struct kft_hook *kft_backend_attach(struct kft_member *const *members, u32 count, u32 calls)
{
	unsigned long *ips = kvmalloc_array(count, sizeof(*ips), GFP_KERNEL);
	struct probe *probe = kzalloc(sizeof(*probe), GFP_KERNEL);
	int err = -ENOMEM;
	u32 i;

	if (ips && probe) {
		for (i = 0; i < count; i++)
			ips[i] = members[i]->site->ip;
		kft_hook_init(&probe->hook, *members, &probe->fprobe.nmissed, NULL);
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

void kft_backend_detach(struct list_head *list)
{
	struct probe *probe;

	list_for_each_entry(probe, list, hook.node)
		probe->hook.stuck = unregister_fprobe(&probe->fprobe);
}
