// SPDX-License-Identifier: GPL-2.0
/*
 * Races task, softirq, hard interrupt and NMI writers on one CPU against a reader on another. The
 * writers raise their own interrupts at random steps (see steps.h). A race ends when it has reached
 * the WANTED_* counts, and not after a fixed time, so a slow machine only takes longer.
 */
#include <linux/hash.h>
#include <linux/interrupt.h>
#include <linux/irq_work.h>
#include <linux/kthread.h>
#include <linux/module.h>
#ifdef CONFIG_X86
#include <asm/apic.h>
#include <asm/nmi.h>
#endif

#include "rig.h"
#include "steps.h"
#include "suites.h"

#define LEVELS		(IS_ENABLED(CONFIG_X86) ? 4 : 3)
#define WANTED_NESTED	2000	/* writes that interrupt another, at each level */
#define WANTED_BLOCKS	300	/* blocks read while the writers run */
#define WANTED_GAPS	10
#define STALL_EVERY	25	/* the reader waits for a full ring after so many blocks */
#define TIMEOUT		(120 * HZ)

static unsigned int seed;
module_param(seed, uint, 0400);
MODULE_PARM_DESC(seed, "Chooses the sizes of the race's records, and when it raises interrupts");

static unsigned int races = 1;
module_param(races, uint, 0400);
MODULE_PARM_DESC(races, "How many races to run in each mode");

static struct race {
	struct rig *rig;
	unsigned int writer_cpu;
	struct irq_work hardirq;
	struct tasklet_struct softirq;
	atomic_t nmi_sent;
	atomic_t random_state;
} race;

static u32 random_below(u32 limit)
{
	return hash_32(__hash_32(atomic_inc_return(&race.random_state)) >> 7, 16) % limit;
}

static void write_event(void)
{
	selfcheck_write(&race.rig->writer, interrupt_context_level(),
			SELFCHECK_MIN_SIZE + 4 * random_below(64));
}

static void on_softirq(struct tasklet_struct *tasklet)
{
	write_event();
}

static void on_hardirq(struct irq_work *work)
{
	write_event();
	tasklet_schedule(&race.softirq);
}

#ifdef CONFIG_X86
static int on_nmi(unsigned int type, struct pt_regs *regs)
{
	if (smp_processor_id() != race.writer_cpu || !atomic_read(&race.nmi_sent))
		return NMI_DONE;
	write_event();
	atomic_set(&race.nmi_sent, 0);
	return NMI_HANDLED;
}

static int nmi_start(void)
{
	return register_nmi_handler(NMI_LOCAL, on_nmi, 0, "kftrace_kunit");
}

static void nmi_raise(void)
{
	/* Send one at a time, or the kernel would report an NMI that nobody handled. */
	if (!atomic_xchg(&race.nmi_sent, 1))
		__apic_send_IPI_mask(cpumask_of(race.writer_cpu), NMI_VECTOR);
}

static void nmi_stop(void)
{
	while (atomic_read(&race.nmi_sent))
		cond_resched();
	unregister_nmi_handler(NMI_LOCAL, "kftrace_kunit");
}
#else
static int nmi_start(void) { return 0; }
static void nmi_raise(void) { }
static void nmi_stop(void) { }
#endif

static void interrupt_at_random(void)
{
	bool writing = raw_smp_processor_id() == race.writer_cpu;
	u32 draw = random_below(64);

	/* An emulator that runs all CPUs in one thread switches CPU at a cpu_relax(). */
	if (draw == 0)
		cpu_relax();
	else if (draw == 1 && writing && !in_hardirq())
		irq_work_queue(&race.hardirq);
	else if (draw == 2 && writing && !in_nmi())
		nmi_raise();
}

static int write_until_stopped(void *unused)
{
	while (!kthread_should_stop()) {
		preempt_disable();
		write_event();
		preempt_enable();
		cond_resched();
	}
	return 0;
}

static bool all_levels_nested(void)
{
	unsigned int level;

	for (level = 1; level < LEVELS; level++)
		if (READ_ONCE(race.rig->writer.levels[level].nested) < WANTED_NESTED)
			return false;
	return true;
}

/* Lets the writers fill the ring, however fast this reader is. */
static void wait_for_full_ring(struct rig *rig, unsigned long deadline)
{
	while (kft_ring_expired(&rig->ring) <= rig->reader.cursor.events &&
	       kft_ring_end(&rig->ring).lost == rig->reader.lost && time_before(jiffies, deadline))
		cond_resched();
}

/* Returns whether the race went on for long enough. */
static bool read_live(struct rig *rig)
{
	unsigned long deadline = jiffies + TIMEOUT;
	unsigned int gaps = 0;
	u64 blocks = 0;

	while (!rig->reader.error && time_before(jiffies, deadline)) {
		u64 seq = rig->reader.cursor.seq;

		if (rig_read(rig))
			gaps += rig->block->overwritten ||
				rig->block->lost_end > rig->block->lost_start;
		kft_ring_release(&rig->ring, &rig->reader.cursor);
		if (rig->reader.cursor.seq != seq && ++blocks % STALL_EVERY == 0)
			wait_for_full_ring(rig, deadline);
		if (blocks >= WANTED_BLOCKS && gaps >= WANTED_GAPS && all_levels_nested())
			return true;
		cond_resched();
	}
	return false;
}

static void run_race(struct kunit *test, bool overwrite, u32 race_seed)
{
	unsigned int reader_cpu = cpumask_first(cpu_online_mask);
	struct rig *rig = rig_new(test, overwrite);
	struct task_struct *writer;
	bool finished = false;

	race = (struct race){ .rig = rig, .writer_cpu = cpumask_next(reader_cpu, cpu_online_mask) };
	atomic_set(&race.random_state, race_seed);
	KUNIT_ASSERT_LT_MSG(test, race.writer_cpu, nr_cpu_ids, "the race needs two CPUs");
	KUNIT_ASSERT_EQ(test, set_cpus_allowed_ptr(current, cpumask_of(reader_cpu)), 0);
	rig_start(rig, KFT_RING_MIN_BLOCKS, overwrite);
	race.hardirq = IRQ_WORK_INIT_HARD(on_hardirq);
	tasklet_setup(&race.softirq, on_softirq);
	KUNIT_ASSERT_EQ(test, nmi_start(), 0);

	WRITE_ONCE(step_hook, interrupt_at_random);
	writer = kthread_run_on_cpu(write_until_stopped, NULL, race.writer_cpu, "kft_race/%u");
	if (!IS_ERR(writer)) {
		finished = read_live(rig);
		kthread_stop(writer);
	}
	WRITE_ONCE(step_hook, NULL);
	/* Writers run with preemption off, so after this none can raise an interrupt. */
	synchronize_rcu();
	irq_work_sync(&race.hardirq);
	tasklet_kill(&race.softirq);
	nmi_stop();

	KUNIT_ASSERT_NOT_ERR_OR_NULL(test, writer);
	KUNIT_EXPECT_STREQ(test, rig_drain(rig), "");
	KUNIT_EXPECT_TRUE(test, finished);
	KUNIT_EXPECT_EQ(test, rig->reader.overwritten > 0, overwrite);
	kunit_info(test, "%llu read, %llu lost, %llu overwritten\n", rig->reader.read,
		   rig->reader.lost, rig->reader.overwritten);
}

static void run_races(struct kunit *test, bool overwrite)
{
	unsigned int i;

	for (i = 0; i < max(races, 1U); i++)
		run_race(test, overwrite, __hash_32(__hash_32(seed) + i));
}

static void all_contexts_while_dropping(struct kunit *test)
{
	run_races(test, false);
}

static void all_contexts_while_overwriting(struct kunit *test)
{
	run_races(test, true);
}

static struct kunit_case race_cases[] = {
	KUNIT_CASE_SLOW(all_contexts_while_dropping),
	KUNIT_CASE_SLOW(all_contexts_while_overwriting),
	{}
};

struct kunit_suite race_suite = {
	.name = "kftrace_race",
	.test_cases = race_cases,
};
