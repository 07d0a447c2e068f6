/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The site table: a hash table from the address of each hooked function's ftrace site to
 * what must be done at its calls. config/site_table.c builds a table from the rules and
 * swaps it in whole.
 */
#ifndef KFT_PROBE_SITES_H
#define KFT_PROBE_SITES_H

#include <linux/hash.h>
#include <linux/rcupdate.h>
#include <asm/local64.h>

#include "arch/arch.h"

#define KFT_SITE_SCOPED		BIT(0)	/* its calls are nested in their task's scope */
#define KFT_SITE_ROOT		BIT(1)	/* the roots file names it */
#define KFT_SITE_NEEDS_ROOT	BIT(2)	/* it is recorded only beneath a root */
#define KFT_SITE_RETURN		BIT(3)	/* its returns are hooked */
#define KFT_SITE_IRQ_ENTRY	BIT(4)	/* it is part of the interrupt entry or exit code */
#define KFT_SITE_TRIGGER	BIT(5)	/* it has a call trigger */
#define KFT_SITE_RETURN_TRIGGER	BIT(6)	/* it has another trigger, or a link's key */
#define KFT_SITE_HANDOFF	BIT(7)	/* it may queue or run a hand-off: see handoff_sites.h */

#define KFT_LINKS_MAX		64

/*
 * The forms in which kft_probe_call() is compiled. The slow path handles every call, and
 * each fast path one common kind, in any context. No fast path checks triggers.
 */
enum kft_path {
	KFT_PATH_SLOW	 = 0,
	KFT_PATH_ENTRY	 = BIT(0),	/* an entry */
	KFT_PATH_FETCH	 = BIT(1),	/* the same with context records, or with short fetches */
	KFT_PATH_STACK	 = BIT(2),	/* an entry with a stack */
	KFT_PATH_COUNT	 = BIT(3),	/* a call that is only counted */
	KFT_PATH_WRAP	 = BIT(4),	/* a call in a graph, which is wrapped */
	KFT_PATH_HOOK	 = BIT(5),	/* the same with either hook, and any context record */
	KFT_PATH_OUTSIDE = BIT(6),	/* a call outside the roots */
	KFT_PATH_FOLLOW	 = BIT(7),	/* not a path: tells kft_choose_path() to look for a run */
};

/* Stands for the address of a site whose text is being freed. No call has this address. */
#define KFT_SITE_GONE	1UL

/*
 * kft_site.args_size is shifted left by this. It then takes only one instruction to add
 * the size to a position in the ring, and one to put it into a record's first word.
 */
#define KFT_SIZE_SHIFT	7

struct kft_site {
	unsigned long ip;	/* as ftrace reports it; 0 in an empty slot */
	const struct kft_fetch_prog *prog;	/* NULL unless it has values or a condition */
	struct kft_filtered __percpu *filtered;	/* its counters of filtered calls, or NULL */
	u32 func_word;		/* the start of the function, less KFT_TEXT_BASE, modulo 2^32 */
	u16 args_size;		/* bytes of argument registers to record, << KFT_SIZE_SHIFT */
	u8 flags;		/* KFT_SITE_* */
	u8 fast_paths;		/* the KFT_PATH_* that can handle its calls */
} __aligned(32);

/* The rest of what is known of a site, kept apart because calls seldom need it. */
struct kft_site_info {
	struct kft_site *site;
	const struct kft_image *image;
	struct kft_symbol *symbol;
	struct kft_filtered_func *filtered;	/* owns its counters of filtered calls, or NULL */
	u32 triggers;		/* a bit for each trigger of the table that is on this site */
	u8 nr_args;		/* the argument registers to record while options/args is 1 */
	u64 links[2];		/* a bit for each link whose left and right end it is */
	u64 gathered;		/* how many of its counted calls its symbol has been given */
};

/*
 * Once published, a table changes only by kft_sites_retire_unloaded(), kft_sites_set_args() and
 * kft_handoff_await().
 */
struct kft_sites {
	struct kft_site *slots;		/* open addressing, at most half full */
	u32 mask;			/* for a slot's offset in bytes */
	bool nearly_all;		/* few traceable functions are not among the sites */
	bool has_gone;			/* ftrace still has the addresses of retired sites */
	const struct kft_triggers *triggers;
	bool scoped;			/* some site has KFT_SITE_SCOPED */
	bool graph;			/* calls are recorded with their depth and their return */
	bool rooted;			/* there are roots, even if none is loaded yet */
	bool wraps;			/* returns are hooked with the stub where possible */
	bool sched;			/* SCHED events are recorded */
	u32 follow_serial;		/* 0 unless hand-offs are followed; new after a break */
	u32 ustack_size;		/* how much of a user stack an outermost call copies */
	u32 returns;			/* how many sites have KFT_SITE_RETURN */
	u32 serial;			/* differs from that of the table before */
	struct kft_range irq_exits[2];	/* irq_exit_rcu(): what it calls is interrupt code */
	struct kft_range kretprobe_lockers[4];	/* see KFT_KRETPROBE_LOCKERS */
	u32 count;
	struct kft_site_info *infos;	/* sorted by image and address */
	u32 *info_index;		/* for each slot, the index of its site in @infos */
	local64_t *counts;		/* by CPU and site; NULL unless options/count is 1 */
	u32 counts_per_cpu;
	const struct kft_link *links[KFT_LINKS_MAX];
};

/* Never NULL. Probes read it with preemption off; it changes under kft_config_lock. */
extern struct kft_sites __rcu *kft_sites;

/* The empty table, which is live while nothing is traced. */
extern struct kft_sites kft_no_sites;

static __always_inline struct kft_sites *kft_sites_live(void)
{
	/* The checked forms of rcu_dereference() call functions that can be traced. */
	return rcu_dereference_raw(kft_sites);
}

static __always_inline struct kft_site *kft_site_at(const struct kft_sites *sites, u32 offset)
{
	return (void *)sites->slots + (offset & sites->mask);
}

/* Returns the site at @ip, or else an empty slot, in which every field is 0. */
static __always_inline struct kft_site *kft_site_slot(const struct kft_sites *sites,
						      unsigned long ip)
{
	/* The middle bits of the product depend on every bit in which text addresses differ. */
	struct kft_site *site = kft_site_at(sites, ip * GOLDEN_RATIO_32 >> 24);

	while (unlikely(site->ip != ip)) {
		/* Without this, the compiler prepares for the loop before the first comparison. */
		barrier();
		if (!site->ip)
			break;
		site = kft_site_at(sites, (void *)(site + 1) - (void *)sites->slots);
	}
	return site;
}

/* Returns the site at @ip, or NULL. */
static __always_inline struct kft_site *kft_site_find(const struct kft_sites *sites,
						      unsigned long ip)
{
	struct kft_site *site = kft_site_slot(sites, ip);

	return site->ip ? site : NULL;
}

/* The address by which to look @site up again. It is 0, which finds nothing, once retired. */
static __always_inline unsigned long kft_site_ip(const struct kft_site *site)
{
	unsigned long ip = READ_ONCE(site->ip);

	return ip == KFT_SITE_GONE ? 0 : ip;
}

/* The start of the site's function, which is a few bytes before the site. */
static __always_inline unsigned long kft_site_func(const struct kft_site *site)
{
	return site->ip - (u32)(site->ip - KFT_TEXT_BASE - site->func_word);
}

/* Returns the site of the function that starts at @func, or NULL. */
static inline struct kft_site *kft_site_of_func(const struct kft_sites *sites, unsigned long func)
{
	static const struct { u8 ask, site; } offsets[] = KFT_SITE_OFFSETS;
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(offsets); i++) {
		struct kft_site *site = kft_site_find(sites, func + offsets[i].site);

		if (site && kft_site_func(site) == func)
			return site;
	}
	return NULL;
}

static __always_inline struct kft_site_info *kft_info_of(const struct kft_sites *sites,
							 const struct kft_site *site)
{
	return &sites->infos[sites->info_index[site - sites->slots]];
}

/* The first site from @info on that has not been retired, or NULL. */
static inline struct kft_site_info *kft_site_info_from(const struct kft_sites *sites,
						       const struct kft_site_info *info)
{
	u32 i = info - sites->infos;

	while (i < sites->count && sites->infos[i].site->ip == KFT_SITE_GONE)
		i++;
	return i < sites->count ? &sites->infos[i] : NULL;
}

#define kft_for_each_site(info, sites) \
	for (info = kft_site_info_from(sites, (sites)->infos); info; \
	     info = kft_site_info_from(sites, info + 1))

#endif /* KFT_PROBE_SITES_H */
