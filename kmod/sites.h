/* SPDX-License-Identifier: GPL-2.0 */
/* The table of traced functions that the rules resolve to. */
#ifndef KFT_SITES_H
#define KFT_SITES_H

#include <linux/hash.h>
#include <linux/rcupdate.h>
#include <asm/local64.h>

#include "arch/arch.h"
#include "images.h"
#include "rules.h"
#include "trigger.h"

enum kft_list {
	KFT_FILTER,
	KFT_NOTRACE,
	KFT_ROOTS,
	KFT_LISTS
};

struct kft_config {
	struct kft_rules *lists[KFT_LISTS];
	struct kft_triggers *triggers;	/* may be NULL */
	bool graph;
	bool args;
	bool count;
};

#define KFT_SITE_INNER		BIT(0)	/* if SIMPLE: it is recorded only beneath a root */
#define KFT_SITE_SCOPED		BIT(1)	/* its calls go through a scope */
#define KFT_SITE_ROOT		BIT(2)
#define KFT_SITE_RETURN		BIT(3)	/* it should have a return hook */
#define KFT_SITE_IRQ_EDGE	BIT(4)	/* it is how interrupts begin or end */
#define KFT_SITE_TRIGGER	BIT(5)	/* it has a call trigger */
#define KFT_SITE_RETURN_TRIGGER	BIT(6)	/* it has a slow or error trigger */
#define KFT_SITE_SIMPLE		BIT(7)	/* returns_quick.h can record its calls */

/* All the flags of a site whose calls need nothing but to be counted; it is not scoped. */
#define KFT_SITE_COUNTED	KFT_SITE_INNER

/* In the key of a site whose text is going; no call has such an address. */
#define KFT_SITE_GONE	1UL

/* So scaled, a size is one instruction away from a mark and from a record's first word. */
#define KFT_QUICK_SHIFT	7

struct kft_site {
	unsigned long ip;	/* as ftrace reports it; 0 in an empty slot */
	unsigned long func;
	const struct kft_recipe *recipe;	/* NULL unless it has values or a condition */
	u32 hook;		/* the id of the return hook that sees its calls, or 0 */
	u16 quick;		/* for entry.c: its ENTRY's size << KFT_QUICK_SHIFT, or 0 */
	u8 flags;
	u8 nr_args;
} __aligned(32);

/* What the control side knows of a site. */
struct kft_member {
	struct kft_site *site;
	const struct kft_image *image;
	struct kft_symbol *symbol;
	struct kft_hook *hook;
	struct kft_tally *tally;	/* see filtered.h; NULL for most */
	u32 triggers;		/* a bit for each of the table's */
	u8 nr_args;
	u64 gathered;		/* of its counts */
};

/* Once published, a table changes only by kft_sites_forget() and kft_sites_set_args(). */
struct kft_sites {
	struct kft_site *slots;		/* open addressing, at most half full */
	u32 mask;			/* of a slot's offset in bytes */
	bool has_gone;			/* ftrace still has the addresses of retired sites */
	const struct kft_triggers *triggers;
	bool scoped;			/* some site is */
	bool graph;
	bool rooted;			/* even if every root is pending */
	u32 roots;
	u32 starved;			/* sites with no return hook for lack of memory */
	u32 serial;			/* differs from that of the table before */
	struct kft_range irq_exits[2];	/* what these call is interrupt code too */
	u32 count;
	struct kft_member *members;	/* by image and address */
	u32 *member_of;			/* by slot: an index of @members */
	struct kft_filtered __percpu **filtered;	/* by slot: the counters of its tally */
	local64_t *counts;		/* by CPU and member; NULL if calls are stored */
	u32 counts_per_cpu;
};

/* Never NULL. Writers read it with preemption off; it changes under kft_config_lock. */
extern struct kft_sites __rcu *kft_sites;
extern struct kft_sites kft_no_sites;

static __always_inline struct kft_sites *kft_sites_live(void)
{
	/* The checked forms call functions that can be traced. */
	return rcu_dereference_raw(kft_sites);
}

static __always_inline struct kft_site *kft_site_at(const struct kft_sites *sites, u32 offset)
{
	return (void *)sites->slots + (offset & sites->mask);
}

/* The site at @ip, or else an empty slot. */
static __always_inline struct kft_site *kft_site_probe(const struct kft_sites *sites,
						       unsigned long ip)
{
	/* Bits from the middle of the product, which every bit of an offset in text has stirred. */
	struct kft_site *site = kft_site_at(sites, ip * GOLDEN_RATIO_32 >> 24);

	if (likely(site->ip == ip))
		return site;
	/* So that the first try keeps nothing in registers for the others. */
	barrier();
	while (site->ip && site->ip != ip)
		site = kft_site_at(sites, (void *)(site + 1) - (void *)sites->slots);
	return site;
}

static __always_inline struct kft_site *kft_site_find(const struct kft_sites *sites,
						      unsigned long ip)
{
	struct kft_site *site = kft_site_probe(sites, ip);

	return site->ip ? site : NULL;
}

/* The address by which to look @site up again. */
static __always_inline unsigned long kft_site_ip(const struct kft_site *site)
{
	unsigned long ip = READ_ONCE(site->ip);

	return ip == KFT_SITE_GONE ? 0 : ip;
}

/* The first member from @member on that has not been retired, or NULL. */
static inline struct kft_member *kft_member_from(const struct kft_sites *sites,
						 const struct kft_member *member)
{
	u32 i = member - sites->members;

	while (i < sites->count && sites->members[i].site->ip == KFT_SITE_GONE)
		i++;
	return i < sites->count ? &sites->members[i] : NULL;
}

#define kft_for_each_member(member, sites) \
	for (member = kft_member_from(sites, (sites)->members); member; \
	     member = kft_member_from(sites, member + 1))

/* Everything below needs kft_config_lock. */

struct kft_sites *kft_sites_build(const struct kft_config *config);
void kft_sites_free(struct kft_sites *sites);

void kft_sites_set_args(struct kft_sites *sites, bool on);

/* Whether a slow or error trigger has functions, none with a return hook. */
bool kft_sites_have_deaf_trigger(const struct kft_sites *sites);

/* Retires the sites whose text is no longer loaded; returns whether there were any. */
bool kft_sites_forget(struct kft_sites *sites);

#endif /* KFT_SITES_H */
