/* SPDX-License-Identifier: GPL-2.0 */
/* The current task's place in the cgroup v2 hierarchy, for code that runs at a traced call. */
#ifndef KFT_PROBE_CGROUP_H
#define KFT_PROBE_CGROUP_H

#include <linux/cgroup.h>

#ifdef CONFIG_CGROUPS

/*
 * Another CPU can move the task at any time, but a css_set and a cgroup are freed only after a
 * grace period, so the result lasts while preemption is off. RCU may not be watching an idle task,
 * which never moves. task_dfl_cgroup() would call lockdep.
 */
static __always_inline struct cgroup *kft_current_cgroup(void)
{
	return rcu_dereference_raw(current->cgroups)->dfl_cgrp;
}

/* An id is never used again, unlike the address. */
static __always_inline u64 kft_cgroup_id(struct cgroup *cgroup)
{
	return cgroup_id(cgroup);
}

static __always_inline bool kft_cgroup_is_in(struct cgroup *cgroup, struct cgroup *top)
{
	return cgroup_is_descendant(cgroup, top);
}

#else

struct cgroup;

static inline struct cgroup *kft_current_cgroup(void) { return NULL; }
static inline u64 kft_cgroup_id(struct cgroup *cgroup) { return 0; }
static inline bool kft_cgroup_is_in(struct cgroup *cgroup, struct cgroup *top) { return false; }

#endif

#endif /* KFT_PROBE_CGROUP_H */
