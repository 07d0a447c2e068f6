/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Runs fetch programs: reads the values that a rule asks for, and evaluates its condition.
 * Everything here runs between kft_enter() and kft_leave().
 */
#ifndef KFT_PROBE_FETCH_H
#define KFT_PROBE_FETCH_H

#include "lib/fetch_spec.h"
#include "ring/cpu.h"

/* A fetch program: the parsed braces of a rule, and the layouts of the values that it records. */
struct kft_fetch_prog {
	struct kft_fetch_spec spec;
	u32 layout;		/* the number of the entry's layout; the return's is the next */
	char *layouts[2];	/* both layouts as names/layouts shows them, or NULL */
	struct hlist_node link;
};

/* Arguments that are saved at a call, for the fetches at its return. */
struct kft_saved {
	u8 faults;	/* a bit for each word that could not be read */
	u64 words[KFT_SAVED_MAX];
} __packed;

/*
 * Evaluates the condition of @spec. A test of memory that cannot be read is false. @writer is
 * needed only for a test of a string.
 */
bool kft_condition_holds(const struct kft_writer *writer, const struct kft_fetch_spec *spec,
			 const struct kft_call *call);

void kft_fetch_save(const struct kft_fetch_spec *spec, const struct kft_call *call,
		    struct kft_saved *saved);

/*
 * Builds a VALUES record in @record, which is a writer's scratch, and returns its size. @saved
 * is NULL at a call. At a return it has what kft_fetch_save() kept, and of @call only the return
 * registers are used.
 */
u32 kft_fetch_values(u32 *record, const struct kft_fetch_prog *prog,
		     const struct kft_call *call, const struct kft_saved *saved);

/* Whether the entry's part of @spec takes so little time that it need not be throttled. */
bool kft_fetch_is_short(const struct kft_fetch_spec *spec);

#endif /* KFT_PROBE_FETCH_H */
