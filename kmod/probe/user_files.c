// SPDX-License-Identifier: GPL-2.0
#include <linux/file.h>
#include <linux/fs.h>
#include <linux/hash.h>
#include <linux/slab.h>

#include "arch/nofault.h"
#include "user_files.h"

#define HASH_BITS_USED	(ilog2(KFT_USER_FILES_MAX) + 1)

/* A file that has been written to since counts as another. */
struct held_file {
	struct file *file;
	loff_t size;
	s64 mtime_ns;
};

/* Files are only ever added, and @by_inode is at most half full. */
static struct {
	atomic_t count;
	struct held_file all[KFT_USER_FILES_MAX];
	struct held_file *by_inode[2 * KFT_USER_FILES_MAX];
} *table;

/* The number of table->all[0]. No number is used twice, since the rings outlast a table. */
static u64 first_number = KFT_USER_VDSO + 1;

static s64 mtime_ns_of(const struct inode *inode)
{
	struct timespec64 mtime = inode_get_mtime(inode);

	return timespec64_to_ns(&mtime);
}

/* Gives the file's slot, or else the free one where it belongs. @inode may be stale. */
static struct held_file **find(const struct inode *inode, struct held_file **found)
{
	unsigned int i = hash_ptr(inode, HASH_BITS_USED);

	/* Pairs with the cmpxchg() in hold(). */
	for (; (*found = smp_load_acquire(&table->by_inode[i])); i = (i + 1) % BIT(HASH_BITS_USED))
		if (file_inode((*found)->file) == inode && (*found)->size == i_size_read(inode) &&
		    (*found)->mtime_ns == mtime_ns_of(inode))
			break;
	return &table->by_inode[i];
}

/* The task's map must be locked. */
static struct held_file *hold(unsigned long address)
{
	struct kft_read_guard guard = kft_reads_begin();
	struct held_file *held, *found, **slot;
	struct kft_mapping mapping;
	int index;

	kft_find_mapping(address, &mapping);
	kft_reads_end(guard);
	if (!mapping.file || !file_count(mapping.file) || !S_ISREG(mapping.inode->i_mode))
		return NULL;
	index = atomic_fetch_add_unless(&table->count, 1, KFT_USER_FILES_MAX);
	if (index == KFT_USER_FILES_MAX)
		return NULL;
	held = &table->all[index];
	held->size = i_size_read(mapping.inode);
	held->mtime_ns = mtime_ns_of(mapping.inode);
	/* Pairs with kft_user_file_get(). */
	smp_store_release(&held->file, get_file(mapping.file));
	do
		slot = find(mapping.inode, &found);
	while (!found && cmpxchg(slot, NULL, held));
	return held;
}

/*
 * Unlocking may wake a task, and code that runs with interrupts off may hold the scheduler's
 * locks. So there an interrupt unlocks, as it does for BPF's stack maps.
 */
struct late_unlock {
	struct irq_work work;
	struct mm_struct *mm;	/* locked until @work has run */
};

static void unlock_late(struct irq_work *work)
{
	struct late_unlock *late = container_of(work, struct late_unlock, work);

	up_read_non_owner(&late->mm->mmap_lock);
	WRITE_ONCE(late->mm, NULL);
}

static DEFINE_PER_CPU(struct late_unlock, late_unlocks);

/* Only a locked map keeps a mapping's file alive while we take our reference. */
static struct held_file *lock_and_hold(unsigned long address)
{
	struct late_unlock *late = this_cpu_ptr(&late_unlocks);
	struct mm_struct *mm = current->mm;
	bool irqs_off = irqs_disabled();
	struct held_file *held;

	if (kft_is_writer_of(&mm->mmap_lock) || (irqs_off && late->mm == mm))
		return hold(address);
	/* On the way into a suspend, the interrupt that should unlock might never come. */
	if (irqs_off &&
	    (late->mm || IS_ENABLED(CONFIG_PREEMPT_RT) || system_state != SYSTEM_RUNNING))
		return NULL;
	if (!down_read_trylock(&mm->mmap_lock))
		return NULL;
	held = hold(address);
	if (irqs_off) {
		rwsem_release(&mm->mmap_lock.dep_map, _RET_IP_);
		late->mm = mm;
		irq_work_queue(&late->work);
	} else if (IS_ENABLED(CONFIG_PREEMPT_RT)) {
		up_read(&mm->mmap_lock);	/* it may turn interrupts on */
	} else {
		/* Waking a writer turns interrupts off, and those calls are the tracer's too. */
		struct kft_read_guard guard = kft_reads_begin();

		up_read(&mm->mmap_lock);
		kft_reads_end(guard);
	}
	return held;
}

u64 kft_user_file_number(const struct kft_mapping *mapping, unsigned long address)
{
	unsigned long vdso = (unsigned long)current->mm->context.vdso;
	struct held_file *held;

	if (!mapping->file)
		return mapping->start == vdso ? KFT_USER_VDSO : 0;
	find(mapping->inode, &held);
	if (!held) {
		u32 outer = kft_recursion_block();

		held = lock_and_hold(address);
		kft_recursion_unblock(outer);
	}
	return held ? first_number + (held - table->all) : 0;
}

int kft_user_files_alloc(void)
{
	int cpu;

	if (table)
		return 0;
	/* An initializer would not do: a module's per-CPU data is not relocated. */
	for_each_possible_cpu(cpu)
		init_irq_work(&per_cpu(late_unlocks, cpu).work, unlock_late);
	table = kvzalloc(sizeof(*table), GFP_KERNEL);
	return table ? 0 : -ENOMEM;
}

void kft_user_files_release(void)
{
	int cpu, i;

	for_each_possible_cpu(cpu)
		irq_work_sync(&per_cpu(late_unlocks, cpu).work);
	for (i = 0; i < atomic_read(&table->count); i++)
		fput(table->all[i].file);
	first_number += i;
	kvfree(table);
	table = NULL;
}

struct file *kft_user_file_get(struct kft_user_file *info)
{
	u64 index = info->number - first_number;
	struct held_file *held;
	struct file *file;

	if (!table || index >= KFT_USER_FILES_MAX)
		return NULL;
	held = &table->all[index];
	file = smp_load_acquire(&held->file);	/* pairs with hold() */
	if (!file)
		return NULL;
	info->size = held->size;
	info->mtime_ns = held->mtime_ns;
	return get_file(file);
}
