/* SPDX-License-Identifier: GPL-2.0 */
/* Reads the values that a rule asks for. All of it runs between kft_enter() and kft_leave(). */
#ifndef KFT_FETCH_H
#define KFT_FETCH_H

#include "cpu.h"
#include "recipes.h"

/* Words of the entry, kept for the return. */
struct kft_saved {
	u8 faults;	/* a bit for each word */
	u64 words[KFT_SAVED_MAX];
} __packed;

bool kft_condition_holds(const struct kft_writer *writer, const struct kft_fetch_spec *settings,
			 const struct kft_call *call);

void kft_fetch_save(const struct kft_writer *writer, const struct kft_fetch_spec *settings,
		    const struct kft_call *call, struct kft_saved *saved);

/*
 * Makes a VALUES record in the writer's scratch and returns its size. With @saved
 * it is that of the return, and only call->regs is used.
 */
u32 kft_fetch_values(const struct kft_writer *writer, const struct kft_recipe *recipe,
		     const struct kft_call *call, const struct kft_saved *saved);

#endif /* KFT_FETCH_H */
