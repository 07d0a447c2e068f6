// SPDX-License-Identifier: GPL-2.0
#include <linux/cpu.h>
#include <linux/workqueue.h>

#include "lock.h"

DEFINE_MUTEX(kft_config_lock);

static DEFINE_PER_CPU(struct work_struct, visits);
static DEFINE_MUTEX(visits_lock);

static void visit(struct work_struct *work)
{
}

/* Does what synchronize_rcu_tasks_rude() would, without its sleep of up to a tenth of a second. */
static void run_a_worker_on_each_cpu(void)
{
	unsigned int cpu;

	mutex_lock(&visits_lock);
	cpus_read_lock();
	for_each_online_cpu(cpu) {
		INIT_WORK(per_cpu_ptr(&visits, cpu), visit);
		queue_work_on(cpu, system_highpri_wq, per_cpu_ptr(&visits, cpu));
	}
	for_each_online_cpu(cpu)
		flush_work(per_cpu_ptr(&visits, cpu));
	cpus_read_unlock();
	mutex_unlock(&visits_lock);
}

void kft_wait_for_writers(void)
{
	synchronize_rcu();
	/* Some kernels call ftrace's callbacks in idle, where RCU is not watching. */
	if (KFT_RUDE_RCU_IS_SLOW)
		run_a_worker_on_each_cpu();
	else
		synchronize_rcu_tasks_rude();
}
