// SPDX-License-Identifier: GPL-2.0
#include <linux/suspend.h>
#include <linux/syscore_ops.h>

#include "attach.h"
#include "clock.h"
#include "entry.h"
#include "marker.h"
#include "scope.h"
#include "suspend.h"
#include "tasks.h"

#define IMAGE_NOTE \
	"kftrace: hibernation saves memory here; restoring it drops the calls up to power-off"

/* One word, so that a hibernation image holds either its old or its new value. */
static atomic_long_t unrecorded;
static bool image_is_next;

static void count(unsigned long detours)
{
	if ((detours & KFT_NOT_RECORDING) == BIT(KFT_DETOUR_SUSPENDED) && kft_task_is_traced(detours))
		atomic_long_inc(&unrecorded);
}

void kft_suspend_count_call(const struct kft_hook *hook, unsigned long ip)
{
	const struct kft_sites *sites = kft_sites_live();
	const struct kft_site *site = kft_site_find(sites, ip);

	if (site && kft_hook_owns_call(hook, site) &&
	    (!sites->rooted || site->flags & KFT_SITE_ROOT || kft_scope_find(kft_scope_key(current, 0))))
		count(kft_detours());
}

void kft_suspend_count_return(void)
{
	count(kft_detours());
}

/* Registered after the kernel's own, these two run before its clock stops and after it goes on. */
static int core_suspends(kft_syscore_data)
{
	/* User tasks are frozen outside it, but a kernel thread can close a file for them. */
	if (mutex_is_locked(&kft_config_lock))
		return -EBUSY;
	if (image_is_next)
		kft_marker_note(IMAGE_NOTE);
	image_is_next = false;
	set_bit(KFT_DETOUR_SUSPENDED, &kft_live.detours);
	/* Xen keeps the other CPUs running, and they may be in hooked calls; it copies no pools. */
	if (num_online_cpus() == 1)
		kft_returns_pause(true);
	return 0;
}

static void core_resumes(kft_syscore_data)
{
	struct kft_cpu *cpu = kft_this_cpu();
	long events;

	kft_returns_pause(false);
	/* The counter may have been reset, and even to a value that looks recent. */
	cpu->clock_ticks = kft_counter_ticks() - kft_clock.span;
	clear_bit(KFT_DETOUR_SUSPENDED, &kft_live.detours);
	events = atomic_long_xchg(&unrecorded, 0);
	if (events)
		kft_lose(cpu, KFT_LOST_SUSPEND, events);
}

KFT_DEFINE_SYSCORE(core, core_suspends, core_resumes);

static bool cover_wanted;

static void update_cover(struct work_struct *work)
{
	mutex_lock(&kft_config_lock);
	if (kft_entry_cover_all(cover_wanted) && cover_wanted)
		pr_warn("kftrace: no memory for more hooks: some calls of this sleep go uncounted\n");
	mutex_unlock(&kft_config_lock);
}

static DECLARE_WORK(cover_work, update_cover);

/*
 * The kernel pauses fgraph on the way into firmware, and for the whole of a hibernation.
 * So the entry hook stands in for fprobes that are built on it, from the start of a sleep to
 * its end. A worker attaches it, or all that work would be traced beneath the sleep's root.
 */
static void cover_return_hooks(bool on)
{
	if (!KFT_FPROBE_ON_FGRAPH)
		return;
	cover_wanted = on;
	schedule_work(&cover_work);
	flush_work(&cover_work);
}

static int sleep_begins(struct notifier_block *block, unsigned long event, void *unused)
{
	if (event == PM_SUSPEND_PREPARE || event == PM_HIBERNATION_PREPARE)
		cover_return_hooks(true);
	image_is_next = event == PM_HIBERNATION_PREPARE;
	return NOTIFY_DONE;
}

static int sleep_ends(struct notifier_block *block, unsigned long event, void *unused)
{
	if (event == PM_POST_SUSPEND || event == PM_POST_HIBERNATION)
		cover_return_hooks(false);
	return NOTIFY_DONE;
}

/* Before and after fgraph's notifier, and the drivers'. */
static struct notifier_block first = { .notifier_call = sleep_begins, .priority = INT_MAX };
static struct notifier_block last = { .notifier_call = sleep_ends, .priority = INT_MIN };

void kft_suspend_init(void)
{
	register_syscore(&core);
	register_pm_notifier(&first);
	register_pm_notifier(&last);
}

void kft_suspend_exit(void)
{
	unregister_pm_notifier(&last);
	unregister_pm_notifier(&first);
	unregister_syscore(&core);
}
