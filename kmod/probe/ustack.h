/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Copies a task's user stack into the ring, ahead of its outermost recorded call. The command
 * unwinds it. uapi/kftrace.h describes the records.
 */
#ifndef KFT_PROBE_USTACK_H
#define KFT_PROBE_USTACK_H

#include <linux/jump_label.h>

#include "ring/record.h"

/* Bits of kft_writer.state, above those that a record holds. They are for the entry to come. */
#define KFT_WRITER_USTACK		BIT(16)
#define KFT_WRITER_USTACK_COPIED	BIT(17)

/* On whenever the live site table has a ustack_size. */
DECLARE_STATIC_KEY_FALSE(kft_ustack_on);

/* Copies up to @size bytes, for a writer at task level. It does nothing unless it is a user's. */
void kft_ustack_copy(struct kft_writer *writer, u32 size);

#define KFT_USTACK_RECORD_SIZE	8

static inline void kft_ustack_attach(const struct kft_writer *writer, u32 *at)
{
	at[0] = kft_first_word(KFT_REC_USTACK, KFT_USTACK_RECORD_SIZE,
			       writer->state & KFT_WRITER_USTACK_COPIED ? KFT_USTACK_COPIED : 0);
	at[1] = KFT_USTACK_LOST;
}

#endif /* KFT_PROBE_USTACK_H */
