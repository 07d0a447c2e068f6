// SPDX-License-Identifier: GPL-2.0
#include <linux/suspend.h>
#include <linux/syscore_ops.h>

#include "entry.h"
#include "probe/counters.h"
#include "probe/marker.h"
#include "returns.h"
#include "ring/clock.h"
#include "suspend.h"

#define LOCK_WAIT	(2 * HZ)
#define ATTACH_WAIT	(30 * HZ)

#define IMAGE_NOTE \
	"kftrace: hibernation saves memory here; restoring it drops the calls up to power-off"

static bool hibernating, image_is_next;

/*
 * These syscore operations are registered after those of timekeeping. So this one runs before
 * the kernel's clock stops, and the next one after the clock has started again.
 */
static int core_suspends(kft_syscore_data)
{
	/* No frozen user task holds the lock, but a kernel thread that closes a file can. */
	if (mutex_is_locked(&kft_config_lock))
		return -EBUSY;
	if (image_is_next)
		kft_marker_note(IMAGE_NOTE);
	image_is_next = false;
	set_bit(KFT_SLOW_SUSPENDED, &kft_live.slow_flags);
	if (hibernating) {
		kft_returns_pause(true);
		WRITE_ONCE(kft_suspend.hooks_paused, true);
	}
	return 0;
}

static void core_resumes(kft_syscore_data)
{
	struct kft_cpu *cpu = kft_this_cpu();
	long events;

	if (kft_suspend.hooks_paused) {
		WRITE_ONCE(kft_suspend.hooks_paused, false);
		kft_returns_pause(false);
	}
	/* Force a new CLOCK record: the counter may have been reset to any value. */
	cpu->clock_ticks = kft_counter_ticks() - kft_clock.span;
	clear_bit(KFT_SLOW_SUSPENDED, &kft_live.slow_flags);
	events = atomic_long_xchg(&kft_suspend.unrecorded, 0);
	if (events)
		kft_lose(cpu, KFT_LOST_SUSPEND, events);
}

KFT_DEFINE_SYSCORE(core, core_suspends, core_resumes);

/*
 * A paused fprobe sees no calls. We pause it for a hibernation, and the kernel pauses one that
 * is built on fgraph whenever it enters the firmware. So from the start of such a sleep to its
 * end, the entry hook covers all sites. A worker attaches it, because otherwise that work
 * would be recorded beneath the call that asked for the sleep.
 */
static bool cover_wanted, cover_has_lock, covered;
static DECLARE_WAIT_QUEUE_HEAD(cover_progress);

static void update_cover(struct work_struct *work)
{
	bool wanted;

	mutex_lock(&kft_config_lock);
	WRITE_ONCE(cover_has_lock, true);
	wake_up(&cover_progress);
	wanted = READ_ONCE(cover_wanted);
	if (kft_entry_cover_all(wanted) && wanted)
		pr_warn("kftrace: no memory for more hooks: some calls of this sleep go uncounted\n");
	WRITE_ONCE(covered, wanted);
	WRITE_ONCE(cover_has_lock, false);
	mutex_unlock(&kft_config_lock);
	wake_up(&cover_progress);
}

static DECLARE_WORK(cover_work, update_cover);

static void set_cover(bool on)
{
	WRITE_ONCE(covered, false);
	WRITE_ONCE(cover_wanted, on);
	schedule_work(&cover_work);
}

/*
 * The waits are bounded, since whoever starts or stops fgraph waits for the notifiers to
 * return, and holds locks that the worker needs.
 */
static void await_cover(void)
{
	set_cover(true);
	if (!wait_event_timeout(cover_progress, READ_ONCE(cover_has_lock) || READ_ONCE(covered),
				LOCK_WAIT) ||
	    !wait_event_timeout(cover_progress, READ_ONCE(covered), ATTACH_WAIT))
		pr_warn("kftrace: the hooks are being changed: some calls of this sleep may go uncounted\n");
}

static bool return_hooks_go_blind(void)
{
	return kft_return_ops->paused_by_kernel ||
	       (hibernating && kft_return_ops->blind_when_paused);
}

static bool is_start(unsigned long event)
{
	return event == PM_SUSPEND_PREPARE || event == PM_HIBERNATION_PREPARE;
}

/* Set once every notifier has accepted the sleep, so that notify_last() will see its end. */
static bool accepted;

static int notify_first(struct notifier_block *block, unsigned long event, void *unused)
{
	hibernating = event == PM_HIBERNATION_PREPARE;
	image_is_next = hibernating;
	if (is_start(event) && return_hooks_go_blind())
		await_cover();
	else if (!accepted && cover_wanted)
		set_cover(false);
	return NOTIFY_DONE;
}

static int notify_last(struct notifier_block *block, unsigned long event, void *unused)
{
	accepted = is_start(event);
	if (!accepted && cover_wanted)
		set_cover(false);
	return NOTIFY_DONE;
}

/* These run before and after all other notifiers, those of fgraph and of drivers included. */
static struct notifier_block first = { .notifier_call = notify_first, .priority = INT_MAX };
static struct notifier_block last = { .notifier_call = notify_last, .priority = INT_MIN };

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
	cancel_work_sync(&cover_work);
}
