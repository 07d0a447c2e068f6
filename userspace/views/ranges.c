// SPDX-License-Identifier: GPL-2.0
#include "base/array.h"
#include "views/marks.h"
#include "views/ranges.h"

/* So many different names or strings are listed for one value. */
#define WORDS_MAX	4

/* Any further values of a text count as its shape. */
#define RANGED_MAX	512

struct bound {
	__int128 number;
	bool is_hex;
};

/* No interval spans two of these, so that neither an error nor NULL lies hidden inside one. */
enum { NEGATIVE, ORDINARY, KERNEL_ADDRESS, NUMBER_KINDS };

struct interval {
	struct bound least, most;
	bool is_used;
	bool has_inner;		/* some number lay between the two */
};

struct range {
	struct interval numbers[NUMBER_KINDS];
	bool has_others;	/* there were more words than @words holds */
	char *words[WORDS_MAX];
};

struct ranged_value {
	u32 at, size;
	struct range *range;	/* NULL while all the texts agree */
};

static const bool ends_word[256] = {
	[0 ... ' '] = true, [','] = true, ['='] = true, ['('] = true, [')'] = true,
	['['] = true, [']'] = true, ['{'] = true, ['}'] = true,
};

/* A string is one word, and so is an array of bytes. */
static const char *word_end(const char *at, const char *end)
{
	char closer = *at == '"' ? '"' : end - at > 3 && !memcmp(at, "0x[", 3) ? ']' : 0;

	if (closer)
		at = MIN(find_mark(at + 1, end, closer) + 1, end);
	while (at < end && !ends_word[(u8)*at])
		at++;
	return at;
}

static u64 mix_text(u64 shape, const char *at, const char *end)
{
	u64 word;

	for (; end - at >= (ssize_t)sizeof(word); at += sizeof(word)) {
		memcpy(&word, at, sizeof(word));
		shape = shape_mix(shape, word);
	}
	for (word = 1; at < end; at++)
		word = word << 8 | (u8)*at;
	return shape_mix(shape, word);
}

u64 ranged_init(struct ranged_text *ranged, const char *text, size_t size)
{
	const char *at = text, *end = text + size, *mixed = text;
	struct ranged_value values[RANGED_MAX];
	u32 count = 0;
	u64 shape = 0;

	while (at < end) {
		const char *span_end, *word;
		char mark = *at++;

		if (mark < MARK_ARGS || mark > MARK_NUMBERS)
			continue;
		for (span_end = find_mark(at, end, MARK_END); at < span_end; at += at == word) {
			word = at;
			at = word_end(word, span_end);
			if (at == word || (at < end && *at == '=') || count == RANGED_MAX)
				continue;
			shape = mix_text(shape, mixed, word);
			mixed = at;
			values[count++] = (struct ranged_value){ word - text, at - word, NULL };
		}
	}
	ranged->values = xrealloc(NULL, 1, count * sizeof(*values) + size);
	for (u32 i = 0; i < count; i++)
		ranged->values[i] = values[i];
	ranged->text = (char *)(ranged->values + count);
	memcpy(ranged->text, text, size);
	ranged->size = (u32)size;
	ranged->nr_values = count;
	return mix_text(shape, mixed, end);
}

static bool read_bound(const char *at, size_t size, struct bound *bound)
{
	const char *end = at + size;
	bool negative = *at == '-';
	__int128 number = 0;

	bound->is_hex = size > 2 && at[0] == '0' && at[1] == 'x';
	at += bound->is_hex ? 2 : negative;
	if (at == end || end - at > 20)
		return false;
	for (; at < end; at++) {
		if (*at >= '0' && *at <= '9')
			number = number * (bound->is_hex ? 16 : 10) + (*at - '0');
		else if (bound->is_hex && *at >= 'a' && *at <= 'f')
			number = number * 16 + (*at - 'a' + 10);
		else
			return false;
	}
	bound->number = negative ? -number : number;
	return !(number >> 64);
}

static void add_bound(struct range *range, const struct bound *bound)
{
	__int128 number = bound->number;
	int kind = number < 0 ? NEGATIVE : number >> 48 == 0xffff ? KERNEL_ADDRESS : ORDINARY;
	struct interval *of = &range->numbers[kind];

	if (!of->is_used)
		*of = (struct interval){ *bound, *bound, .is_used = true };
	of->has_inner |= of->least.number != of->most.number && number != of->least.number &&
			 number != of->most.number;
	if (number < of->least.number)
		of->least = *bound;
	if (number > of->most.number)
		of->most = *bound;
}

static void add_word(struct range *range, const char *word, size_t size)
{
	struct bound bound;

	if (read_bound(word, size, &bound)) {
		add_bound(range, &bound);
		return;
	}
	for (char **known = range->words; known < range->words + WORDS_MAX; known++) {
		if (!*known)
			*known = xasprintf("%.*s", (int)size, word);
		if (!strncmp(*known, word, size) && !(*known)[size])
			return;
	}
	range->has_others = true;
}

static void add_range(struct range *range, const struct range *other)
{
	for (int kind = 0; kind < NUMBER_KINDS; kind++) {
		const struct interval *theirs = &other->numbers[kind];

		if (!theirs->is_used)
			continue;
		add_bound(range, &theirs->least);
		add_bound(range, &theirs->most);
		range->numbers[kind].has_inner |= theirs->has_inner;
	}
	for (int i = 0; i < WORDS_MAX && other->words[i]; i++)
		add_word(range, other->words[i], strlen(other->words[i]));
	range->has_others |= other->has_others;
}

void ranged_merge(struct ranged_text *ranged, const struct ranged_text *other)
{
	for (u32 i = 0; i < MIN(ranged->nr_values, other->nr_values); i++) {
		struct ranged_value *ours = &ranged->values[i];
		const struct ranged_value *theirs = &other->values[i];

		if (!theirs->range && ours->size == theirs->size &&
		    !memcmp(ranged->text + ours->at, other->text + theirs->at, ours->size))
			continue;
		if (!ours->range) {
			ours->range = xcalloc(1, sizeof(*ours->range));
			add_word(ours->range, ranged->text + ours->at, ours->size);
		}
		if (theirs->range)
			add_range(ours->range, theirs->range);
		else
			add_word(ours->range, other->text + theirs->at, theirs->size);
	}
}

static void put_bound(struct writer *out, const struct bound *bound)
{
	if (bound->number < 0)
		put_char(out, '-');
	if (bound->is_hex)
		put_hex(out, (u64)bound->number);
	else
		put_decimal(out, (u64)(bound->number < 0 ? -bound->number : bound->number));
}

static void put_interval(struct writer *out, const struct interval *interval, int kind)
{
	put_bound(out, &interval->least);
	if (interval->most.number == interval->least.number)
		return;
	put_string(out, interval->has_inner ? ".." : " or ");
	/* Two of the kernel's addresses are long, and mostly the same. */
	if (kind == KERNEL_ADDRESS && interval->has_inner) {
		put_char(out, '+');
		put_hex(out, (u64)(interval->most.number - interval->least.number));
	} else {
		put_bound(out, &interval->most);
	}
}

static void put_range(struct writer *out, const struct range *range)
{
	const char *separator = "";

	put_char(out, MARK_VARIES);
	for (int kind = 0; kind < NUMBER_KINDS; kind++) {
		if (!range->numbers[kind].is_used)
			continue;
		put_string(out, separator);
		put_interval(out, &range->numbers[kind], kind);
		separator = " or ";
	}
	for (int i = 0; i < WORDS_MAX && range->words[i]; i++) {
		put_string(out, separator);
		put_string(out, range->words[i]);
		separator = " or ";
	}
	put_string(out, range->has_others ? " or others" : "");
}

void put_ranged(struct writer *out, const struct ranged_text *ranged)
{
	u32 at = 0;

	for (u32 i = 0; i < ranged->nr_values; i++) {
		const struct ranged_value *value = &ranged->values[i];

		if (!value->range)
			continue;
		put_bytes(out, ranged->text + at, value->at - at);
		put_range(out, value->range);
		at = value->at + value->size;
	}
	put_bytes(out, ranged->text + at, ranged->size - at);
}

void ranged_free(struct ranged_text *ranged)
{
	for (u32 i = 0; i < ranged->nr_values; i++) {
		struct range *range = ranged->values[i].range;

		for (int word = 0; range && word < WORDS_MAX; word++)
			free(range->words[word]);
		free(range);
	}
	free(ranged->values);
}
