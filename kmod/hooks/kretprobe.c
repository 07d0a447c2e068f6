// SPDX-License-Identifier: GPL-2.0
/*
 * One kretprobe serves every site. It is registered disabled, so its own address means nothing.
 * Our ftrace callback calls its pre_handler, which hooks the return of whichever call the
 * registers describe.
 *
 * A kretprobe has a fixed pool of instances, one for each open call. So there are really several,
 * and when the last of them comes into use, a worker adds one as large as all the others.
 */
#include <linux/kprobes.h>

#include "base/headroom.h"
#include "kretprobe.h"
#include "probe/return.h"

#define POOLS_MAX		12
#define FIRST_POOL_CALLS	1024
#define CALLS_PER_THREAD	2

static struct kretprobe pools[POOLS_MAX];
static unsigned int nr_pools;
static unsigned int capacity;	/* of all the pools together */
static DEFINE_MUTEX(lock);	/* for changing those three */

static unsigned int wanted_pools;

/* How often preemption has been disabled on the way into on_return(). No header tells. */
static unsigned int held;

/* @regs is that of a struct kft_kretprobe_call. */
static int take_instance(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	container_of(regs, struct kft_kretprobe_call, regs)->data = instance->data;
	return 0;
}

static int on_return(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	const struct kft_return_data *data = (void *)instance->data;
	const unsigned long *words = kft_call_from_regs(regs, 0).regs;
	const unsigned long result[2] = { words[KFT_RETURN_REG], words[KFT_RETURN_REG_2] };

	preempt_disable_notrace();
	/* A trap or a lock around this handler may have turned interrupts off, so ask @regs. */
	if (likely(data->func))
		kft_kretprobe_returned(data, result, kft_state_slow(held) |
				       (kft_regs_irqs_off(regs) ? KFT_STATE_IRQS_OFF : 0));
	else
		held = (preempt_count() - PREEMPT_DISABLE_OFFSET) & PREEMPT_MASK;
	preempt_enable_notrace();
	return 0;
}

static int add_pool(unsigned int calls)
{
	size_t size = sizeof(struct kretprobe_instance) + sizeof(struct kft_return_data);
	struct kretprobe *pool = &pools[nr_pools];
	int err;

	lockdep_assert_held(&lock);
	/* Leave most of the memory to the workload, since nobody has asked for this. */
	if (nr_pools == POOLS_MAX || !kft_has_headroom(4 * kft_return_pool_bytes(calls, size)))
		return -ENOMEM;
	*pool = (struct kretprobe){
		.kp.addr = (kprobe_opcode_t *)take_instance,
		.kp.flags = KPROBE_FLAG_DISABLED,
		.entry_handler = take_instance,
		.handler = on_return,
		.data_size = sizeof(struct kft_return_data),
		.maxactive = calls,
	};
	err = register_kretprobe(pool);
	if (err)
		return err;
	capacity += calls;
	smp_store_release(&nr_pools, nr_pools + 1);	/* pairs with kft_kretprobe_hook() */
	return 0;
}

void kft_kretprobe_reserve(unsigned int threads)
{
	mutex_lock(&lock);
	/* The last pool is the reserve, and holds half of the capacity. */
	while (nr_pools < READ_ONCE(wanted_pools) || capacity / 2 < CALLS_PER_THREAD * threads)
		if (add_pool(capacity))
			break;
	mutex_unlock(&lock);
}

/* If this fails, the next kft_kretprobe_reserve() tries again. */
static void grow(struct work_struct *work)
{
	kft_kretprobe_reserve(0);
}

static DECLARE_WORK(grow_work, grow);

static void queue_growth(struct irq_work *work)
{
	queue_work(system_highpri_wq, &grow_work);
}

static struct irq_work grow_irq_work = IRQ_WORK_INIT(queue_growth);

struct kft_return_data *kft_kretprobe_hook(struct kft_kretprobe_call *call,
					   struct ftrace_regs *fregs)
{
	unsigned int count = smp_load_acquire(&nr_pools), i;	/* pairs with add_pool() */
	unsigned long flags = 0;
	u32 outer;

	/* Its locks turn interrupts off, and what they call must not pass for an interrupt. */
	if (KFT_KRETPROBE_TAKES_LOCKS)
		raw_local_irq_save(flags);
	outer = kft_recursion_block();
	kft_regs_for_kretprobe(&call->regs, fregs);
	call->data = NULL;
	for (i = 0; i < count && !call->data; i++)
		pools[i].kp.pre_handler(&pools[i].kp, &call->regs);
	kft_regs_from_kretprobe(fregs, &call->regs);
	if (unlikely(i == count && READ_ONCE(wanted_pools) <= count)) {
		WRITE_ONCE(wanted_pools, count + 1);
		irq_work_queue(&grow_irq_work);
	}
	kft_recursion_unblock(outer);
	if (KFT_KRETPROBE_TAKES_LOCKS)
		raw_local_irq_restore(flags);
	return call->data;
}

static void hook_for_calibration(struct pt_regs *regs)
{
	struct kft_kretprobe_call *call = container_of(regs, struct kft_kretprobe_call, regs);

	pools[0].kp.pre_handler(&pools[0].kp, regs);
	if (call->data)
		((struct kft_return_data *)call->data)->func = 0;
}

/* Sets @held, by hooking one call that is made with preemption disabled once. */
static void calibrate(void)
{
	struct kft_kretprobe_call call = {};

	preempt_disable();
	kft_return_through_kretprobe(hook_for_calibration, &call.regs);
	preempt_enable();
}

int kft_kretprobe_start(unsigned int threads)
{
	unsigned int calls = FIRST_POOL_CALLS + CALLS_PER_THREAD * threads;
	int err;

	mutex_lock(&lock);
	err = add_pool(calls) ?: add_pool(calls);
	mutex_unlock(&lock);
	if (err)
		kft_kretprobe_stop();
	else
		calibrate();
	return err;
}

void kft_kretprobe_stop(void)
{
	struct kretprobe *list[POOLS_MAX];
	unsigned int i;

	irq_work_sync(&grow_irq_work);
	cancel_work_sync(&grow_work);
	mutex_lock(&lock);
	for (i = 0; i < nr_pools; i++)
		list[i] = &pools[i];
	unregister_kretprobes(list, nr_pools);
	nr_pools = 0;
	wanted_pools = 0;
	capacity = 0;
	mutex_unlock(&lock);
}
