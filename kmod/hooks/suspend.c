// SPDX-License-Identifier: GPL-2.0
#include <linux/suspend.h>
#include <linux/syscore_ops.h>

#include "probe/counters.h"
#include "probe/marker.h"
#include "ring/clock.h"
#include "suspend.h"

#define IMAGE_NOTE \
	"kftrace: hibernation saves memory here; restoring it drops the calls up to power-off"

static bool image_is_next;

/*
 * These syscore operations are registered after those of timekeeping. So this one runs before
 * the kernel's clock stops, and the next one after the clock has started again.
 */
static int core_suspends(kft_syscore_data)
{
	if (image_is_next)
		kft_marker_note(IMAGE_NOTE);
	image_is_next = false;
	set_bit(KFT_SLOW_SUSPENDED, &kft_live.slow_flags);
	return 0;
}

static void core_resumes(kft_syscore_data)
{
	long events;

	/* The counter may have been reset to any value. */
	kft_clock_expire();
	clear_bit(KFT_SLOW_SUSPENDED, &kft_live.slow_flags);
	events = atomic_long_xchg(&kft_suspend_unrecorded, 0);
	if (events)
		kft_lose(kft_this_cpu(), KFT_LOST_SUSPEND, events);
}

KFT_DEFINE_SYSCORE(core, core_suspends, core_resumes);

static int on_pm_event(struct notifier_block *block, unsigned long event, void *unused)
{
	image_is_next = event == PM_HIBERNATION_PREPARE;
	return NOTIFY_DONE;
}

static struct notifier_block pm_notifier = { .notifier_call = on_pm_event };

void kft_suspend_init(void)
{
	register_syscore(&core);
	register_pm_notifier(&pm_notifier);
}

void kft_suspend_exit(void)
{
	unregister_pm_notifier(&pm_notifier);
	unregister_syscore(&core);
}
