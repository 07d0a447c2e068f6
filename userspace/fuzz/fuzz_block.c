// SPDX-License-Identifier: GPL-2.0
/* Fuzzes one block. Its events must point only into it, and it must survive packing unchanged. */
#include "file/columns.h"
#include "fuzz/fuzz.h"

static void require_within(const void *part, size_t size, const u8 *block, size_t used)
{
	require(!size || ((const u8 *)part >= block && (const u8 *)part + size <= block + used));
}

static void check_event(const struct kft_event *event, const u8 *block, size_t used)
{
	struct kft_fetched value;
	unsigned int offset = 0, i;
	char state[6];

	require(event->nr_args <= KFT_ARGS_MAX && event->nr_frames <= KFT_STACK_MAX_FRAMES);
	require(memchr(event->comm, 0, sizeof(event->comm)));
	require_within(event->args, event->nr_args * sizeof(u64), block, used);
	require_within(event->frames, event->nr_frames * sizeof(u64), block, used);
	require_within(event->regs, event->nr_regs * sizeof(u64), block, used);
	require_within(event->values, event->values_size, block, used);
	require_within(event->text, event->text_size, block, used);
	for (i = 0; i < event->nr_frames; i++)
		require(kft_event_frame(event, i).position <= (int)KFT_POSITION_MASK);
	while (kft_event_value(event, &offset, &value))
		require_within(value.data, value.size, event->values, event->values_size);
	kft_state_text(event->state, state);
	require(strlen(state) == 5);
}

static void decode(const u8 *block, size_t size)
{
	struct kft_decoder decoder = { 0 };
	struct kft_event event;
	u64 ns = 0;

	if (kft_decoder_load(&decoder, block, size))
		return;
	while (kft_decode(&decoder, &event) > 0) {
		require(event.ns >= ns);
		ns = event.ns;
		check_event(&event, block, decoder.head.used);
	}
}

static void round_trip(const u8 *block, size_t size)
{
	static struct packer packer;
	struct bytes parts[NR_COLUMNS + 1], contents = { 0 };
	struct unpacker unpacker = { 0 };
	u8 back[KFT_BLOCK_SIZE];
	u32 sizes[NR_COLUMNS];
	size_t i;

	pack_block(&packer, block);
	pack_parts(&packer, sizes, parts);
	for (i = 0; i < ARRAY_SIZE(parts); i++) {
		if (parts[i].size)
			bytes_add(&contents, parts[i].data, parts[i].size);
	}
	require(unpack_start(&unpacker, contents.data, contents.size));
	require(unpack_block(&unpacker, back) == (int)size && !memcmp(back, block, size));
	require(!unpack_block(&unpacker, back));
	unpack_free(&unpacker);
	bytes_free(&contents);
	pack_restart(&packer);
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	struct kft_block *block;

	decode(data, size);
	if (size < sizeof(*block) || size > KFT_BLOCK_SIZE)
		return 0;
	/* Try again with the true size in the head, since few mutations leave that field right. */
	block = memcpy(xcalloc(size, 1), data, size);
	block->used = (u16)size;
	decode((u8 *)block, size);
	round_trip((u8 *)block, size);
	free(block);
	return 0;
}
