// SPDX-License-Identifier: GPL-2.0
/* The reports on the tracer: "stats", "counts", "filtered", "handoffs" and "error_log". */
#include <linux/module.h>
#include <linux/slab.h>

#include "base/lock.h"
#include "config/config.h"
#include "config/counts.h"
#include "config/errlog.h"
#include "config/filtered.h"
#include "config/modules.h"
#include "config/tasks.h"
#include "config/verify_stacks.h"
#include "files.h"
#include "hooks/mechanisms.h"
#include "probe/call_limit.h"
#include "probe/scope.h"
#include "ring/buffer.h"
#include "ring/epoch.h"

static void show_totals(struct seq_file *out, const char *prefix, const struct kft_totals *totals)
{
	unsigned int cause;

	seq_printf(out, "%sevents %llu\n", prefix, totals->events);
	seq_printf(out, "%slost %llu\n", prefix, totals->lost);
	seq_printf(out, "%soverwritten %llu\n", prefix, totals->overwritten);
	for (cause = 0; cause < KFT_LOST_CAUSES; cause++)
		seq_printf(out, "%slost_%s %llu\n", prefix, kft_cause_name(cause),
			   totals->counters[cause]);
	seq_printf(out, "%sstacks_shed %llu\n", prefix, totals->counters[KFT_STACKS_THROTTLED]);
}

static void add_totals(struct kft_totals *sum, const struct kft_totals *part)
{
	unsigned int i;

	sum->events += part->events;
	sum->lost += part->lost;
	sum->overwritten += part->overwritten;
	for (i = 0; i < KFT_COUNTERS; i++)
		sum->counters[i] += part->counters[i];
}

static void show_returns(struct seq_file *out, const struct kft_totals *sum)
{
	unsigned int sites;

	preempt_disable();
	sites = kft_sites_live()->returns;
	preempt_enable();

	seq_printf(out, "returns_missed %ld\n", atomic_long_read(&kft_returns_missed));
	seq_printf(out, "returns_hooked %u\nreturns_wanted %u\n", sites, sites);
	seq_printf(out, "wrapping %d\n", READ_ONCE(kft_config.wrap) && READ_ONCE(kft_stub_entry));
	seq_printf(out, "calls_wrapped %llu\n", sum->counters[KFT_CALLS_WRAPPED]);
	seq_printf(out, "calls_not_wrapped %llu\n", sum->counters[KFT_CALLS_NOT_WRAPPED]);
}

static int stats_show(struct seq_file *out, void *unused)
{
	struct kft_totals *cpus = kvcalloc(nr_cpu_ids, sizeof(*cpus), GFP_KERNEL), sum = {};
	char prefix[sizeof("cpu4294967295_")];
	unsigned int cpu;

	if (!cpus)
		return -ENOMEM;
	for_each_possible_cpu(cpu) {
		kft_buffer_totals(cpu, &cpus[cpu]);
		add_totals(&sum, &cpus[cpu]);
	}
	show_totals(out, "", &sum);
	show_returns(out, &sum);
	seq_printf(out, "settings_writes %u\n", atomic_read(&kft_config_writes));
	seq_printf(out, "calls_done %ld\n", atomic_long_read(&kft_call_limit.done));
	seq_printf(out, "tasks_not_followed %ld\n", atomic_long_read(&kft_tasks_not_followed));
	seq_printf(out, "modules_not_followed %u\n", atomic_read(&kft_modules_not_followed));
	seq_printf(out, "handoffs_waiting %d\n", atomic_read(&kft_handoff_stats.waiting));
	seq_printf(out, "handoffs_running %d\n", atomic_read(&kft_handoff_stats.running));
	seq_printf(out, "handoffs_overflowed %ld\nhandoffs_untraced %ld\n",
		   atomic_long_read(&kft_handoff_stats.overflowed),
		   atomic_long_read(&kft_handoff_stats.untraced));
	kft_verify_show(out);
	for_each_possible_cpu(cpu) {
		if (!cpu_present(cpu) && !cpus[cpu].events && !cpus[cpu].lost)
			continue;
		snprintf(prefix, sizeof(prefix), "cpu%u_", cpu);
		show_totals(out, prefix, &cpus[cpu]);
	}
	kvfree(cpus);
	return 0;
}
DEFINE_SHOW_ATTRIBUTE(stats);

static int counts_show(struct seq_file *out, void *unused)
{
	if (mutex_lock_interruptible(&kft_config_lock))
		return -ERESTARTSYS;
	kft_counts_show(out);
	mutex_unlock(&kft_config_lock);
	return 0;
}

static int counts_open(struct inode *inode, struct file *file)
{
	int err = single_open(file, counts_show, NULL);

	if (err || !kft_file_truncates(file))
		return err;
	if (mutex_lock_interruptible(&kft_config_lock)) {
		single_release(inode, file);
		return -ERESTARTSYS;
	}
	kft_counts_clear();
	mutex_unlock(&kft_config_lock);
	return 0;
}

static const struct file_operations counts_fops = {
	.owner = THIS_MODULE,
	.open = counts_open,
	.read = seq_read,
	.write = kft_file_ignore_write,
	.llseek = seq_lseek,
	.release = single_release,
};

static int filtered_show(struct seq_file *out, void *unused)
{
	kft_filtered_show(out);
	return 0;
}
DEFINE_SHOW_ATTRIBUTE(filtered);

static int handoffs_show(struct seq_file *out, void *unused)
{
	if (mutex_lock_interruptible(&kft_config_lock))
		return -ERESTARTSYS;
	kft_mechanisms_show(out);
	mutex_unlock(&kft_config_lock);
	return 0;
}
DEFINE_SHOW_ATTRIBUTE(handoffs);

static int error_log_open(struct inode *inode, struct file *file)
{
	int err = single_open(file, kft_errlog_show, NULL);

	if (!err && kft_file_truncates(file))
		kft_errlog_clear();
	return err;
}

static const struct file_operations error_log_fops = {
	.owner = THIS_MODULE,
	.open = error_log_open,
	.read = seq_read,
	.write = kft_file_ignore_write,
	.llseek = seq_lseek,
	.release = single_release,
};

void kft_status_files_create(struct kft_dir top)
{
	kft_file_create(top, "stats", &stats_fops, NULL);
	kft_file_create(top, "counts", &counts_fops, NULL);
	kft_file_create(top, "filtered", &filtered_fops, NULL);
	kft_file_create(top, "handoffs", &handoffs_fops, NULL);
	kft_file_create(top, "error_log", &error_log_fops, NULL);
}
