// SPDX-License-Identifier: GPL-2.0
#include <linux/cpu.h>
#include <linux/mm.h>
#include <linux/slab.h>
#include <linux/vmalloc.h>

#include "base/headroom.h"
#include "buffer.h"
#include "epoch.h"
#include "record.h"
#include "symbols/images.h"

#define DEFAULT_SHARE	32	/* by default, all rings take at most 1/32 of memory */

/* The reading side of a CPU, which has a ring from the first time that it is online. */
struct reader {
	struct kft_cursor consumed;
	u64 overwritten;		/* how many events before @consumed went unread */
	struct kft_totals cleared;	/* the writer's counts at the last clear */
	void *spare;			/* the other ring, during a resize */
};

static unsigned long initial_kb;
module_param_named(buffer_size_kb, initial_kb, ulong, 0400);
MODULE_PARM_DESC(buffer_size_kb, "Size of each CPU's ring at load (default: 8192, less on a small machine)");

DEFINE_MUTEX(kft_buffer_lock);
static DEFINE_PER_CPU(struct reader, readers);
static struct cpumask with_ring;
static u32 nr_blocks, earlier_blocks[2];	/* the sizes before this one, the latest first */
static bool overwrite = true;
static unsigned int clears, resizes;
static int hotplug_state;

/*
 * Held for the whole of a clear or a resize. It also guards the two masks below: the CPUs
 * whose rings have a consumer, and those whose consumer forbids discarding events.
 */
static DEFINE_MUTEX(discard_lock);
static struct cpumask claimed, kept;

/* Stands in for the blocks of a ring that could not be allocated. It never holds an event. */
static struct kft_block no_blocks;

static struct kft_ring *ring_of(unsigned int cpu)
{
	return &per_cpu(kft_cpus, cpu).ring;
}

#define for_each_ring(cpu) for_each_cpu(cpu, &with_ring)

static u32 blocks_for(unsigned long kb)
{
	return max_t(u32, DIV_ROUND_UP(kb, KFT_BLOCK_KB), KFT_RING_MIN_BLOCKS);
}

static bool lacks_blocks(unsigned int cpu)
{
	return ring_of(cpu)->blocks == (void *)&no_blocks;
}

/* The old rings are freed only after the new ones exist, so they do not count as available. */
static bool memory_allows(u32 blocks, unsigned int rings)
{
	u64 bytes = (u64)blocks * rings * KFT_BLOCK_SIZE;

	/* Be lenient with a recorder that is restoring the size that it found. */
	if (blocks == earlier_blocks[0] || blocks == earlier_blocks[1])
		return bytes < kft_available_bytes() / 16 * 15;
	return kft_has_headroom(bytes);
}

/* Allocates the blocks of a ring for @cpu, and its scratch memory if need be. May return NULL. */
static void *alloc_blocks(unsigned int cpu, u32 blocks)
{
	struct kft_cpu *state = per_cpu_ptr(&kft_cpus, cpu);

	if (!state->memory)
		state->memory = kvzalloc_node(sizeof(*state->memory), GFP_KERNEL, cpu_to_node(cpu));
	if (!state->memory)
		return NULL;
	return vmalloc_node((size_t)blocks * KFT_BLOCK_SIZE, cpu_to_node(cpu));
}

static void free_blocks(void *blocks)
{
	if (blocks != &no_blocks)
		vfree(blocks);
}

/* Writers must be kept away. If @blocks is NULL, all of the CPU's events will count as lost. */
static void init_ring(unsigned int cpu, void *blocks)
{
	kft_ring_init(ring_of(cpu), blocks ?: &no_blocks, blocks ? nr_blocks : 1, overwrite);
	ring_of(cpu)->nest = blocks ? 0 : KFT_NEST_NO_RING;
	per_cpu(kft_cpus, cpu).tid = KFT_NO_TID;
}

/* Runs before the CPU starts, so that no writer finds it without a ring. It never fails. */
static int prepare_cpu(unsigned int cpu)
{
	struct kft_ring *ring = ring_of(cpu);
	void *blocks = NULL;
	u64 lost;

	if (ring->blocks && !lacks_blocks(cpu))
		return 0;
	if (kft_has_headroom((u64)nr_blocks * KFT_BLOCK_SIZE))
		blocks = alloc_blocks(cpu, nr_blocks);
	if (!blocks)
		pr_warn("kftrace: no memory for the ring of CPU %u: its events count as lost\n", cpu);
	mutex_lock(&kft_buffer_lock);
	/* What it lost when it was last online may not have been read yet. */
	lost = local64_read(&ring->lost);
	init_ring(cpu, blocks);
	if (lost)
		kft_ring_lose(ring, KFT_LOST_NO_RING, lost);
	cpumask_set_cpu(cpu, &with_ring);
	mutex_unlock(&kft_buffer_lock);
	return 0;
}

static bool has_size(u32 blocks)
{
	unsigned int cpu;

	for_each_ring(cpu)
		if (lacks_blocks(cpu))
			return false;
	return blocks == nr_blocks;
}

static int alloc_spares(u32 blocks)
{
	int err = memory_allows(blocks, cpumask_weight(&with_ring)) ? 0 : -ENOMEM;
	unsigned int cpu;

	for_each_ring(cpu) {
		per_cpu(readers, cpu).spare = err ? NULL : alloc_blocks(cpu, blocks);
		if (!per_cpu(readers, cpu).spare)
			err = -ENOMEM;
	}
	return err;
}

static struct kft_cursor count(unsigned int cpu, struct kft_totals *totals)
{
	struct kft_cursor end = kft_ring_end(ring_of(cpu));
	unsigned int i;

	*totals = (struct kft_totals){ .events = end.events };
	for (i = 0; i < KFT_COUNTERS; i++)
		totals->counters[i] = local64_read(&per_cpu(kft_cpus, cpu).counters[i]);
	return end;
}

static void swap_rings(u32 blocks)
{
	unsigned int cpu;

	kft_epoch_begin();
	set_bit(KFT_SLOW_RESIZE, &kft_live.slow_flags);
	kft_wait_for_writers();

	mutex_lock(&kft_buffer_lock);
	earlier_blocks[1] = earlier_blocks[0];
	earlier_blocks[0] = nr_blocks;
	nr_blocks = blocks;
	clears++;
	resizes++;
	for_each_ring(cpu) {
		struct reader *reader = per_cpu_ptr(&readers, cpu);
		void *fresh = reader->spare;

		*reader = (struct reader){ .spare = ring_of(cpu)->blocks };
		init_ring(cpu, fresh);
		kft_record_reset(per_cpu_ptr(&kft_cpus, cpu));
		count(cpu, &reader->cleared);
	}
	mutex_unlock(&kft_buffer_lock);

	kft_epoch_end();
	/* Pairs with kft_slow_flags(). */
	clear_bit_unlock(KFT_SLOW_RESIZE, &kft_live.slow_flags);
}

static int check_discard(struct kft_parse_error *error)
{
	lockdep_assert_held(&discard_lock);
	if (cpumask_empty(&kept))
		return 0;
	kft_reject(error, NULL, "a recorder is at work, and this would discard its events");
	return -EBUSY;
}

/* The largest size that fits, less a margin, since the available memory changes all the time. */
static unsigned long largest_kb(void)
{
	u64 kb = kft_headroom_bytes() / 10 * 9 / cpumask_weight(&with_ring) / 1024;

	return round_down(min_t(u64, kb, KFT_BUFFER_KB_MAX), KFT_BLOCK_KB);
}

static int resize(unsigned long kb, struct kft_parse_error *error)
{
	int err = check_discard(error);
	unsigned int cpu;

	if (err)
		return err;
	err = alloc_spares(blocks_for(kb));
	if (!err)
		swap_rings(blocks_for(kb));
	for_each_ring(cpu)
		free_blocks(per_cpu(readers, cpu).spare);
	if (err)
		kft_reject(error, NULL,
			   "not enough memory for %lu KiB on each of %u CPUs; up to %lu fit now",
			   kb, cpumask_weight(&with_ring), largest_kb());
	return err;
}

int kft_buffer_resize(unsigned long kb, struct kft_parse_error *error)
{
	int err;

	mutex_lock(&discard_lock);
	/* cpus_read_lock() could deadlock, because the wait for writers takes it too. */
	cpu_hotplug_disable();
	err = has_size(blocks_for(kb)) ? 0 : resize(kb, error);
	cpu_hotplug_enable();
	mutex_unlock(&discard_lock);
	return err;
}

unsigned long kft_buffer_size_kb(void)
{
	return (unsigned long)READ_ONCE(nr_blocks) * KFT_BLOCK_KB;
}

static void clear(void)
{
	unsigned int cpu;

	kft_epoch_begin();
	mutex_lock(&kft_buffer_lock);
	clears++;
	for_each_ring(cpu) {
		struct reader *reader = per_cpu_ptr(&readers, cpu);
		struct kft_cursor end = count(cpu, &reader->cleared);

		kft_buffer_consume(cpu, &end, 0);
		reader->overwritten = 0;
	}
	mutex_unlock(&kft_buffer_lock);
	kft_epoch_end();
}

int kft_buffer_clear(struct kft_parse_error *error)
{
	int err;

	mutex_lock(&discard_lock);
	err = check_discard(error);
	if (!err)
		clear();
	mutex_unlock(&discard_lock);
	return err;
}

void kft_buffer_totals(unsigned int cpu, struct kft_totals *totals)
{
	const struct reader *reader = per_cpu_ptr(&readers, cpu);
	unsigned int i;
	u64 expired;

	*totals = (struct kft_totals){};
	mutex_lock(&kft_buffer_lock);
	if (ring_of(cpu)->blocks) {
		expired = kft_ring_expired(ring_of(cpu));
		count(cpu, totals);
		totals->events -= reader->cleared.events;
		totals->overwritten = reader->overwritten + expired -
				      min(expired, reader->consumed.events);
		for (i = 0; i < KFT_COUNTERS; i++)
			totals->counters[i] -= reader->cleared.counters[i];
		for (i = 0; i < KFT_LOST_CAUSES; i++)
			totals->lost += totals->counters[i];
	}
	mutex_unlock(&kft_buffer_lock);
}

void kft_buffer_set_overwrite(bool on)
{
	unsigned int cpu;

	mutex_lock(&kft_buffer_lock);
	WRITE_ONCE(overwrite, on);
	for_each_ring(cpu)
		WRITE_ONCE(ring_of(cpu)->overwrite, on);
	mutex_unlock(&kft_buffer_lock);
}

bool kft_buffer_overwrites(void)
{
	return READ_ONCE(overwrite);
}

unsigned int kft_buffer_clears(void)
{
	lockdep_assert_held(&kft_buffer_lock);
	return clears;
}

unsigned int kft_buffer_resizes(void)
{
	lockdep_assert_held(&kft_buffer_lock);
	return resizes;
}

struct kft_cursor kft_buffer_end(unsigned int cpu)
{
	lockdep_assert_held(&kft_buffer_lock);
	return kft_ring_end(ring_of(cpu));
}

struct kft_cursor kft_buffer_cursor(unsigned int cpu)
{
	lockdep_assert_held(&kft_buffer_lock);
	return per_cpu(readers, cpu).consumed;
}

static bool read_block(unsigned int cpu, struct kft_cursor *cursor, struct kft_block *block)
{
	if (!ring_of(cpu)->blocks || !kft_ring_read(ring_of(cpu), cursor, block))
		return false;
	block->magic = KFT_BLOCK_MAGIC;
	block->version = READ_ONCE(kft_live.had_extras) ? kft_block_version(block, block->used) :
							  KFT_BLOCK_VERSION;
	block->head_size = sizeof(*block);
	block->cpu = cpu;
	block->names = atomic_read(&kft_names_generation);
	block->text_base = KFT_TEXT_BASE;
	block->tick_ns = kft_clock.tick_ns;
	block->read_ns = ktime_get_mono_fast_ns();
	return true;
}

bool kft_buffer_read(unsigned int cpu, struct kft_cursor *cursor, struct kft_block *block)
{
	lockdep_assert_held(&kft_buffer_lock);
	return read_block(cpu, cursor, block);
}

/* A crash report runs with preemption off, so a resize waits for it as it does for a writer. */
static bool may_read_unlocked(unsigned int cpu)
{
	return !(kft_slow_flags() & BIT(KFT_SLOW_RESIZE)) && cpumask_test_cpu(cpu, &with_ring);
}

struct kft_cursor kft_buffer_end_unlocked(unsigned int cpu)
{
	return may_read_unlocked(cpu) ? kft_ring_end(ring_of(cpu)) : (struct kft_cursor){};
}

bool kft_buffer_read_unlocked(unsigned int cpu, struct kft_cursor *cursor, struct kft_block *block)
{
	return may_read_unlocked(cpu) && read_block(cpu, cursor, block);
}

void kft_buffer_consume(unsigned int cpu, const struct kft_cursor *cursor, u64 overwritten)
{
	struct reader *reader = per_cpu_ptr(&readers, cpu);

	lockdep_assert_held(&kft_buffer_lock);
	reader->consumed = *cursor;
	reader->overwritten += overwritten;
	kft_ring_release(ring_of(cpu), cursor);
}

enum kft_backlog kft_buffer_backlog(unsigned int cpu)
{
	struct kft_cursor consumed = kft_buffer_cursor(cpu), end;

	if (!ring_of(cpu)->blocks)
		return KFT_BACKLOG_NONE;
	end = kft_ring_end(ring_of(cpu));
	if (end.events == consumed.events && end.lost <= consumed.lost)
		return KFT_BACKLOG_NONE;
	return end.seq > consumed.seq ? KFT_BACKLOG_BLOCK : KFT_BACKLOG_SOME;
}

bool kft_buffer_claim(const struct cpumask *cpus, bool keep)
{
	bool free;

	mutex_lock(&discard_lock);
	free = !cpumask_intersects(&claimed, cpus);
	if (free)
		cpumask_or(&claimed, &claimed, cpus);
	if (free && keep)
		cpumask_or(&kept, &kept, cpus);
	mutex_unlock(&discard_lock);
	return free;
}

void kft_buffer_unclaim(const struct cpumask *cpus)
{
	mutex_lock(&discard_lock);
	cpumask_andnot(&claimed, &claimed, cpus);
	cpumask_andnot(&kept, &kept, cpus);
	mutex_unlock(&discard_lock);
}

int kft_buffer_init(void)
{
	unsigned long share_kb = (totalram_pages() << (PAGE_SHIFT - 10)) / DEFAULT_SHARE;
	unsigned int cpu;
	int err;

	if (!initial_kb)
		initial_kb = min(KFT_BUFFER_KB_DEFAULT, share_kb / num_online_cpus());
	if (initial_kb > KFT_BUFFER_KB_MAX ||
	    !memory_allows(blocks_for(initial_kb), num_online_cpus())) {
		pr_err("kftrace: buffer_size_kb=%lu is more than this machine can spare\n",
		       initial_kb);
		return -ENOMEM;
	}
	nr_blocks = blocks_for(initial_kb);
	initial_kb = kft_buffer_size_kb();

	/* Before Linux 6.10, the kernel would not call a state of this kind for online CPUs. */
	hotplug_state = cpuhp_setup_state_nocalls(CPUHP_BP_PREPARE_DYN, "kftrace:prepare",
						  prepare_cpu, NULL);
	if (hotplug_state < 0)
		return hotplug_state;
	cpus_read_lock();
	for_each_online_cpu(cpu)
		prepare_cpu(cpu);
	err = has_size(nr_blocks) ? 0 : -ENOMEM;
	cpus_read_unlock();
	if (err)
		kft_buffer_exit();
	return err;
}

void kft_buffer_exit(void)
{
	unsigned int cpu;

	cpuhp_remove_state_nocalls(hotplug_state);
	for_each_possible_cpu(cpu) {
		free_blocks(ring_of(cpu)->blocks);
		kvfree(per_cpu(kft_cpus, cpu).memory);
	}
}
