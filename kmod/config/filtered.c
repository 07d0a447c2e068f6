// SPDX-License-Identifier: GPL-2.0
#include <linux/hashtable.h>
#include <linux/slab.h>

#include "filtered.h"
#include "resolve.h"

/* Any functions beyond this many share one set of counters, under the name "*". */
#define FUNCS_MAX	4096

struct kft_filtered_func {
	struct hlist_node node;
	struct kft_filtered __percpu *counters;
	struct kft_filtered cleared;	/* their sums at the last clear */
	unsigned int users;		/* sites that count in it */
	char name[];			/* as in the functions file */
};

static DEFINE_HASHTABLE(funcs, 10);
static unsigned int nr_funcs;
static DEFINE_MUTEX(lock);

static u64 calls_of(const struct kft_filtered_func *func, unsigned int reason)
{
	unsigned int cpu;
	u64 sum = 0;

	for_each_possible_cpu(cpu)
		sum += READ_ONCE(per_cpu_ptr(func->counters, cpu)->calls[reason]);
	return sum - func->cleared.calls[reason];
}

static u32 key_of(const char *name)
{
	return full_name_hash(NULL, name, strlen(name));
}

static struct kft_filtered_func *find_func(const char *name)
{
	struct kft_filtered_func *func;

	hash_for_each_possible(funcs, func, node, key_of(name))
		if (!strcmp(func->name, name))
			return func;
	return NULL;
}

static struct kft_filtered_func *add_func(const char *name)
{
	struct kft_filtered_func *func;

	func = kzalloc(struct_size(func, name, strlen(name) + 1), GFP_KERNEL);
	if (!func)
		return NULL;
	func->counters = alloc_percpu_gfp(struct kft_filtered, GFP_KERNEL | __GFP_NOWARN);
	if (!func->counters) {
		kfree(func);
		return NULL;
	}
	memcpy(func->name, name, strlen(name));
	hash_add(funcs, &func->node, key_of(name));
	nr_funcs++;
	return func;
}

static const char *name_of(const struct kft_site_info *info)
{
	static char name[KFT_NAME_MAX + KFT_MODULE_MAX + sizeof(" []")];
	const struct kft_image *image = info->image;
	size_t size = scnprintf(name, sizeof(name), "%s", kft_symbol_name(image, info->symbol));

	lockdep_assert_held(&lock);
	if (image->id)
		scnprintf(name + size, sizeof(name) - size, " [%s]", image->name);
	return name;
}

static int attach(struct kft_site_info *info)
{
	const char *name = name_of(info);
	struct kft_filtered_func *func = find_func(name);

	if (!func && nr_funcs >= FUNCS_MAX) {
		name = "*";
		func = find_func(name);
	}
	func = func ?: add_func(name);
	if (!func)
		return -ENOMEM;
	info->site->filtered = func->counters;
	info->filtered = func;
	func->users++;
	return 0;
}

/* Whether the function was named without a glob, or has a condition. */
static bool is_explicit(const struct kft_site_info *info)
{
	const struct kft_fetch_prog *prog = info->site->prog;

	return info->symbol->matches & KFT_MATCH_NAMED || (prog && prog->spec.nr_tests);
}

int kft_filtered_attach(struct kft_sites *sites)
{
	struct kft_site_info *info;
	int err = 0;

	mutex_lock(&lock);
	/* Explicit functions go first, since a glob in roots could use up FUNCS_MAX. */
	kft_for_each_site(info, sites)
		if (!err && is_explicit(info))
			err = attach(info);
	kft_for_each_site(info, sites)
		if (!err && !is_explicit(info) && info->site->flags & KFT_SITE_ROOT)
			err = attach(info);
	mutex_unlock(&lock);
	return err;
}

static bool is_zero(const struct kft_filtered_func *func)
{
	unsigned int reason;

	for (reason = 0; reason < KFT_FILTERED_REASONS; reason++)
		if (calls_of(func, reason))
			return false;
	return true;
}

static void free_if_unused(struct kft_filtered_func *func)
{
	if (func->users || !is_zero(func))
		return;
	hash_del(&func->node);
	nr_funcs--;
	free_percpu(func->counters);
	kfree(func);
}

void kft_filtered_detach(struct kft_sites *sites)
{
	unsigned int i;

	mutex_lock(&lock);
	for (i = 0; i < sites->count; i++) {
		struct kft_filtered_func *func = sites->infos[i].filtered;

		if (func) {
			func->users--;
			free_if_unused(func);
		}
	}
	mutex_unlock(&lock);
}

void kft_filtered_show(struct seq_file *out)
{
	static const char *const reasons[KFT_FILTERED_REASONS] = {
		[KFT_BY_TASKS] = "tasks",
		[KFT_BY_TASKS_IN_IRQ] = "tasks_irq",
		[KFT_BY_CONDITION] = "condition",
		[KFT_BY_ROOTS] = "roots",
		[KFT_BY_MAX_DEPTH] = "max_graph_depth",
		[KFT_BY_MAX_CALLS] = "max_calls",
	};
	const struct kft_filtered_func *func;
	unsigned int bucket, reason;

	mutex_lock(&lock);
	hash_for_each(funcs, bucket, func, node) {
		for (reason = 0; reason < KFT_FILTERED_REASONS; reason++) {
			u64 calls = calls_of(func, reason);

			if (calls)
				seq_printf(out, "%llu %s %s\n", calls, reasons[reason], func->name);
		}
	}
	mutex_unlock(&lock);
}

void kft_filtered_clear(void)
{
	unsigned int bucket, reason;
	struct kft_filtered_func *func;
	struct hlist_node *next;

	mutex_lock(&lock);
	hash_for_each_safe(funcs, bucket, next, func, node) {
		for (reason = 0; reason < KFT_FILTERED_REASONS; reason++)
			func->cleared.calls[reason] += calls_of(func, reason);
		free_if_unused(func);
	}
	mutex_unlock(&lock);
}
