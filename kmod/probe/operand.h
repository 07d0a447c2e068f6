/* SPDX-License-Identifier: GPL-2.0 */
/* Evaluates one fetch as a number or as an address. The first steps are inline, for speed. */
#ifndef KFT_PROBE_OPERAND_H
#define KFT_PROBE_OPERAND_H

#include "arch/nofault.h"
#include "lib/fetch_spec.h"

/* In kft_saved.faults: the values after "retry" are wanted. */
#define KFT_SAVED_RETRY	BIT(KFT_SAVED_MAX)

/* Arguments that are saved at a call, for the fetches at its return. */
struct kft_saved {
	u8 faults;	/* a bit for each word that could not be read */
	u64 words[KFT_SAVED_MAX];
} __packed;

/* Where a fetch starts from. @saved is NULL unless it is a fetch of the return. */
struct kft_fetch_ctx {
	const struct kft_call *call;
	const struct kft_saved *saved;
};

/* A word that has been fetched, or else the error of kft_read_nofault(). It fits two registers. */
struct kft_loaded {
	u64 value;
	long err;
};

/* Like kft_read_nofault(), in any context. With @user, only user memory is read. */
int kft_read_memory(void *to, unsigned long address, size_t size, bool user);

/* The same at @offset from @base, which may be a per-CPU pointer. */
int kft_read_object(void *to, unsigned long base, long offset, size_t size, bool user);

/* The same for up to 8 bytes. Only the low @size bytes of the value mean anything. */
struct kft_loaded kft_load(unsigned long base, long offset, size_t size, bool user);

struct kft_loaded kft_read_other_word(struct kft_fetch_ctx ctx, const struct kft_word *word);

/* Follows all pointers of @fetch but the last, from @word. */
struct kft_loaded kft_follow_pointers(const struct kft_fetch *fetch, struct kft_loaded word);

/* Reads a number, and extends it to 64 bits. */
struct kft_loaded kft_read_operand(struct kft_fetch_ctx ctx, const struct kft_fetch *fetch);

static __always_inline struct kft_loaded kft_read_word(struct kft_fetch_ctx ctx,
						       const struct kft_word *word)
{
	if (likely(word->from == KFT_FROM_ARG))
		return (struct kft_loaded){ ctx.call->regs[kft_arg_reg(word->number)] };
	return kft_read_other_word(ctx, word);
}

/* The last pointer that @fetch follows or, if it reads no memory, the fetched word itself. */
static __always_inline struct kft_loaded kft_resolve_base(struct kft_fetch_ctx ctx,
							  const struct kft_fetch *fetch)
{
	struct kft_loaded word = kft_read_word(ctx, &fetch->start);

	return fetch->depth > 1 ? kft_follow_pointers(fetch, word) : word;
}

/*
 * The offset from *@base of read number @level. A constant address means just what it says, so it
 * is moved into the offset, where it cannot pass for a per-CPU pointer.
 */
static __always_inline long kft_offset_at(const struct kft_fetch *fetch, unsigned int level,
					  u64 *base)
{
	long offset = fetch->offsets[level];

	if (unlikely(fetch->start.from == KFT_FROM_NUMBER) && !level) {
		offset += *base;
		*base = 0;
	}
	return offset;
}

/* The address of the last read of @fetch or, if it reads no memory, the fetched word itself. */
static inline struct kft_loaded kft_resolve_address(struct kft_fetch_ctx ctx,
						    const struct kft_fetch *fetch)
{
	struct kft_loaded word = kft_resolve_base(ctx, fetch);

	if (fetch->depth)
		word.value += fetch->offsets[fetch->depth - 1];
	return word;
}

static __always_inline bool kft_ends_in_user(const struct kft_fetch *fetch)
{
	return unlikely(fetch->type.user | fetch->user) &&
	       (fetch->type.user || (fetch->depth && fetch->user & BIT(fetch->depth - 1)));
}

/* Reads the bytes that hold a number or a bit field. */
static __always_inline struct kft_loaded kft_read_number(struct kft_fetch_ctx ctx,
							 const struct kft_fetch *fetch)
{
	struct kft_loaded word = kft_resolve_base(ctx, fetch);
	long offset;

	if (unlikely(word.err) || !fetch->depth)
		return word;
	offset = kft_offset_at(fetch, fetch->depth - 1, &word.value);
	return kft_load(word.value, offset, fetch->type.size, kft_ends_in_user(fetch));
}

/* Takes the number out of what kft_read_number() gave, and extends it to 64 bits. */
static __always_inline u64 kft_extend(u64 value, const struct kft_type *type)
{
	u8 spare = 64 - (type->bit_width ?: 8 * type->size);

	value <<= spare - type->bit_shift;
	return type->form == KFT_FORM_SIGNED ? (s64)value >> spare : value >> spare;
}

#endif /* KFT_PROBE_OPERAND_H */
