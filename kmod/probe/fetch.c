// SPDX-License-Identifier: GPL-2.0
#include "arch/nofault.h"
#include "fetch.h"
#include "ring/record.h"

/* A string is read in aligned chunks of this size, so that no read crosses a page boundary. */
#define CHUNK_SIZE	32

/* Where a fetch starts from. @saved is NULL except at a return. */
struct fetch_ctx {
	const struct kft_call *call;
	const struct kft_saved *saved;
};

/* A short program reads memory no more often than this. */
#define SHORT_READS	8

/* This and the functions below that return an int give the error of kft_read_nofault(). */
static __always_inline int read_guarded(void *to, unsigned long address, size_t size, bool user,
					bool is_number)
{
	unsigned long flags;
	u32 outer;
	int err;

	if (unlikely(address < PAGE_SIZE || (user && !kft_is_user_address(address))))
		return -EFAULT;
	/* A page fault's handler must not be traced, but an interrupt's must, so none may come. */
	raw_local_irq_save(flags);
	outer = kft_recursion_block_irqs_off();
	/* A fault would tell lockdep that interrupts are off, and never that they are on. */
	if (!raw_irqs_disabled_flags(flags))
		trace_hardirqs_off();
	err = is_number ? kft_read_number_nofault(to, address, size) :
			  kft_read_nofault(to, address, size);
	if (!raw_irqs_disabled_flags(flags))
		trace_hardirqs_on();
	kft_recursion_unblock(outer);
	raw_local_irq_restore(flags);
	return err;
}

static int read_memory(void *to, unsigned long address, size_t size, bool user)
{
	return read_guarded(to, address, size, user, false);
}

static noinline int read_pointer_to(u64 *value, unsigned long address, bool user)
{
	return read_guarded(value, address, sizeof(*value), user, true);
}

/* The copy lets the caller keep *@value in a register. */
static __always_inline int read_pointer(u64 *value, unsigned long address, bool user)
{
	u64 pointer = 0;
	int err = read_pointer_to(&pointer, address, user);

	*value = pointer;
	return err;
}

static noinline int read_other_word(struct fetch_ctx ctx, const struct kft_word *word, u64 *value)
{
	const struct kft_call *call = ctx.call;

	if (word->from == KFT_FROM_NUMBER)
		*value = word->number;
	else if (word->from == KFT_FROM_STACK_WORD)
		return read_pointer(value, call->arg_sp + 8 * word->number, false);
	else if (word->from == KFT_FROM_STACK)
		*value = call->arg_sp;
	else if (word->from == KFT_FROM_RESULT)
		*value = call->regs[KFT_RESULT_REG];
	else if (word->from == KFT_FROM_COMM)
		*value = (unsigned long)current->comm;
	else if (word->from == KFT_FROM_RETURN)
		*value = call->regs[word->number ? KFT_RETURN_REG_2 : KFT_RETURN_REG];
	else
		*value = ctx.saved->words[word->number];
	if (word->from == KFT_FROM_SAVED && ctx.saved->faults & BIT(word->number))
		return -EFAULT;
	return 0;
}

static __always_inline int read_word(const struct fetch_ctx *ctx, const struct kft_word *word,
				     u64 *value)
{
	u64 other;
	int err;

	if (likely(word->from == KFT_FROM_ARG)) {
		*value = ctx->call->regs[kft_arg_reg(word->number)];
		return 0;
	}
	err = read_other_word(*ctx, word, &other);
	*value = other;
	return err;
}

/*
 * Follows the pointers of @fetch, and leaves in *@value the address of its last read. If
 * @fetch reads no memory, *@value is the fetched word itself.
 */
static __always_inline int resolve_address(const struct fetch_ctx *ctx,
					   const struct kft_fetch *fetch, u64 *value)
{
	int err = read_word(ctx, &fetch->start, value);
	unsigned int i;

	for (i = 0; i < fetch->depth && !err; i++) {
		*value += fetch->offsets[i];
		if (i + 1 < fetch->depth)
			err = read_pointer(value, *value, fetch->user & BIT(i));
	}
	return err;
}

static bool ends_in_user(const struct kft_fetch *fetch)
{
	return fetch->type.user || (fetch->depth && fetch->user & BIT(fetch->depth - 1));
}

/* Reads a number or a bit field, and extends it to 64 bits. */
static __always_inline int read_number(const struct fetch_ctx *ctx, const struct kft_fetch *fetch,
				       u64 *value)
{
	unsigned int width = fetch->type.bit_width ?: 8 * fetch->type.size;
	int err = resolve_address(ctx, fetch, value);

	if (!err && fetch->depth)
		err = read_guarded(value, *value, fetch->type.size, ends_in_user(fetch), true);
	if (err)
		return err;
	*value <<= 64 - width - fetch->type.bit_shift;
	*value = fetch->type.form == KFT_FORM_SIGNED ? (s64)*value >> (64 - width) :
						       *value >> (64 - width);
	return 0;
}

/* The head of a value that could not be read. For device memory, one byte at @to says so. */
static struct kft_value failed_read(int err, u8 *to)
{
	*to = KFT_FAULT_IO;
	return (struct kft_value){ err == -ENXIO, KFT_VALUE_FAULT };
}

/* @text has room for KFT_STRING_MAX bytes. */
static struct kft_value read_string(const struct fetch_ctx *ctx, const struct kft_fetch *fetch,
				    char *text)
{
	u16 size = 0;
	u64 address;
	int err = resolve_address(ctx, fetch, &address);

	if (err)
		return failed_read(err, text);
	for (;;) {
		size_t length = CHUNK_SIZE - (address + size) % CHUNK_SIZE, i;
		char chunk[CHUNK_SIZE];

		err = read_memory(chunk, address + size, length, ends_in_user(fetch));
		if (err)
			return size ? (struct kft_value){ size, KFT_VALUE_CUT } :
				      failed_read(err, text);
		for (i = 0; i < length; i++) {
			if (!chunk[i] || size == KFT_STRING_MAX)
				return (struct kft_value){
					size, chunk[i] ? KFT_VALUE_CUT : KFT_VALUE_OK
				};
			text[size++] = chunk[i];
		}
	}
}

static struct kft_value read_array(const struct fetch_ctx *ctx, const struct kft_fetch *fetch,
				   u8 *to)
{
	u16 size = fetch->type.size * fetch->type.count;
	u64 address;
	int err = resolve_address(ctx, fetch, &address) ?:
		  read_memory(to, address, size, ends_in_user(fetch));

	return err ? failed_read(err, to) : (struct kft_value){ size, KFT_VALUE_OK };
}

/* Completes the value at @at, whose bytes are in place. This and the next two return its end. */
static noinline u32 *put_head(u32 *at, struct kft_value head)
{
	*at = head.size | (u32)head.status << 16;
	memset((u8 *)(at + 1) + head.size, 0, -head.size & 3);
	return at + 1 + DIV_ROUND_UP(head.size, 4);
}

static noinline u32 *put_bytes(u32 *at, struct fetch_ctx ctx, const struct kft_fetch *fetch)
{
	return put_head(at, fetch->type.count ? read_array(&ctx, fetch, (u8 *)(at + 1)) :
						read_string(&ctx, fetch, (char *)(at + 1)));
}

static __always_inline u32 *put_number(u32 *at, const struct fetch_ctx *ctx,
				       const struct kft_fetch *fetch)
{
	u64 value;
	int err = read_number(ctx, fetch, &value);
	u32 size = fetch->type.size;

	if (unlikely(err))
		return put_head(at, failed_read(err, (u8 *)(at + 1)));
	at[0] = size;
	kft_put64(at + 1, value & U64_MAX >> (64 - 8 * size));
	return at + 2 + size / 8;
}

u32 kft_fetch_values(u32 *record, const struct kft_fetch_prog *prog,
		     const struct kft_call *call, const struct kft_saved *saved)
{
	const struct kft_fetch_spec *spec = &prog->spec;
	const struct kft_fetch_arg *value = spec->values + (saved ? spec->nr_entry : 0);
	unsigned int count = saved ? spec->nr_return : spec->nr_entry;
	struct fetch_ctx ctx = { call, saved };
	u32 *at = record + 2;

	for (; count--; value++) {
		if (value->fetch.type.count || value->fetch.type.form == KFT_FORM_STRING)
			at = put_bytes(at, ctx, &value->fetch);
		else
			at = put_number(at, &ctx, &value->fetch);
	}
	record[0] = kft_first_word(KFT_REC_VALUES, 4 * (at - record), 0);
	record[1] = prog->layout + !!saved;
	return 4 * (at - record);
}

void kft_fetch_save(const struct kft_fetch_spec *spec, const struct kft_call *call,
		    struct kft_saved *saved)
{
	struct fetch_ctx ctx = { call, saved };
	unsigned int i;

	saved->faults = 0;
	for (i = 0; i < spec->nr_saved; i++)
		if (read_word(&ctx, &spec->saved[i], &saved->words[i]))
			saved->faults |= BIT(i);
}

/* @text and @pattern are buffers for this function's own use. */
static noinline bool string_test_holds(struct fetch_ctx ctx, const struct kft_test *test,
				       const char *spec_text, char *text, char *pattern)
{
	struct kft_value value = read_string(&ctx, &test->left, text);

	if (value.status != KFT_VALUE_OK && value.size < KFT_STRING_MAX)
		return false;
	/*
	 * The string was cut, so it is longer than the text that it is compared with. Only a
	 * glob that ends in '*' can still match it.
	 */
	if (value.status == KFT_VALUE_CUT &&
	    (test->operator != KFT_GLOB ||
	     spec_text[test->text.at + test->text.size - 1] != '*'))
		return test->operator == KFT_NE;
	text[value.size] = '\0';
	memcpy(pattern, spec_text + test->text.at, test->text.size);
	pattern[test->text.size] = '\0';
	if (test->operator == KFT_GLOB)
		return glob_match(pattern, text);
	return !strcmp(pattern, text) == (test->operator == KFT_EQ);
}

static noinline bool read_right_side(struct fetch_ctx ctx, const struct kft_fetch *fetch, u64 *value)
{
	return !read_number(&ctx, fetch, value);
}

static __always_inline bool number_test_holds(const struct fetch_ctx *ctx,
					      const struct kft_test *test)
{
	u64 left, right = test->right.start.number;
	bool less;

	if (read_number(ctx, &test->left, &left))
		return false;
	if (unlikely(test->right.start.from || test->right.depth || test->right.type.size != 8)) {
		u64 other;

		if (!read_right_side(*ctx, &test->right, &other))
			return false;
		right = other;
	}
	if (test->operator <= KFT_NE)
		return (left == right) == (test->operator == KFT_EQ);
	if (test->operator == KFT_BITS)
		return left & right;
	if (left == right)
		return test->operator == KFT_LE || test->operator == KFT_GE;
	less = test->is_signed ? (s64)left < (s64)right : left < right;
	return less == (test->operator == KFT_LT || test->operator == KFT_LE);
}

bool kft_condition_holds(const struct kft_writer *writer, const struct kft_fetch_spec *spec,
			 const struct kft_call *call)
{
	struct fetch_ctx ctx = { call, NULL };
	unsigned int next = 0;

	while (next < spec->nr_tests) {
		const struct kft_test *test = &spec->tests[next];

		if (unlikely(test->left.type.form == KFT_FORM_STRING)) {
			char *scratch = (char *)kft_scratch(writer)->values;

			next = test->next[string_test_holds(ctx, test, spec->text, scratch,
							    scratch + KFT_STRING_MAX + 1)];
		} else {
			next = test->next[number_test_holds(&ctx, test)];
		}
	}
	return next != KFT_COND_FALSE;
}

static unsigned int reads_of(const struct kft_fetch *fetch)
{
	if (fetch->type.form == KFT_FORM_STRING || fetch->type.count)
		return SHORT_READS + 1;
	return fetch->depth + (fetch->start.from == KFT_FROM_STACK_WORD);
}

bool kft_fetch_is_short(const struct kft_fetch_spec *spec)
{
	unsigned int reads = 0, i;

	for (i = 0; i < spec->nr_entry; i++)
		reads += reads_of(&spec->values[i].fetch);
	for (i = 0; i < spec->nr_tests; i++)
		reads += reads_of(&spec->tests[i].left) + reads_of(&spec->tests[i].right);
	return reads <= SHORT_READS && spec->nr_entry + spec->nr_tests <= SHORT_READS;
}
