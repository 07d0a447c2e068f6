// SPDX-License-Identifier: GPL-2.0
#include "fetch.h"

/* A string is read in aligned chunks of this size, so that no read crosses a page boundary. */
#define CHUNK_SIZE	32

/* Where a fetch starts from. @saved is NULL except at a return. */
struct fetch_ctx {
	const struct kft_call *call;
	const struct kft_saved *saved;
};

/* A short program reads memory no more often than this. */
#define SHORT_READS	8

/* A word that has been fetched, or else the error of kft_read_nofault(). It fits two registers. */
struct word {
	u64 value;
	long err;
};

static bool is_readable(unsigned long address, bool user)
{
	return address >= PAGE_SIZE && (!user || kft_is_user_address(address));
}

static int read_memory(void *to, unsigned long address, size_t size, bool user)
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

static noinline struct word load_anywhere(unsigned long address, size_t size, bool user)
{
	u64 value = 0;
	int err = read_memory(&value, address, size, user);

	return (struct word){ value, err };
}

/* Only the low @size bytes of the value mean anything. */
static noinline struct word load(unsigned long address, size_t size, bool user)
{
	struct kft_read_guard guard = kft_reads_begin();
	u64 value = 0;
	bool done = !user && kft_read_main_ram(&value, address);

	kft_reads_end(guard);
	return likely(done) ? (struct word){ value } : load_anywhere(address, size, user);
}

static noinline struct word read_other_word(struct fetch_ctx ctx, const struct kft_word *word)
{
	const struct kft_call *call = ctx.call;

	switch (word->from) {
	case KFT_FROM_STACK_WORD:
		return load(call->arg_sp + 8 * word->number, 8, false);
	case KFT_FROM_STACK:
		return (struct word){ call->arg_sp };
	case KFT_FROM_RESULT:
		return (struct word){ call->regs[KFT_RESULT_REG] };
	case KFT_FROM_COMM:
		return (struct word){ (unsigned long)current->comm };
	case KFT_FROM_RETURN:
		return (struct word){
			call->regs[word->number ? KFT_RETURN_REG_2 : KFT_RETURN_REG]
		};
	case KFT_FROM_SAVED:
		return (struct word){
			ctx.saved->words[word->number],
			ctx.saved->faults & BIT(word->number) ? -EFAULT : 0
		};
	default:
		return (struct word){ word->number };
	}
}

static __always_inline struct word read_word(struct fetch_ctx ctx, const struct kft_word *word)
{
	if (likely(word->from == KFT_FROM_ARG))
		return (struct word){ ctx.call->regs[kft_arg_reg(word->number)] };
	return read_other_word(ctx, word);
}

/* Follows all pointers of @fetch but the last, from @word. */
static noinline struct word follow_pointers(const struct kft_fetch *fetch, struct word word)
{
	unsigned int i;

	for (i = 0; i + 1 < fetch->depth && !word.err; i++)
		word = load(word.value + fetch->offsets[i], 8, fetch->user & BIT(i));
	return word;
}

/* The address of the last read of @fetch or, if it reads no memory, the fetched word itself. */
static __always_inline struct word resolve_address(struct fetch_ctx ctx,
						   const struct kft_fetch *fetch)
{
	struct word word = read_word(ctx, &fetch->start);

	if (!fetch->depth)
		return word;
	if (fetch->depth > 1)
		word = follow_pointers(fetch, word);
	word.value += fetch->offsets[fetch->depth - 1];
	return word;
}

static __always_inline bool ends_in_user(const struct kft_fetch *fetch)
{
	return unlikely(fetch->type.user | fetch->user) &&
	       (fetch->type.user || (fetch->depth && fetch->user & BIT(fetch->depth - 1)));
}

/* Reads the bytes that hold a number or a bit field. */
static __always_inline struct word read_number(struct fetch_ctx ctx, const struct kft_fetch *fetch)
{
	struct word word = resolve_address(ctx, fetch);

	if (unlikely(word.err) || !fetch->depth)
		return word;
	return load(word.value, fetch->type.size, ends_in_user(fetch));
}

/* Takes the number out of what read_number() gave, and extends it to 64 bits. */
static __always_inline u64 extend(u64 value, const struct kft_type *type)
{
	u8 spare = 64 - (type->bit_width ?: 8 * type->size);

	value <<= spare - type->bit_shift;
	return type->form == KFT_FORM_SIGNED ? (s64)value >> spare : value >> spare;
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
	struct word start = resolve_address(*ctx, fetch);
	u64 address = start.value;
	u16 size = 0;
	int err;

	if (start.err)
		return failed_read(start.err, text);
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
	struct word start = resolve_address(*ctx, fetch);
	int err = start.err ?: read_memory(to, start.value, size, ends_in_user(fetch));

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

static __always_inline u32 *put_number(u32 *at, struct fetch_ctx ctx, const struct kft_fetch *fetch)
{
	struct word word = read_number(ctx, fetch);

	if (unlikely(word.err))
		return put_head(at, failed_read(word.err, (u8 *)(at + 1)));
	if (fetch->type.bit_width)
		word.value = extend(word.value, &fetch->type);
	return kft_put_number(at, word.value, fetch->type.size);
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
			at = put_number(at, ctx, &value->fetch);
	}
	return kft_finish_values(record, at, prog->layout + !!saved);
}

void kft_fetch_save(const struct kft_fetch_spec *spec, const struct kft_call *call,
		    struct kft_saved *saved)
{
	struct fetch_ctx ctx = { call, saved };
	unsigned int i;

	saved->faults = 0;
	for (i = 0; i < spec->nr_saved; i++) {
		struct word word = read_word(ctx, &spec->saved[i]);

		saved->words[i] = word.value;
		if (word.err)
			saved->faults |= BIT(i);
	}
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
	struct fetch_ctx ctx = { call, NULL };
	struct word left, right;

	if (unlikely(test->left.type.form == KFT_FORM_STRING)) {
		char *scratch = (char *)kft_scratch(writer)->values;

		return string_test_holds(ctx, test, spec->text, scratch,
					 scratch + KFT_STRING_MAX + 1);
	}
	left = read_number(ctx, &test->left);
	if (left.err)
		return false;
	left.value = extend(left.value, &test->left.type);
	if (likely(is_constant(&test->right)))
		return compare(test, left.value, test->right.start.number);
	right = read_number(ctx, &test->right);
	return !right.err && compare(test, left.value, extend(right.value, &test->right.type));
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
		u64 value = extend(call->regs[kft_arg_reg(left->start.number)], &left->type);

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
	return reads <= SHORT_READS && spec->nr_entry + spec->nr_tests <= SHORT_READS;
}

bool kft_fetch_is_of_fields(const struct kft_fetch_spec *spec)
{
	unsigned int i;

	for (i = 0; i < spec->nr_entry; i++) {
		const struct kft_fetch *fetch = &spec->values[i].fetch;

		if (fetch->start.from != KFT_FROM_ARG || fetch->depth != 1 || ends_in_user(fetch) ||
		    reads_of(fetch) != 1 || fetch->type.bit_width)
			return false;
	}
	return spec->nr_entry;
}
