// SPDX-License-Identifier: GPL-2.0
#include "fetch.h"
#include "operand.h"
#include "pathname.h"

/* A string is read in aligned chunks of this size, so that no read crosses a page boundary. */
#define CHUNK_SIZE	32

/* A short program reads memory no more often than this. */
#define SHORT_READS	8

/* The head of a value that could not be read. For device memory, one byte at @to says so. */
static struct kft_value failed_read(int err, u8 *to)
{
	*to = KFT_FAULT_IO;
	return (struct kft_value){ err == -ENXIO, KFT_VALUE_FAULT };
}

/* How many elements or characters of @fetch to read at most. A negative count is none. */
static struct kft_loaded read_limit(const struct kft_fetch_ctx *ctx, const struct kft_fetch *fetch)
{
	struct kft_loaded limit = { U64_MAX };

	if (fetch->limit)
		limit = kft_read_operand(*ctx, fetch->limit);
	if (fetch->limit && fetch->limit->type.form == KFT_FORM_SIGNED && (s64)limit.value < 0)
		limit.value = 0;
	return limit;
}

/* @text has room for kft_fetch_size() bytes. */
static struct kft_value read_string(const struct kft_fetch_ctx *ctx, const struct kft_fetch *fetch,
				    char *text)
{
	struct kft_loaded start, limit;
	u16 size = 0;
	int err;

	if (unlikely(kft_is_pathname(fetch))) {
		err = kft_read_pathname(*ctx, &fetch->start, text);
		return err < 0 ? failed_read(err, text) : (struct kft_value){ err, KFT_VALUE_OK };
	}
	start = kft_resolve_address(*ctx, fetch);
	limit = read_limit(ctx, fetch);
	if (start.err || limit.err)
		return failed_read(start.err ?: limit.err, text);
	while (size < limit.value) {
		size_t length = CHUNK_SIZE - (start.value + size) % CHUNK_SIZE, i;
		char chunk[CHUNK_SIZE];

		length = min_t(u64, length, limit.value - size);
		err = kft_read_memory(chunk, start.value + size, length, kft_ends_in_user(fetch));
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
	return (struct kft_value){ size, KFT_VALUE_OK };
}

static struct kft_value read_array(const struct kft_fetch_ctx *ctx, const struct kft_fetch *fetch,
				   u8 *to)
{
	struct kft_loaded base = kft_resolve_base(*ctx, fetch), limit = read_limit(ctx, fetch);
	u16 size = fetch->type.size * min_t(u64, fetch->type.count, limit.value);
	bool cut = fetch->limit && limit.value > fetch->type.count;
	long offset = kft_offset_at(fetch, fetch->depth - 1, &base.value);
	int err = base.err ?: limit.err;

	if (!err && size)
		err = kft_read_object(to, base.value, offset, size, kft_ends_in_user(fetch));
	if (err)
		return failed_read(err, to);
	return (struct kft_value){ size, cut ? KFT_VALUE_CUT : KFT_VALUE_OK };
}

/* Completes the value at @at, whose bytes are in place. This and the next two return its end. */
static noinline u32 *put_head(u32 *at, struct kft_value head)
{
	*at = head.size | (u32)head.status << 16;
	memset((u8 *)(at + 1) + head.size, 0, -head.size & 3);
	return at + 1 + DIV_ROUND_UP(head.size, 4);
}

static noinline u32 *put_bytes(u32 *at, struct kft_fetch_ctx ctx, const struct kft_fetch *fetch)
{
	return put_head(at, fetch->type.count ? read_array(&ctx, fetch, (u8 *)(at + 1)) :
						read_string(&ctx, fetch, (char *)(at + 1)));
}

static __always_inline u32 *put_number(u32 *at, struct kft_fetch_ctx ctx,
				       const struct kft_fetch *fetch)
{
	struct kft_loaded word = kft_read_number(ctx, fetch);

	if (unlikely(word.err))
		return put_head(at, failed_read(word.err, (u8 *)(at + 1)));
	if (fetch->type.bit_width)
		word.value = kft_extend(word.value, &fetch->type);
	return kft_put_number(at, word.value, fetch->type.size);
}

u32 kft_fetch_values(u32 *record, const struct kft_fetch_prog *prog,
		     const struct kft_call *call, const struct kft_saved *saved)
{
	const struct kft_fetch_spec *spec = &prog->spec;
	const struct kft_fetch_arg *value = spec->values + (saved ? spec->nr_entry : 0);
	unsigned int count = saved ? spec->nr_return : spec->nr_entry;
	struct kft_fetch_ctx ctx = { call, saved };
	u32 *at = record + 2;

	if (saved && !(saved->faults & KFT_SAVED_RETRY)) {
		count -= spec->nr_retries;
		if (!count)
			return 0;
	}
	for (; count--; value++) {
		if (value->fetch.type.count || value->fetch.type.form == KFT_FORM_STRING)
			at = put_bytes(at, ctx, &value->fetch);
		else
			at = put_number(at, ctx, &value->fetch);
	}
	return kft_finish_values(record, at, prog->layout + !!saved);
}

/* Whether a string after "retry" runs into user memory that is not paged in. */
static noinline bool needs_retry(const struct kft_fetch_spec *spec, struct kft_fetch_ctx ctx)
{
	const struct kft_fetch_arg *end = spec->values + spec->nr_entry + spec->nr_return, *value;
	char text[KFT_STRING_MAX];

	for (value = end - spec->nr_retries; value < end; value++) {
		struct kft_loaded start = kft_resolve_address(ctx, &value->fetch);
		struct kft_value head;

		if (start.err || start.value < PAGE_SIZE || !kft_is_user_address(start.value))
			continue;
		head = read_string(&ctx, &value->fetch, text);
		if (head.status != KFT_VALUE_OK && head.size < KFT_STRING_MAX)
			return true;
	}
	return false;
}

void kft_fetch_save(const struct kft_fetch_spec *spec, const struct kft_call *call,
		    struct kft_saved *saved)
{
	struct kft_fetch_ctx ctx = { call, saved };
	unsigned int i;

	saved->faults = 0;
	for (i = 0; i < spec->nr_saved; i++) {
		struct kft_loaded word = kft_read_word(ctx, &spec->saved[i]);

		saved->words[i] = word.value;
		if (word.err)
			saved->faults |= BIT(i);
	}
	if (spec->nr_retries && needs_retry(spec, ctx))
		saved->faults |= KFT_SAVED_RETRY;
}

/* @text and @pattern are buffers for this function's own use. */
static noinline bool string_test_holds(struct kft_fetch_ctx ctx, const struct kft_test *test,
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

static __always_inline bool is_constant(const struct kft_fetch *fetch)
{
	return fetch->start.from == KFT_FROM_NUMBER && !fetch->depth && fetch->type.size == 8;
}

static __always_inline bool compare(const struct kft_test *test, u64 left, u64 right)
{
	bool less;

	if (test->operator <= KFT_NE)
		return (left == right) == (test->operator == KFT_EQ);
	if (test->operator == KFT_BITS)
		return left & right;
	if (left == right)
		return test->operator == KFT_LE || test->operator == KFT_GE;
	less = test->is_signed ? (s64)left < (s64)right : left < right;
	return less == (test->operator == KFT_LT || test->operator == KFT_LE);
}

static bool test_holds(const struct kft_writer *writer, const struct kft_fetch_spec *spec,
		       const struct kft_call *call, const struct kft_test *test)
{
	struct kft_fetch_ctx ctx = { call, NULL };
	struct kft_loaded left, right;

	if (unlikely(test->left.type.form == KFT_FORM_STRING)) {
		char *scratch = (char *)kft_scratch(writer)->values;

		return string_test_holds(ctx, test, spec->text, scratch,
					 scratch + KFT_PATHNAME_MAX + 1);
	}
	left = kft_read_number(ctx, &test->left);
	if (left.err)
		return false;
	left.value = kft_extend(left.value, &test->left.type);
	if (likely(is_constant(&test->right)))
		return compare(test, left.value, test->right.start.number);
	right = kft_read_operand(ctx, &test->right);
	return !right.err && compare(test, left.value, right.value);
}

/* Evaluates the condition from test @next on. */
static noinline bool tests_hold(const struct kft_writer *writer, const struct kft_fetch_spec *spec,
				const struct kft_call *call, unsigned int next)
{
	while (next < spec->nr_tests)
		next = spec->tests[next].next[test_holds(writer, spec, call, &spec->tests[next])];
	return next != KFT_COND_FALSE;
}

bool kft_condition_holds(const struct kft_writer *writer, const struct kft_fetch_spec *spec,
			 const struct kft_call *call)
{
	const struct kft_test *test = spec->tests;
	const struct kft_fetch *left = &test->left;
	unsigned int next = 0;

	/* Most conditions compare one argument with a constant, which needs no call. */
	if (likely(spec->nr_tests && left->start.from == KFT_FROM_ARG && !left->depth &&
		   left->type.form != KFT_FORM_STRING && is_constant(&test->right))) {
		u64 value = kft_extend(call->regs[kft_arg_reg(left->start.number)], &left->type);

		next = test->next[compare(test, value, test->right.start.number)];
		if (next >= KFT_COND_TRUE)
			return next == KFT_COND_TRUE;
	}
	return tests_hold(writer, spec, call, next);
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
	for (i = 0; i < spec->nr_operands; i++)
		reads += reads_of(&spec->operands[i]) ?: 1;
	return reads <= SHORT_READS && spec->nr_entry + spec->nr_tests <= SHORT_READS;
}

bool kft_fetch_is_of_fields(const struct kft_fetch_spec *spec)
{
	unsigned int i;

	for (i = 0; i < spec->nr_entry; i++) {
		const struct kft_fetch *fetch = &spec->values[i].fetch;

		if (fetch->start.from != KFT_FROM_ARG || fetch->depth != 1 ||
		    kft_ends_in_user(fetch) || reads_of(fetch) != 1 || fetch->type.bit_width)
			return false;
	}
	return spec->nr_entry;
}
