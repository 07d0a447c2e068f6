// SPDX-License-Identifier: GPL-2.0
#include "base/message.h"
#include "expr/evaluate.h"
#include "monitor/fetch.h"
#include "monitor/kernel.h"

struct reading {
	struct evaluator evaluator;	/* first, so that its callback can cast to this struct */
	const struct captured *captured;
};

/* Reads at @offset from the word that the first @depth levels of @fetch give. */
static int read_at(struct reading *reading, const struct kft_fetch *fetch, unsigned int depth,
		   u64 offset, void *to, size_t size)
{
	struct kft_fetch start = { fetch->start, .type.size = sizeof(u64) };
	u64 address = 0;
	int err;

	if (fetch->user)
		return complain("the monitor reads only kernel memory, and this is a program's");
	if (!depth && fetch->start.from == KFT_FROM_STACK_WORD) {
		const struct captured *captured = reading->captured + fetch->start.number;

		return value_bytes(&captured->value, offset, to, size) == VALUE_KNOWN ? 0 :
		       complain("this part of '%s' was not recorded", captured->name);
	}
	err = depth ? read_at(reading, fetch, depth - 1, (u64)(s64)fetch->offsets[depth - 1],
			      &address, sizeof(address)) :
		      evaluate_number(&reading->evaluator, &start, &address);
	return err ?: kernel_read(address + offset, to, size);
}

static int read_word(struct evaluator *self, const struct kft_fetch *fetch, u64 *word)
{
	unsigned int depth = fetch->depth;

	if (depth)
		return read_at((struct reading *)self, fetch, depth - 1,
			       (u64)(s64)fetch->offsets[depth - 1], word, fetch->type.size);
	if (fetch->start.from == KFT_FROM_STACK_WORD)
		return complain("a captured argument has no address");
	return complain("the monitor has no registers, current task or current CPU" MORE
			"name an argument, or record the value with --arg");
}

static int parse(const char *text, struct kft_spec_room *room, struct kft_fetch *fetch)
{
	struct kft_fetch_spec spec = kft_fetch_spec_in(room, text);
	struct kft_parse_error error;
	struct kft_parser parser = evaluate_parser(&spec, &error);

	*fetch = (struct kft_fetch){ 0 };
	return kft_parse_operand(&parser, fetch) ? complain("%s", error.why) : 0;
}

int fetch_word(const struct captured *captured, const char *fetch, u64 *word)
{
	struct reading reading = { { read_word }, captured };
	struct kft_spec_room room;
	struct kft_fetch parsed;

	return parse(fetch, &room, &parsed) ?: evaluate_number(&reading.evaluator, &parsed, word);
}

int fetch_bytes(const struct captured *captured, const char *fetch, u64 offset, void *to,
		size_t size)
{
	struct reading reading = { { read_word }, captured };
	struct kft_spec_room room;
	struct kft_fetch parsed;

	return parse(fetch, &room, &parsed) ?:
	       read_at(&reading, &parsed, parsed.depth, offset, to, size);
}
