// SPDX-License-Identifier: GPL-2.0
/*
 * The tasks' scopes are in a hash table with chains. A scope never leaves its chain: when its
 * task has gone, the next task of that chain takes it. Nor does a scope ever go back among the
 * spare ones. Both kinds of list therefore need only a compare-and-swap of their head.
 */
#include <linux/hash.h>
#include <linux/slab.h>

#include "base/headroom.h"
#include "ring/record.h"
#include "scope_table.h"

#define MIN_HASH_BITS	12
#define CHUNK_SCOPES	64
#define CPU_LEVELS	(KFT_LEVELS - KFT_SLEEPING_LEVELS)
/* For the threads that begin before the next kft_scopes_reserve(). */
#define SLACK_THREADS	1024

struct chunk {
	struct list_head node;
	struct kft_scope scopes[CHUNK_SCOPES];
};

/* Each CPU's CPU_LEVELS scopes, which are too large for the per-CPU area. */
static DEFINE_PER_CPU(struct kft_scope *, cpu_scopes);

static struct {
	struct kft_scope *spare;
	atomic_t nr_spare, nr_owned;
} table;

static LIST_HEAD(chunks);

struct kft_scope kft_no_scope;
struct kft_scope_chains kft_scope_chains __read_mostly;
DEFINE_PER_CPU(const struct kft_scope *, kft_task_scope);
DEFINE_PER_CPU(const struct task_struct *, kft_task_scope_owner);

void kft_task_scopes_forget(void)
{
	unsigned int cpu;

	for_each_possible_cpu(cpu) {
		WRITE_ONCE(per_cpu(kft_task_scope_owner, cpu), NULL);
		WRITE_ONCE(per_cpu(kft_task_scope, cpu), NULL);
	}
}

static struct kft_scope *scope_of_cpu(unsigned int level)
{
	return raw_cpu_read(cpu_scopes) + level - KFT_SLEEPING_LEVELS;
}

static unsigned int nr_chains(void)
{
	return KFT_SLEEPING_LEVELS << (32 - kft_scope_chains.shift);
}

unsigned int kft_scope_lists(void)
{
	return nr_chains() + nr_cpu_ids * CPU_LEVELS;
}

const struct kft_scope *kft_scope_list(unsigned int index)
{
	unsigned int cpu = (index - nr_chains()) / CPU_LEVELS;

	if (index < nr_chains())
		return READ_ONCE(kft_scope_chains.heads[index]);
	if (!cpu_online(cpu))
		return NULL;
	return per_cpu(cpu_scopes, cpu) + (index - nr_chains()) % CPU_LEVELS;
}

/* The compare-and-swap pairs with the dependent loads of whoever follows the list. */
static void push(struct kft_scope **head, struct kft_scope *scope)
{
	struct kft_scope *first;

	do {
		first = READ_ONCE(*head);
		WRITE_ONCE(scope->next, first);
	} while (cmpxchg(head, first, scope) != first);
}

static struct kft_scope *take_spare(void)
{
	struct kft_scope *scope;

	do {
		scope = READ_ONCE(table.spare);
		if (!scope)
			return NULL;
	} while (cmpxchg(&table.spare, scope, READ_ONCE(scope->next)) != scope);
	atomic_dec(&table.nr_spare);
	return scope;
}

struct kft_scope *kft_scope_find(unsigned int level)
{
	struct kft_scope *scope;

	if (level >= KFT_SLEEPING_LEVELS) {
		scope = scope_of_cpu(level);
		return scope->task == current ? scope : NULL;
	}
	scope = kft_scope_cached(level);
	return READ_ONCE(scope->task) == current ? scope : kft_scope_of_task(current, level);
}

static struct kft_scope *claim(unsigned int level)
{
	struct kft_scope **chain = kft_scope_chain(current, level), *scope;

	/* Pairs with the release in kft_scopes_release(). */
	for (scope = READ_ONCE(*chain); scope; scope = READ_ONCE(scope->next))
		if (!READ_ONCE(scope->task) && !cmpxchg(&scope->task, NULL, current))
			return scope;
	scope = take_spare();
	if (scope) {
		kft_scope_init(scope, level);
		scope->task = current;
		push(chain, scope);
	}
	return scope;
}

struct kft_scope *kft_scope_get(unsigned int level)
{
	struct kft_scope *scope = kft_scope_find(level);

	if (likely(scope))
		return scope;
	if (level < KFT_SLEEPING_LEVELS) {
		scope = claim(level);
		if (!scope)
			return NULL;
		atomic_inc(&table.nr_owned);
		if (level == KFT_LEVEL_TASK) {
			unsigned long stack = (unsigned long)task_stack_page(current);

			scope->floor = stack + KFT_STACK_RESERVE;
			scope->calls[0].frame = stack + THREAD_SIZE;
			scope->serial = 0;	/* kft_scope_adopt() may change that frame */
			if (raw_cpu_read(kft_task_scope_owner) == current)
				raw_cpu_write(kft_task_scope, scope);
		}
		return scope;
	}
	/* What is left is from an interrupt of another task. */
	scope = scope_of_cpu(level);
	kft_scope_close(scope, 0);
	kft_scope_abandon(scope);
	WRITE_ONCE(scope->task, current);
	return scope;
}

struct kft_scope *kft_scope_of_wrapped(unsigned long frame_addr, unsigned int likely_level)
{
	unsigned int i;

	for (i = 0; i < KFT_LEVELS; i++) {
		struct kft_scope *scope = kft_scope_find(likely_level ^ i);

		if (scope && kft_scope_find_wrapped(scope, frame_addr))
			return scope;
	}
	return NULL;
}

struct kft_scope *kft_scope_if_any(unsigned int level)
{
	return kft_sites_live()->scoped ? kft_scope_find(level) : NULL;
}

bool kft_is_in_scope(unsigned int level)
{
	const struct kft_scope *scope = kft_scope_if_any(level);

	return scope && (!kft_scope_is_empty(scope) || kft_scope_in_run(scope));
}

unsigned int kft_own_stub_frames(void)
{
	/* Once the table is not scoped, a call that returns is no longer taken off its scope. */
	struct kft_scope *scope = kft_scope_if_any(KFT_LEVEL_TASK);

	return scope ? kft_scope_stub_frames(scope) : 0;
}

void kft_scopes_release(const struct task_struct *task)
{
	unsigned int level;

	for (level = 0; level < KFT_SLEEPING_LEVELS; level++) {
		struct kft_scope *scope = kft_scope_of_task(task, level);

		if (!scope)
			continue;
		kft_scope_abandon(scope);
		atomic_dec(&table.nr_owned);
		smp_store_release(&scope->task, NULL);	/* pairs with claim() */
	}
}

void kft_fast_paths_reset(void)
{
	unsigned int cpu, level;

	for_each_possible_cpu(cpu) {
		WRITE_ONCE(per_cpu(kft_cpus, cpu).tid, KFT_NO_TID);
		for (level = 0; level < KFT_LEVELS; level++)
			WRITE_ONCE(per_cpu(kft_cpus, cpu).scopes[level], &kft_no_scope);
	}
}

int kft_scopes_reserve(unsigned int threads)
{
	int wanted = KFT_SLEEPING_LEVELS * (threads + nr_cpu_ids + SLACK_THREADS);

	/* Tasks that have exited are not among @threads, but own their scopes for a while yet. */
	while (atomic_read(&table.nr_spare) <
	       max(wanted - atomic_read(&table.nr_owned), KFT_SLEEPING_LEVELS * SLACK_THREADS)) {
		struct chunk *chunk = kft_has_headroom(sizeof(*chunk)) ?
				      kvzalloc(sizeof(*chunk), GFP_KERNEL) : NULL;
		unsigned int i;

		if (!chunk)
			return -ENOMEM;
		list_add(&chunk->node, &chunks);
		for (i = 0; i < CHUNK_SCOPES; i++)
			push(&table.spare, &chunk->scopes[i]);
		atomic_add(CHUNK_SCOPES, &table.nr_spare);
	}
	return 0;
}

static int alloc_cpu_scopes(void)
{
	unsigned int cpu, level;

	for_each_possible_cpu(cpu) {
		struct kft_scope *scope = kvzalloc_node(CPU_LEVELS * sizeof(*scope), GFP_KERNEL,
							cpu_to_node(cpu));

		if (!scope)
			return -ENOMEM;
		per_cpu(cpu_scopes, cpu) = scope;
		for (level = KFT_SLEEPING_LEVELS; level < KFT_LEVELS; level++)
			kft_scope_init(scope++, level);
	}
	return 0;
}

int kft_scopes_alloc(unsigned int threads)
{
	unsigned int bits = max_t(unsigned int, order_base_2(threads), MIN_HASH_BITS);
	struct kft_scope_chains *chains = &kft_scope_chains;

	chains->shift = 32 - bits;
	chains->since_ns = ktime_get_ns();
	chains->heads = kvcalloc(KFT_SLEEPING_LEVELS << bits, sizeof(*chains->heads), GFP_KERNEL);
	if (!chains->heads || alloc_cpu_scopes() || kft_scopes_reserve(threads)) {
		kft_scopes_free();
		return -ENOMEM;
	}
	return 0;
}

void kft_scopes_free(void)
{
	struct chunk *chunk, *next;
	unsigned int i;

	/* If ftrace has shut itself down, the hooks of hooks/queueing.c stay and keep looking. */
	kft_task_scopes_forget();
	list_for_each_entry_safe(chunk, next, &chunks, node) {
		for (i = 0; i < CHUNK_SCOPES; i++)
			if (chunk->scopes[i].task)
				kft_scope_close(&chunk->scopes[i], 0);
		kvfree(chunk);
	}
	INIT_LIST_HEAD(&chunks);
	for_each_possible_cpu(i) {
		kvfree(per_cpu(cpu_scopes, i));
		per_cpu(cpu_scopes, i) = NULL;
	}
	kvfree(kft_scope_chains.heads);
	kft_scope_chains.heads = NULL;
	memset(&table, 0, sizeof(table));
}
