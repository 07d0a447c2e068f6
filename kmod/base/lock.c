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

void kft_wait_for_writers(void)
{
	unsigned int cpu;

	synchronize_rcu();
	/*
	 * Some kernels call ftrace's callbacks in idle, where RCU is not watching, so each CPU must
	 * also run a worker. synchronize_rcu_tasks_rude() does that too, but on older kernels it
	 * first sleeps for up to a tenth of a second.
	 */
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
