/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The encoders of a call and of its return: ENTRY, CALL and EXIT records with their values
 * and stack. Like kft_probe_call(), each is written once and compiled for a constant @path.
 */
#ifndef KFT_PROBE_CAPTURE_H
#define KFT_PROBE_CAPTURE_H

#include "return_data.h"
#include "ring/record.h"
#include "verify.h"

/*
 * A condition that only the slow path has to test, because each fast path has ruled it
 * out. In a fast path the test, and the code that depends on it, are compiled away.
 */
#define kft_slow_only(path, condition)	((path) == KFT_PATH_SLOW && unlikely(condition))

/* Whether @site has a fetch program that @path must run. */
static __always_inline bool kft_path_fetches(enum kft_path path, const struct kft_site *site)
{
	return (path == KFT_PATH_FETCH || !path) && site->prog;
}

/* Passed in place of a nesting word, for a call that is recorded outside any graph. */
#define KFT_FLAT	0

/* A fast path is only given addresses that fit one word. */
static __always_inline u32 kft_path_address_size(enum kft_path path, unsigned long address)
{
	return path ? sizeof(u32) : kft_address_size(address);
}

static __always_inline u32 *kft_path_put_address(enum kft_path path, u32 *at, unsigned long address)
{
	return path ? kft_put_near_address(at, address) : kft_put_address(at, address);
}

/* The value of kft_site.args_size for @count argument registers. */
static __always_inline u32 kft_args_size(unsigned int count)
{
	return count * sizeof(u64) << KFT_SIZE_SHIFT;
}

static __always_inline void kft_put_arg(u32 *at, u32 *copy, const struct kft_call *call,
					unsigned int index)
{
	u64 arg = call->regs[kft_arg_reg(index)];

	kft_put64(at + 2 * index, arg);
	kft_put64(copy + 2 * index, arg);
}

/* Stores the argument registers twice. If @copy is @at, the compiler drops the second store. */
static __always_inline void kft_put_args(u32 *at, u32 *copy, const struct kft_call *call,
					 unsigned long args_size)
{
	unsigned int i;

	/* Most functions have three arguments or more, so one test covers the first three. */
	if (likely(args_size >= kft_args_size(3))) {
#pragma GCC unroll 8
		for (i = 0; i < KFT_ARG_REGS; i++) {
			if (i >= 3 && args_size == kft_args_size(i))
				break;
			kft_put_arg(at, copy, call, i);
		}
	} else if (args_size) {
		kft_put_arg(at, copy, call, 0);
		if (args_size > kft_args_size(1))
			kft_put_arg(at, copy, call, 1);
	}
}

/*
 * The first word has the length in 4-byte words, from bit 8 on. Shifting args_size
 * right by KFT_SIZE_SHIFT + 2 and left by 8 adds the arguments to it in one step.
 */
static __always_inline u32 kft_entry_word(u8 type, u32 head_size, u32 state,
					  unsigned long args_size)
{
	return kft_first_word(type, head_size, 0) + (state << 16) +
	       (args_size >> (KFT_SIZE_SHIFT + 2 - 8));
}

/* Fills in @kept, for a path that does not have kft_put_entry() do it. */
static __always_inline void kft_keep_entry(struct kft_kept_entry *kept, u8 type,
					   const struct kft_writer *writer,
					   const struct kft_site *site, const struct kft_call *call)
{
	unsigned long args_size = READ_ONCE(site->args_size);

	kept->head = kft_entry_word(type, KFT_CALL_SIZE, writer->state, args_size);
	kept->func = site->func_word;
	kept->caller = call->caller;
	kept->cpu = writer->cpu;
	kft_put_args(kept->args, kept->args, call, args_size);
}

/* A VALUES record has two words or more, and seldom enough to be worth a call of memcpy(). */
static __always_inline void kft_put_values(u32 *at, const u32 *values, unsigned long size)
{
	unsigned long offset = 0;

	do {
		__builtin_memcpy((void *)at + offset, (void *)values + offset, sizeof(u64));
		offset += sizeof(u64);
		OPTIMIZER_HIDE_VAR(offset);
	} while (offset + sizeof(u64) < size);
	__builtin_memcpy((void *)at + size - sizeof(u64), (void *)values + size - sizeof(u64),
			 sizeof(u64));
}

/* An entry that is being written: a CALL record, or else an ENTRY record. */
struct kft_entry {
	bool in_graph;
	unsigned long args_size;	/* as in the site */
	u32 head_size, values_size;
	struct kft_reservation res;
};

static __always_inline unsigned long kft_path_func(enum kft_path path, const struct kft_site *site)
{
	return path ? KFT_TEXT_BASE + (s32)site->func_word : kft_site_func(site);
}

/* Fetches the values and works out the sizes. */
static __always_inline void kft_plan_entry(enum kft_path path, const struct kft_writer *writer,
					   const struct kft_site *site, const struct kft_call *call,
					   struct kft_entry *entry)
{
	entry->values_size = 0;
	if (kft_path_fetches(path, site) && site->prog->spec.nr_entry)
		entry->values_size = kft_fetch_entry_values(kft_scratch(writer)->values, site->prog,
							    call);
	entry->head_size = KFT_EVENT_HEAD_SIZE + (entry->in_graph ? sizeof(u32) : 0) +
			   kft_path_address_size(path, kft_path_func(path, site)) +
			   kft_path_address_size(path, call->caller);
}

/* For a fast path that takes no stack. Returns false, having changed nothing, if it gives up. */
static __always_inline bool kft_reserve_entry_fast(struct kft_cpu *cpu, const struct kft_site *site,
						   struct kft_entry *entry)
{
	if (unlikely(!kft_reserve_begin(cpu, false, &entry->res)))
		return false;
	entry->args_size = READ_ONCE(site->args_size);
	/* Otherwise the compiler keeps the size in two widths, and runs out of registers. */
	OPTIMIZER_HIDE_VAR(entry->args_size);
	return kft_reserve_span(cpu, kft_lpos_span(entry->head_size + entry->values_size) +
				(entry->args_size << (KFT_LPOS_EVENT_BITS - KFT_SIZE_SHIFT)),
				&entry->res);
}

/* For the other paths: the size of the entry and its values. */
static __always_inline u32 kft_entry_size(const struct kft_site *site, struct kft_entry *entry)
{
	entry->args_size = READ_ONCE(site->args_size);
	return entry->head_size + (entry->args_size >> KFT_SIZE_SHIFT) + entry->values_size;
}

/*
 * Fills the room that has been reserved. @nesting matters only in a graph. KFT_PATH_WRAP passes
 * @kept, which has the nesting and gets the rest. That costs it only a store for each word.
 */
static __always_inline void kft_put_entry(enum kft_path path, const struct kft_writer *writer,
					  const struct kft_site *site, const struct kft_call *call,
					  u32 nesting, const struct kft_entry *entry,
					  struct kft_kept_entry *kept)
{
	u32 kind = entry->in_graph ? KFT_REC_CALL : KFT_REC_ENTRY;
	u32 *words = entry->res.words, *at = words + 1, head;
	unsigned long func;

	*at++ = kft_stamp(entry->res.ticks, kft_frame_addr(call));
	func = kft_path_func(path, site);
	if (path == KFT_PATH_WRAP)
		kept->func = func - KFT_TEXT_BASE;
	at = kft_path_put_address(path, at, func);
	at = kft_path_put_address(path, at, call->caller);
	if (entry->in_graph)
		*at++ = path == KFT_PATH_WRAP ? kept->nesting : nesting;
	if (path == KFT_PATH_WRAP) {
		kept->caller = call->caller;
		kept->cpu = writer->cpu;
	}
	kft_put_args(at, path == KFT_PATH_WRAP ? kept->args : at, call, entry->args_size);
	if (entry->values_size)
		kft_put_values((void *)at + (entry->args_size >> KFT_SIZE_SHIFT),
			       kft_scratch(writer)->values, entry->values_size);
	head = kft_entry_word(kind, entry->head_size, writer->state, entry->args_size);
	words[0] = head;
	if (path == KFT_PATH_WRAP)
		kept->head = head;
}

/* The size of an EXIT record whose address is near. */
#define KFT_EXIT_SIZE	(KFT_EVENT_HEAD_SIZE + 2 * sizeof(u32) + 2 * sizeof(u64))

static __always_inline u32 kft_exit_size(enum kft_path path, const struct kft_return_data *data)
{
	return KFT_EXIT_SIZE - sizeof(u32) + kft_path_address_size(path, data->func);
}

/* Writes the EXIT record of @data into @res, and returns its end. */
static __always_inline u32 *kft_put_exit(enum kft_path path, const struct kft_writer *writer,
					 const struct kft_return_data *data,
					 const unsigned long *result,
					 const struct kft_reservation *res)
{
	/* The task may have moved to a CPU whose time is a step of the clock behind. */
	u64 ticks = max(res->ticks, data->ticks);
	u32 *at = res->words + 2;

	/* Two stores are shorter than joining the halves. */
	*(u16 *)res->words = kft_first_word(KFT_REC_EXIT, kft_exit_size(path, data), 0);
	WRITE_ONCE(((u16 *)res->words)[1], writer->state);
	at = kft_path_put_address(path, at, data->func);
	*at++ = data->nesting;
	kft_put64(at + 2, *result);
	res->words[1] = kft_stamp(ticks, data->frame_addr);
	return kft_put64(at, ticks - data->ticks) + 2;
}

/* The slow path's wrappers, which add throttling and the counting for a trigger's after=. */

/* As kft_condition_holds(), but returns -EBUSY if the call was throttled. */
int kft_capture_condition(const struct kft_writer *writer, const struct kft_fetch_spec *spec,
			  const struct kft_call *call);

/* A bit of kft_writer.state, above those of a record and of ustack.h: KFT_SLOW_PERF is set. */
#define KFT_WRITER_COUNTED	BIT(18)

/* Records the entry or counts it as lost, and sets *@ticks. Returns false if it was throttled. */
bool kft_capture_entry(const struct kft_writer *writer, const struct kft_site *site,
		       const struct kft_call *call, u32 nesting, u64 *ticks);

void kft_capture_exit(const struct kft_writer *writer, const struct kft_return_data *data,
		      const unsigned long *regs);

/* The same under KFT_SLOW_PERF. */
void kft_capture_counted_exit(const struct kft_writer *writer, const struct kft_return_data *data,
			      const unsigned long *regs);

#endif /* KFT_PROBE_CAPTURE_H */
