// SPDX-License-Identifier: GPL-2.0
#include "tests/steps.h"

void block_add_handoff(union block *block, u32 ticks, u16 state, u32 func, struct kft_handoff step,
		       const char *link)
{
	u32 words[KFT_RECORD_MAX / 4] = { STAMP(ticks, 0), func }, size = (u32)strlen(link);
	u8 *at = mempcpy(words + 2, &step, sizeof(step));

	at = mempcpy(mempcpy(at, &size, sizeof(size)), link, size);
	block_add(block, KFT_REC_HANDOFF, state, words, (size_t)(at - (u8 *)words));
	block->head.version = KFT_BLOCK_VERSION_2;
}

void block_add_sched(union block *block, u32 ticks, u16 state, struct kft_sched sched)
{
	u32 words[1 + sizeof(sched) / 4] = { STAMP(ticks, 0) };

	memcpy(words + 1, &sched, sizeof(sched));
	block_add(block, KFT_REC_SCHED, state, words, sizeof(words));
	block->head.version = KFT_BLOCK_VERSION_2;
}
