// SPDX-License-Identifier: GPL-2.0
#include <linux/sched/signal.h>
#include <linux/slab.h>

#include "attach.h"
#include "calls.h"
#include "ftrace.h"
#include "scope.h"
#include "tasks.h"

/* Calls in progress that all the hooks of single sites have room for, beyond their least. */
#define CALLS_SHARED	SZ_128K
#define CALLS_LEAST	32U
#define CALLS_MOST	SZ_64K
#define FEW_ROOTS	256

struct kft_progress kft_progress;

/* Changed under both kft_config_lock and @hooks_lock, which is never held for long. */
static LIST_HEAD(hooks);
static DEFINE_MUTEX(hooks_lock);

void kft_hook_init(struct kft_hook *hook, const struct kft_member *first,
		   const unsigned long *missed, const int *also_missed)
{
	static const int none;
	static u32 last_id;

	lockdep_assert_held(&kft_config_lock);
	hook->id = ++last_id;
	hook->fetches = kft_site_fetches_at_return(first->site);
	hook->missed = missed;
	hook->also_missed = also_missed ?: &none;
}

/* Other signals, such as a shell's SIGCHLD, must not undo an "echo". */
static bool told_to_stop(void)
{
	const sigset_t *own = &current->pending.signal;
	const sigset_t *shared = &current->signal->shared_pending.signal;

	return fatal_signal_pending(current) ||
	       (own->sig[0] | shared->sig[0]) & (sigmask(SIGINT) | sigmask(SIGTERM));
}

static void give_hook(struct kft_member *member, struct kft_hook *hook)
{
	member->hook = hook;
	member->site->hook = hook->id;
	WRITE_ONCE(kft_progress.hooked, kft_progress.hooked + 1);
}

static bool wants_hook(const struct kft_member *member)
{
	return member->site->flags & KFT_SITE_RETURN && !member->hook;
}

/* A hook cannot be narrowed: it stays only if all its sites do. */
static void keep_hooks(const struct kft_sites *now, struct kft_sites *next)
{
	struct kft_member *member;
	struct kft_hook *hook;

	list_for_each_entry(hook, &hooks, node)
		hook->wanted = 0;
	kft_for_each_member(member, now) {
		const struct kft_site *site = kft_site_find(next, member->site->ip);

		if (member->hook && site && site->flags & KFT_SITE_RETURN &&
		    (member->hook->fetches || !kft_site_fetches_at_return(site)))
			member->hook->wanted++;
	}
	kft_for_each_member(member, next) {
		const struct kft_site *site = kft_site_find(now, member->site->ip);

		hook = site ? now->members[now->member_of[site - now->slots]].hook : NULL;
		if (hook && hook->wanted == hook->count)
			give_hook(member, hook);
	}
}

/* Every thread could be asleep in a root; few are in any one of a thousand functions. */
static u32 calls_for(const struct kft_member *first, u32 count, u32 threads, u32 roots)
{
	u32 everyone = 2 * max(threads, 256U);

	if (count > 1)
		return min_t(u32, everyone * min(count, first->image->id ? 8U : 32U), CALLS_MOST);
	if (first->site->flags & KFT_SITE_ROOT && roots <= FEW_ROOTS)
		return min_t(u32, everyone, CALLS_MOST);
	return clamp(CALLS_SHARED / kft_progress.wanted, CALLS_LEAST, everyone);
}

static int attach(struct kft_member **batch, u32 count, u32 threads, u32 roots)
{
	u32 calls = calls_for(*batch, count, threads, roots);
	struct kft_hook *hook = kft_backend_attach(batch, count, calls);
	u32 i;

	if (IS_ERR(hook))
		return PTR_ERR(hook) == -EOPNOTSUPP ? 0 : PTR_ERR(hook);
	hook->count = count;
	mutex_lock(&hooks_lock);
	list_add_tail(&hook->node, &hooks);
	mutex_unlock(&hooks_lock);
	for (i = 0; i < count; i++)
		give_hook(batch[i], hook);
	return 0;
}

/* Text that goes at one time has a hook of its own, which can go with it. */
static bool same_text(const struct kft_member *a, const struct kft_member *b)
{
	return a->image == b->image && a->symbol->init == b->symbol->init;
}

static int attach_rest(struct kft_sites *next, bool fetching, bool interruptible)
{
	struct kft_member **batch = kvmalloc_array(next->count, sizeof(*batch), GFP_KERNEL);
	u32 threads = kft_thread_count(), count = 0;
	struct kft_member *member;
	int err = 0;

	if (!batch)
		return -ENOMEM;
	kft_for_each_member(member, next) {
		if (err || !wants_hook(member) ||
		    kft_site_fetches_at_return(member->site) != fetching)
			continue;
		if (count && !(kft_backend.batches && same_text(*batch, member))) {
			err = interruptible && told_to_stop() ? -EINTR :
			      attach(batch, count, threads, next->roots);
			count = 0;
		}
		batch[count++] = member;
	}
	if (count && !err)
		err = attach(batch, count, threads, next->roots);
	kvfree(batch);
	return err;
}

int kft_returns_widen(const struct kft_sites *now, struct kft_sites *next, bool interruptible)
{
	struct kft_member *member;
	u32 wanted = 0;
	int err;

	kft_for_each_member(member, next)
		wanted += wants_hook(member);
	WRITE_ONCE(kft_progress.hooked, 0);
	WRITE_ONCE(kft_progress.wanted, wanted);
	if (!wanted)
		return 0;
	keep_hooks(now, next);
	err = kft_ftrace_hold(true) ?: kft_measure_return_hooks();
	if (err)
		return err == -EOPNOTSUPP ? 0 : err;
	return attach_rest(next, false, interruptible) ?: attach_rest(next, true, interruptible);
}

void kft_returns_count_missed(void)
{
	struct kft_writer writer;
	struct kft_hook *hook;

	mutex_lock(&hooks_lock);
	list_for_each_entry(hook, &hooks, node) {
		preempt_disable_notrace();
		if (kft_detours() & KFT_NOT_RECORDING) {
			WRITE_ONCE(hook->missed_seen, kft_hook_missed(hook));
		} else if (kft_enter(&writer)) {
			kft_hook_count_missed(hook, writer.cpu);
			kft_leave(&writer);
		}
		preempt_enable_notrace();
	}
	mutex_unlock(&hooks_lock);
}

static bool is_listed(u32 id, void *list)
{
	const struct kft_hook *hook;

	list_for_each_entry(hook, (struct list_head *)list, node)
		if (hook->id == id)
			return true;
	return false;
}

/* Returns false if one of them is still there. */
static bool detach(struct list_head *list)
{
	struct kft_hook *hook, *next;
	bool all = true;

	kft_backend_detach(list);
	kft_wait_for_writers();
	kft_scopes_unhook(is_listed, list);
	list_for_each_entry_safe(hook, next, list, node) {
		all &= !hook->stuck;
		if (!hook->stuck)
			kfree(hook);
	}
	return all;
}

bool kft_returns_settle(void)
{
	static bool stuck;
	const struct kft_member *member;
	struct kft_hook *hook, *next;
	LIST_HEAD(unused);
	u32 hooked = 0;

	/* Before detaching, during which the kernel's counts run wild. */
	kft_returns_count_missed();
	list_for_each_entry(hook, &hooks, node)
		hook->wanted = 0;
	kft_for_each_member(member, kft_sites_live()) {
		if (member->hook) {
			member->hook->wanted++;
			hooked++;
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
	return stuck || !list_empty(&hooks);
}
