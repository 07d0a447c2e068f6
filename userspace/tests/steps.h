/* SPDX-License-Identifier: GPL-2.0 */
/* Adds the records of --sched and --follow to a block. */
#ifndef TESTS_STEPS_H
#define TESTS_STEPS_H

#include "tests/blocks.h"

/* @func is the callback's offset from TEXT_BASE. @state is the event's KFT_STATE_*. */
void block_add_handoff(union block *block, u32 ticks, u16 state, u32 func, struct kft_handoff step,
		       const char *link);
void block_add_sched(union block *block, u32 ticks, u16 state, struct kft_sched sched);

#endif /* TESTS_STEPS_H */
