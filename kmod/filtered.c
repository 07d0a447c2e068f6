// SPDX-License-Identifier: GPL-2.0
#include <linux/hashtable.h>
#include <linux/slab.h>

#include "filtered.h"
#include "resolve.h"

/* Further functions share the counters of the name "*". */
#define TALLIES_MAX	4096

struct kft_tally {
	struct hlist_node node;
	struct kft_filtered __percpu *counters;
	struct kft_filtered cleared;	/* their sums at the last clear */
	unsigned int users;		/* sites that count in it */
	char name[];			/* as in the functions file */
};

static DEFINE_HASHTABLE(tallies, 10);
static unsigned int nr_tallies;
static DEFINE_MUTEX(lock);

static u64 calls_of(const struct kft_tally *tally, unsigned int reason)
{
	unsigned int cpu;
	u64 sum = 0;

	for_each_possible_cpu(cpu)
		sum += READ_ONCE(per_cpu_ptr(tally->counters, cpu)->calls[reason]);
	return sum - tally->cleared.calls[reason];
}

static u32 key_of(const char *name)
{
	return full_name_hash(NULL, name, strlen(name));
}

static struct kft_tally *find_tally(const char *name)
{
	struct kft_tally *tally;

	hash_for_each_possible(tallies, tally, node, key_of(name))
		if (!strcmp(tally->name, name))
			return tally;
	return NULL;
}

static struct kft_tally *add_tally(const char *name)
{
	struct kft_tally *tally = kzalloc(struct_size(tally, name, strlen(name) + 1), GFP_KERNEL);

	if (!tally)
		return NULL;
	tally->counters = alloc_percpu_gfp(struct kft_filtered, GFP_KERNEL | __GFP_NOWARN);
	if (!tally->counters) {
		kfree(tally);
		return NULL;
	}
	memcpy(tally->name, name, strlen(name));
	hash_add(tallies, &tally->node, key_of(name));
	nr_tallies++;
	return tally;
}

static const char *name_of(const struct kft_member *member)
{
	static char name[KFT_NAME_MAX + KFT_MODULE_MAX + sizeof(" []")];
	const struct kft_image *image = member->image;
	size_t size = scnprintf(name, sizeof(name), "%s", kft_symbol_name(image, member->symbol));

	lockdep_assert_held(&lock);
	if (image->id)
		scnprintf(name + size, sizeof(name) - size, " [%s]", image->name);
	return name;
}

static int attach(struct kft_sites *sites, struct kft_member *member)
{
	const char *name = name_of(member);
	struct kft_tally *tally = find_tally(name);

	if (!tally && nr_tallies >= TALLIES_MAX) {
		name = "*";
		tally = find_tally(name);
	}
	tally = tally ?: add_tally(name);
	if (!tally)
		return -ENOMEM;
	sites->filtered[member->site - sites->slots] = tally->counters;
	member->tally = tally;
	tally->users++;
	return 0;
}

static bool is_singled_out(const struct kft_member *member)
{
	const struct kft_recipe *recipe = member->site->recipe;

	return member->symbol->marks & MARK_NAMED || (recipe && recipe->settings.nr_tests);
}

int kft_filtered_attach(struct kft_sites *sites)
{
	struct kft_member *member;
	int err = 0;

	mutex_lock(&lock);
	/* These go first, since a glob of roots can use up the tallies. */
	kft_for_each_member(member, sites)
		if (!err && is_singled_out(member))
			err = attach(sites, member);
	kft_for_each_member(member, sites)
		if (!err && !is_singled_out(member) && member->site->flags & KFT_SITE_ROOT)
			err = attach(sites, member);
	mutex_unlock(&lock);
	return err;
}

static bool is_zero(const struct kft_tally *tally)
{
	unsigned int reason;

	for (reason = 0; reason < KFT_FILTERED_REASONS; reason++)
		if (calls_of(tally, reason))
			return false;
	return true;
}

static void free_if_idle(struct kft_tally *tally)
{
	if (tally->users || !is_zero(tally))
		return;
	hash_del(&tally->node);
	nr_tallies--;
	free_percpu(tally->counters);
	kfree(tally);
}

void kft_filtered_detach(struct kft_sites *sites)
{
	unsigned int i;

	mutex_lock(&lock);
	for (i = 0; i < sites->count; i++) {
		struct kft_tally *tally = sites->members[i].tally;

		if (tally) {
			tally->users--;
			free_if_idle(tally);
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
	const struct kft_tally *tally;
	unsigned int bucket, reason;

	mutex_lock(&lock);
	hash_for_each(tallies, bucket, tally, node) {
		for (reason = 0; reason < KFT_FILTERED_REASONS; reason++) {
			u64 calls = calls_of(tally, reason);

			if (calls)
				seq_printf(out, "%llu %s %s\n", calls, reasons[reason], tally->name);
		}
	}
	mutex_unlock(&lock);
}

void kft_filtered_clear(void)
{
	unsigned int bucket, reason;
	struct kft_tally *tally;
	struct hlist_node *next;

	mutex_lock(&lock);
	hash_for_each_safe(tallies, bucket, next, tally, node) {
		for (reason = 0; reason < KFT_FILTERED_REASONS; reason++)
			tally->cleared.calls[reason] += calls_of(tally, reason);
		free_if_idle(tally);
	}
	mutex_unlock(&lock);
}
