// SPDX-License-Identifier: GPL-2.0
#include <linux/sched/signal.h>
#include <linux/slab.h>

#include "base/threads.h"
#include "calibrate.h"
#include "ftrace.h"
#include "pools.h"
#include "probe/scope.h"
#include "returns.h"
#include "symbols/images.h"

struct kft_progress kft_progress;

/* Changed under both kft_config_lock and @hooks_lock, which is never held for long. */
static LIST_HEAD(hooks);
static DEFINE_MUTEX(hooks_lock);

/* Only these signals end a write. Others, such as a shell's SIGCHLD, must not undo an echo. */
static bool is_interrupted(void)
{
	const sigset_t *own = &current->pending.signal;
	const sigset_t *shared = &current->signal->shared_pending.signal;

	return fatal_signal_pending(current) ||
	       (own->sig[0] | shared->sig[0]) & (sigmask(SIGINT) | sigmask(SIGTERM));
}

static void assign_hook(struct kft_site_info *info, struct kft_return_hook *hook)
{
	info->hook = hook;
	info->site->hook = hook->id;
	WRITE_ONCE(kft_progress.hooked, kft_progress.hooked + 1);
}

static bool wants_hook(const struct kft_site_info *info)
{
	return info->site->flags & KFT_SITE_RETURN && !info->hook;
}

/* Carries hooks over to @next. No site can leave a hook, so it stays only if all of them do. */
static void keep_hooks(const struct kft_sites *now, struct kft_sites *next)
{
	struct kft_site_info *info;
	struct kft_return_hook *hook;

	list_for_each_entry(hook, &hooks, node)
		hook->wanted = 0;
	kft_for_each_site(info, now) {
		const struct kft_site *site = kft_site_find(next, info->site->ip);

		if (info->hook && site && site->flags & KFT_SITE_RETURN &&
		    (info->hook->fetches || !kft_site_fetches_at_return(site)))
			info->hook->wanted++;
	}
	kft_for_each_site(info, next) {
		const struct kft_site *site = kft_site_find(now, info->site->ip);

		hook = site ? kft_info_of(now, site)->hook : NULL;
		if (hook && hook->wanted == hook->count)
			assign_hook(info, hook);
	}
}

/* One pass over the sites that lack a hook. It adds up the pools' @bytes, and may attach. */
struct pass {
	struct kft_pool_plan plan;
	bool attaches;
	bool interruptible;
	u64 bytes;
};

static int attach(struct kft_site_info **batch, u32 count, u32 calls, unsigned int halvings)
{
	struct kft_return_hook *hook = kft_return_ops->attach(batch, count, calls);
	u32 i;

	if (IS_ERR(hook))
		return PTR_ERR(hook) == -EOPNOTSUPP ? 0 : PTR_ERR(hook);
	hook->count = count;
	hook->halvings = halvings;
	hook->pool_bytes = kft_pool_bytes(calls);
	WRITE_ONCE(kft_pools_held, kft_pools_held + hook->pool_bytes);
	mutex_lock(&hooks_lock);
	list_add_tail(&hook->node, &hooks);
	mutex_unlock(&hooks_lock);
	for (i = 0; i < count; i++)
		assign_hook(batch[i], hook);
	return 0;
}

/* Whether two sites' text is freed together. Only such sites share a hook, which goes with them. */
static bool same_text(const struct kft_site_info *a, const struct kft_site_info *b)
{
	return a->image == b->image && a->symbol->init == b->symbol->init;
}

static int process_batch(struct pass *pass, struct kft_site_info **batch, u32 count)
{
	u32 calls = kft_pool_calls(&pass->plan, *batch, count);

	pass->bytes += kft_pool_bytes(calls);
	if (!pass->attaches)
		return 0;
	if (pass->interruptible && is_interrupted())
		return -EINTR;
	return attach(batch, count, calls, pass->plan.halvings);
}

static int process_batches(struct pass *pass, struct kft_sites *next, bool fetching)
{
	struct kft_site_info **batch = kvmalloc_array(next->count, sizeof(*batch), GFP_KERNEL);
	struct kft_site_info *info;
	u32 count = 0;
	int err = 0;

	if (!batch)
		return -ENOMEM;
	kft_for_each_site(info, next) {
		if (err || !wants_hook(info) ||
		    kft_site_fetches_at_return(info->site) != fetching)
			continue;
		if (count && !(kft_return_ops->multi_site && same_text(*batch, info))) {
			err = process_batch(pass, batch, count);
			count = 0;
		}
		batch[count++] = info;
	}
	if (count && !err)
		err = process_batch(pass, batch, count);
	kvfree(batch);
	return err;
}

static int run_pass(struct pass *pass, struct kft_sites *next)
{
	return process_batches(pass, next, false) ?: process_batches(pass, next, true);
}

/* Shrinks the new hooks' pools until they fit the budget, beside those of the hooks that stay. */
static int fit_pools(struct pass *pass, struct kft_sites *next)
{
	u64 budget = kft_pools_budget(), kept = 0;
	const struct kft_return_hook *hook;
	int err;

	list_for_each_entry(hook, &hooks, node)
		kept += hook->wanted == hook->count ? hook->pool_bytes : 0;
	do {
		pass->bytes = 0;
		err = run_pass(pass, next);
		if (err || !pass->bytes || kept + pass->bytes <= budget)
			return err;
	} while (kft_pools_shrink(&pass->plan));
	/* The pools of the hooks that stay cannot shrink. Let the smallest new ones in anyway. */
	return pass->bytes <= budget ? 0 : -ENOBUFS;
}

int kft_returns_prepare(const struct kft_sites *now, struct kft_sites *next, bool interruptible)
{
	struct pass pass = { .plan.roots = next->roots, .interruptible = interruptible };
	struct kft_site_info *info;
	int err;

	kft_for_each_site(info, next)
		pass.plan.sites += wants_hook(info);
	WRITE_ONCE(kft_progress.hooked, 0);
	WRITE_ONCE(kft_progress.wanted, pass.plan.sites);
	if (!pass.plan.sites)
		return 0;
	keep_hooks(now, next);
	err = kft_ftrace_hold(true) ?: kft_calibrate(kft_return_ops);
	if (err)
		return err == -EOPNOTSUPP ? 0 : err;
	pass.plan.threads = kft_thread_count();
	err = fit_pools(&pass, next);
	pass.attaches = true;
	return err ?: run_pass(&pass, next);
}

void kft_returns_pause(bool paused)
{
	struct kft_return_hook *hook;

	list_for_each_entry(hook, &hooks, node)
		kft_return_ops->pause(hook, paused);
}

void kft_returns_count_missed(void)
{
	struct kft_return_hook *hook;

	mutex_lock(&hooks_lock);
	list_for_each_entry(hook, &hooks, node) {
		preempt_disable_notrace();
		if (kft_slow_flags() & KFT_NOT_RECORDING)
			WRITE_ONCE(hook->missed_seen, kft_hook_missed(hook));
		else
			kft_hook_count_missed(hook, kft_this_cpu());
		preempt_enable_notrace();
	}
	mutex_unlock(&hooks_lock);
}

static bool is_listed(u32 id, void *list)
{
	const struct kft_return_hook *hook;

	list_for_each_entry(hook, (struct list_head *)list, node)
		if (hook->id == id)
			return true;
	return false;
}

/* Detaches and frees the hooks on @list. Returns false if the kernel has kept one of them. */
static bool detach(struct list_head *list)
{
	struct kft_return_hook *hook, *next;
	bool all = true;

	kft_return_ops->detach(list);
	kft_wait_for_writers();
	kft_scopes_unhook(is_listed, list);
	list_for_each_entry_safe(hook, next, list, node) {
		all &= !hook->stuck;
		if (hook->stuck)
			continue;
		WRITE_ONCE(kft_pools_held, kft_pools_held - hook->pool_bytes);
		kfree(hook);
	}
	return all;
}

static void warn_of_shortage(u32 starved, u32 halvings)
{
	if (starved > kft_progress.starved)
		pr_warn("kftrace: too little memory to hook the returns of %u functions: their calls are inferred\n",
			starved);
	if (halvings > kft_progress.halvings)
		pr_warn("kftrace: for lack of memory, return hooks have room for fewer calls at a time\n");
	WRITE_ONCE(kft_progress.starved, starved);
	WRITE_ONCE(kft_progress.halvings, halvings);
}

bool kft_returns_commit(void)
{
	static bool stuck;
	const struct kft_site_info *info;
	struct kft_return_hook *hook, *next;
	LIST_HEAD(unused);
	u32 hooked = 0, halvings = 0;

	/* This comes first, because the kernel's counts are meaningless during a detach. */
	kft_returns_count_missed();
	list_for_each_entry(hook, &hooks, node)
		hook->wanted = 0;
	kft_for_each_site(info, kft_sites_live()) {
		if (info->hook) {
			info->hook->wanted++;
			hooked++;
			halvings = max(halvings, info->hook->halvings);
		}
	}
	mutex_lock(&hooks_lock);
	list_for_each_entry_safe(hook, next, &hooks, node)
		if (!hook->wanted)
			list_move_tail(&hook->node, &unused);
	mutex_unlock(&hooks_lock);

	if (!list_empty(&unused) && !detach(&unused)) {
		kft_ftrace_stuck();
		stuck = true;
	}
	if (list_empty(&hooks))
		kft_ftrace_hold(false);
	WRITE_ONCE(kft_progress.hooked, hooked);
	WRITE_ONCE(kft_progress.wanted, hooked);
	warn_of_shortage(kft_sites_live()->starved, halvings);
	return stuck || !list_empty(&hooks);
}
