// SPDX-License-Identifier: GPL-2.0
/* Return hooks made of fprobes, which Linux 6.5 and later can have. One serves many sites. */
#if KFT_FPROBE

#include <linux/fprobe.h>
#include <linux/random.h>
#include <linux/slab.h>

#include "ftrace.h"
#include "return_handlers.h"

struct probe {
	struct kft_return_hook hook;	/* comes first, as its address is what gets freed */
	struct fprobe fprobe;
	/*
	 * On fgraph, an open call knows its fprobe only by address. If the task sleeps until
	 * another fprobe has that address, even in a later load of this module, the return is
	 * reported to that one. The call's copy of this number exposes the mistake.
	 */
	u16 cookie;
};

static __always_inline struct kft_call call_from_handler(void *regs, unsigned long caller)
{
	return kft_call_from_fprobe(regs, caller);
}

static __always_inline bool has_new_misses(const struct kft_return_hook *hook)
{
	return READ_ONCE(container_of(hook, struct probe, hook)->fprobe.nmissed) >
	       READ_ONCE(hook->missed_seen);
}

static noinline int on_call_in_state(struct kft_return_hook *hook, unsigned long ip,
				     unsigned long caller, void *regs,
				     struct kft_return_data *pending)
{
	return handle_call(hook, ip, caller, regs, pending, handler_state(&kft_at_call));
}

/* The kernel calls both handlers with preemption off. */
static int on_call(struct fprobe *fprobe, unsigned long ip, unsigned long caller,
		   kft_fprobe_regs *regs, void *data)
{
	struct probe *probe = container_of(fprobe, struct probe, fprobe);
	struct kft_return_data *pending = data;

	/* The shadow stack has no room for our data. The kernel counts the call as missed. */
	if (KFT_FPROBE_ON_FGRAPH && unlikely(!pending))
		return 1;
	if (kft_task_is_known_filtered())
		return count_filtered_task(&probe->hook, ip);
	if (KFT_FPROBE_ON_FGRAPH)
		pending->cookie = probe->cookie;
	if (unlikely(kft_irq_state() || !handler_is_plain(&kft_at_call)))
		return on_call_in_state(&probe->hook, ip, caller, regs, pending);
	return handle_plain_call(&probe->hook, ip, caller, regs, pending);
}

static noinline void on_return_in_state(const struct kft_return_data *pending, void *regs)
{
	handle_return(pending, regs, handler_state(&kft_at_return));
}

static void on_return(struct fprobe *fprobe, unsigned long ip, unsigned long caller,
		      kft_fprobe_regs *regs, void *data)
{
	const struct kft_return_data *pending = data;

	if (KFT_FPROBE_ON_FGRAPH &&
	    unlikely(!pending ||
		     pending->cookie != container_of(fprobe, struct probe, fprobe)->cookie))
		return;
	if (unlikely(kft_irq_state() || !handler_is_plain(&kft_at_return)))
		return on_return_in_state(pending, regs);
	handle_return(pending, regs, 0);
}

static struct kft_return_hook *attach(struct kft_site_info *const *infos, u32 count, u32 calls)
{
	unsigned long *ips = kvmalloc_array(count, sizeof(*ips), GFP_KERNEL);
	struct probe *probe = kzalloc(sizeof(*probe), GFP_KERNEL);
	static u16 last_cookie;
	int err = -ENOMEM;
	u32 i;

	if (ips && probe) {
		for (i = 0; i < count; i++)
			ips[i] = infos[i]->site->ip;
		kft_hook_init(&probe->hook, *infos, &probe->fprobe.nmissed, NULL);
		last_cookie = (last_cookie ?: get_random_u32()) + 1;
		probe->cookie = last_cookie;
		probe->fprobe.entry_handler = on_call;
		probe->fprobe.exit_handler = on_return;
		probe->fprobe.entry_data_size = kft_return_data_size(&probe->hook);
		kft_fprobe_make_room(&probe->fprobe, calls);
		err = register_fprobe_ips(&probe->fprobe, ips, count);
	}
	kvfree(ips);
	if (!err)
		return &probe->hook;
	kfree(probe);
	return ERR_PTR(err);
}

static void set_paused(struct kft_return_hook *hook, bool paused)
{
	struct fprobe *fprobe = &container_of(hook, struct probe, hook)->fprobe;

	if (paused)
		disable_fprobe(fprobe);
	else
		enable_fprobe(fprobe);
}

static void detach(struct list_head *list)
{
	struct probe *probe;

	list_for_each_entry(probe, list, hook.node)
		probe->hook.stuck = kft_unregister_fprobe(&probe->fprobe);
}

static int calibrate_call(struct fprobe *fprobe, unsigned long ip, unsigned long caller,
			  kft_fprobe_regs *regs, void *data)
{
	return !kft_calibration_sample(&kft_at_call);
}

static void calibrate_return(struct fprobe *fprobe, unsigned long ip, unsigned long caller,
			     kft_fprobe_regs *regs, void *data)
{
	kft_calibration_sample(&kft_at_return);
}

static int calibrate(unsigned long func, unsigned long ip)
{
	static struct fprobe fprobe;
	int err;

	fprobe = (struct fprobe){
		.entry_handler = calibrate_call,
		.exit_handler = calibrate_return,
		.entry_data_size = 96,	/* more than a faulty fprobe leaves room for */
	};
	err = register_fprobe_ips(&fprobe, &ip, 1);
	if (err)
		return err;
	if (kft_fprobe_is_sound(&fprobe))
		kft_calibration_call();
	else
		pr_warn_once("kftrace: this kernel's fprobe is faulty, and is not used\n");
	if (kft_unregister_fprobe(&fprobe))
		kft_ftrace_stuck();
	return 0;
}

const struct kft_return_ops kft_fprobe_ops = {
	.name = "fprobe",
	.max_sites = U32_MAX,
	.multi_site = true,
	.has_pool = !KFT_FPROBE_ON_FGRAPH,
	.blind_when_paused = true,
	.paused_by_kernel = KFT_FPROBE_ON_FGRAPH,
	.calibrate = calibrate,
	.attach = attach,
	.pause = set_paused,
	.detach = detach,
};

#endif /* KFT_FPROBE */
