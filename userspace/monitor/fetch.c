// SPDX-License-Identifier: GPL-2.0
#include "base/message.h"
#include "kmod/lib/fetch_spec.h"
#include "monitor/fetch.h"
#include "monitor/kernel.h"
#include "types/endian.h"

static int read_number(const struct captured *captured, const struct kft_fetch *fetch, u64 *number);

static int read_start(const struct captured *captured, const struct kft_word *start, u64 *word)
{
	u64 a = 0, b = 0;
	int err;

	*word = start->number;
	if (start->from == KFT_FROM_NUMBER)
		return 0;
	if (start->from == KFT_FROM_STACK_WORD)
		return complain("a captured argument has no address");
	if (start->from < KFT_FROM_ADD || start->from > KFT_FROM_SWAB)
		return complain("the monitor has no registers, current task or current CPU" MORE
				"name an argument, or record the value with --arg");
	err = read_number(captured, start->operands, &a);
	if (start->from == KFT_FROM_SWAB) {
		*word = swap_bytes(a, start->operands->type.size);
		return err;
	}
	err = err ?: read_number(captured, start->operands + 1, &b);
	if (start->from == KFT_FROM_DIV)
		*word = (s64)b > 0 ? (u64)((s64)a / (s64)b) : 0;
	else if (start->from == KFT_FROM_MUL)
		*word = a * b;
	else
		*word = start->from == KFT_FROM_ADD ? a + b : a - b;
	return err;
}

/* Reads at @offset from the word that the first @depth levels of @fetch give. */
static int read_at(const struct captured *captured, const struct kft_fetch *fetch,
		   unsigned int depth, u64 offset, void *to, size_t size)
{
	u64 address = 0;
	int err;

	if (fetch->user)
		return complain("the monitor reads only kernel memory, and this is a program's");
	if (!depth && fetch->start.from == KFT_FROM_STACK_WORD) {
		captured += fetch->start.number;
		return value_bytes(&captured->value, offset, to, size) == VALUE_KNOWN ? 0 :
		       complain("this part of '%s' was not recorded", captured->name);
	}
	err = depth ? read_at(captured, fetch, depth - 1, (u64)(s64)fetch->offsets[depth - 1],
			      &address, sizeof(address)) :
		      read_start(captured, &fetch->start, &address);
	return err ?: kernel_read(address + offset, to, size);
}

static int read_number(const struct captured *captured, const struct kft_fetch *fetch, u64 *number)
{
	const struct kft_type *type = &fetch->type;
	unsigned int depth = fetch->depth, spare = 64U - (type->bit_width ?: 8U * type->size);
	u64 word = 0;
	int err = depth ? read_at(captured, fetch, depth - 1, (u64)(s64)fetch->offsets[depth - 1],
				  &word, type->size) :
			  read_start(captured, &fetch->start, &word);

	word <<= spare - type->bit_shift;
	*number = type->form == KFT_FORM_SIGNED ? (u64)((s64)word >> spare) : word >> spare;
	return err;
}

static int parse(const char *text, struct kft_spec_room *room, struct kft_fetch *fetch)
{
	static const struct kft_registers registers = KFT_X86_64_REGISTERS;
	struct kft_fetch_spec spec = kft_fetch_spec_in(room, text);
	struct kft_parse_error error;
	struct kft_parser parser = { &spec, &registers, &error, text, false, 0 };

	*fetch = (struct kft_fetch){ 0 };
	return kft_parse_operand(&parser, fetch) ? complain("%s", error.why) : 0;
}

int fetch_word(const struct captured *captured, const char *fetch, u64 *word)
{
	struct kft_spec_room room;
	struct kft_fetch parsed;

	return parse(fetch, &room, &parsed) ?: read_number(captured, &parsed, word);
}

int fetch_bytes(const struct captured *captured, const char *fetch, u64 offset, void *to,
		size_t size)
{
	struct kft_spec_room room;
	struct kft_fetch parsed;

	return parse(fetch, &room, &parsed) ?:
	       read_at(captured, &parsed, parsed.depth, offset, to, size);
}
