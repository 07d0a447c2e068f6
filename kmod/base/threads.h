/* SPDX-License-Identifier: GPL-2.0 */
/* The number of threads in the system, for sizing what each of them may need. */
#ifndef KFT_BASE_THREADS_H
#define KFT_BASE_THREADS_H

#include <linux/sched/signal.h>

static inline unsigned int kft_thread_count(void)
{
	struct task_struct *process;
	unsigned int count = 0;

	rcu_read_lock();
	for_each_process(process)
		count += get_nr_threads(process);
	rcu_read_unlock();
	return count;
}

#endif /* KFT_BASE_THREADS_H */
