// SPDX-License-Identifier: GPL-2.0
#include <linux/swab.h>

#include "arch/percpu.h"
#include "operand.h"

static bool is_readable(unsigned long address, bool user)
{
	return address >= PAGE_SIZE && (!user || kft_is_user_address(address));
}

int kft_read_memory(void *to, unsigned long address, size_t size, bool user)
{
	struct kft_read_guard guard;
	int err;

	if (!is_readable(address, user))
		return -EFAULT;
	guard = kft_reads_begin();
	err = kft_read_nofault(to, address, size);
	kft_reads_end(guard);
	return err;
}

int kft_read_object(void *to, unsigned long base, long offset, size_t size, bool user)
{
	int err = kft_read_memory(to, base + offset, size, user);

	if (!user && (err == -EFAULT || kft_in_first_percpu_chunk(base)) &&
	    kft_is_percpu_pointer(base))
		return kft_read_memory(to, kft_this_cpu_address(base) + offset, size, false);
	return err;
}

static noinline struct kft_loaded load_anywhere(unsigned long base, long offset, size_t size,
						bool user)
{
	u64 value = 0;
	int err = kft_read_object(&value, base, offset, size, user);

	return (struct kft_loaded){ value, err };
}

noinline struct kft_loaded kft_load(unsigned long base, long offset, size_t size, bool user)
{
	struct kft_read_guard guard = kft_reads_begin();
	u64 value = 0;
	bool done = !user && kft_read_main_ram(&value, base + offset);

	kft_reads_end(guard);
	return likely(done) ? (struct kft_loaded){ value } :
			      load_anywhere(base, offset, size, user);
}

static const struct kft_loaded unreadable = { .err = -EFAULT };

/* This recurses, but no deeper than KFT_OPERAND_DEPTH. */
static noinline struct kft_loaded compute(struct kft_fetch_ctx ctx, const struct kft_word *word)
{
	struct kft_loaded a = kft_read_operand(ctx, word->operands), b;

	if (a.err)
		return a;
	if (word->from == KFT_FROM_SWAB)
		return (struct kft_loaded){
			swab64(a.value) >> (64 - 8 * word->operands->type.size)
		};
	if (word->from == KFT_FROM_PERCPU)
		return (struct kft_loaded){ a.value ? kft_this_cpu_address(a.value) : 0 };
	b = kft_read_operand(ctx, word->operands + 1);
	switch (word->from) {
	case KFT_FROM_ADD:
		return (struct kft_loaded){ a.value + b.value, b.err };
	case KFT_FROM_SUB:
		return (struct kft_loaded){ a.value - b.value, b.err };
	case KFT_FROM_MUL:
		return (struct kft_loaded){ a.value * b.value, b.err };
	}
	if (b.err)
		return b;
	/* Dividing by 0, or the least number by -1, would trap. */
	return (s64)b.value > 0 ? (struct kft_loaded){ (s64)a.value / (s64)b.value } : unreadable;
}

noinline struct kft_loaded kft_read_other_word(struct kft_fetch_ctx ctx,
					       const struct kft_word *word)
{
	const struct kft_call *call = ctx.call;
	unsigned long address;

	switch (word->from) {
	case KFT_FROM_NUMBER:
		return (struct kft_loaded){ word->number };
	case KFT_FROM_STACK_WORD:
		return kft_load(call->arg_sp, 8 * word->number, 8, false);
	case KFT_FROM_STACK:
		return (struct kft_loaded){ call->arg_sp };
	case KFT_FROM_RESULT:
		return (struct kft_loaded){ call->regs[KFT_RESULT_REG] };
	case KFT_FROM_COMM:
		return (struct kft_loaded){ (unsigned long)current->comm };
	case KFT_FROM_RETURN:
		return (struct kft_loaded){
			call->regs[word->number ? KFT_RETURN_REG_2 : KFT_RETURN_REG]
		};
	case KFT_FROM_SAVED:
		return (struct kft_loaded){
			ctx.saved->words[word->number],
			ctx.saved->faults & BIT(word->number) ? -EFAULT : 0
		};
	case KFT_FROM_CURRENT:
		return (struct kft_loaded){ (unsigned long)current };
	case KFT_FROM_VARIABLE:
		/* kft_variables_update() changes it when the module comes or goes. */
		address = READ_ONCE(*word->variable);
		return address ? (struct kft_loaded){ address } : unreadable;
	default:
		return compute(ctx, word);
	}
}

noinline struct kft_loaded kft_follow_pointers(const struct kft_fetch *fetch,
					       struct kft_loaded word)
{
	unsigned int i;

	for (i = 0; i + 1 < fetch->depth && !word.err; i++) {
		long offset = kft_offset_at(fetch, i, &word.value);

		word = kft_load(word.value, offset, 8, fetch->user & BIT(i));
	}
	return word;
}

noinline struct kft_loaded kft_read_operand(struct kft_fetch_ctx ctx, const struct kft_fetch *fetch)
{
	struct kft_loaded word = kft_read_number(ctx, fetch);

	word.value = kft_extend(word.value, &fetch->type);
	return word;
}
