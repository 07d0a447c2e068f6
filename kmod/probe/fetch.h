/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Runs fetch programs: reads the values that a rule asks for, and evaluates its condition.
 * Everything here runs between kft_enter() and kft_leave().
 */
#ifndef KFT_PROBE_FETCH_H
#define KFT_PROBE_FETCH_H

#include "operand.h"
#include "ring/record.h"

/* A fetch program: the parsed braces of a rule, and the layouts of the values that it records. */
struct kft_fetch_prog {
	struct kft_fetch_spec spec;
	u32 layout;		/* the number of the entry's layout; the return's is the next */
	bool of_fields;		/* see kft_fetch_is_of_fields() */
	char *layouts[2];	/* both layouts as names/layouts shows them, or NULL */
	struct hlist_node link;
};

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
 * registers are used. The size is 0 if there is nothing to record.
 */
u32 kft_fetch_values(u32 *record, const struct kft_fetch_prog *prog,
		     const struct kft_call *call, const struct kft_saved *saved);

/* Whether the entry's part of @spec takes so little time that it need not be throttled. */
bool kft_fetch_is_short(const struct kft_fetch_spec *spec);

/* Whether each value at the entry is a whole number that an argument register points near. */
bool kft_fetch_is_of_fields(const struct kft_fetch_spec *spec);

/* Adds the low @size bytes of @number to a VALUES record, and returns where the next value goes. */
static __always_inline u32 *kft_put_number(u32 *at, u64 number, u32 size)
{
	at[0] = size;
	kft_put64(at + 1, number & (U64_MAX >> (-8 * size & 63)));
	return at + 2 + size / 8;
}

/* Fills in the head of a VALUES record that ends at @end, and returns its size. */
static __always_inline u32 kft_finish_values(u32 *record, const u32 *end, u32 layout)
{
	u32 size = (void *)end - (void *)record;

	record[0] = kft_first_word(KFT_REC_VALUES, 0, 0) + (size << 6);
	record[1] = layout;
	return size;
}

/* As kft_fetch_values() at a call. The fields of ordinary objects are read without a call. */
static __always_inline u32 kft_fetch_entry_values(u32 *record, const struct kft_fetch_prog *prog,
						  const struct kft_call *call)
{
	const struct kft_fetch_arg *value = prog->spec.values;
	unsigned int left = prog->spec.nr_entry;
	struct kft_read_guard guard;
	u32 *at = record + 2;
	u64 number;

	if (!prog->of_fields)
		return kft_fetch_values(record, prog, call, NULL);
	guard = kft_reads_begin();
	do {
		const struct kft_fetch *fetch = &value++->fetch;

		if (!kft_read_main_ram(&number, call->regs[kft_arg_reg(fetch->start.number)] +
						fetch->offsets[0]))
			break;
		at = kft_put_number(at, number, fetch->type.size);
	} while (--left);
	kft_reads_end(guard);
	return likely(!left) ? kft_finish_values(record, at, prog->layout) :
			       kft_fetch_values(record, prog, call, NULL);
}

#endif /* KFT_PROBE_FETCH_H */
