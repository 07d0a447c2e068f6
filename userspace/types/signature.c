// SPDX-License-Identifier: GPL-2.0
/* Applies the System V x86-64 and AAPCS64 calling conventions, without floating point. */
#include "base/array.h"
#include "kmod/lib/fetch_spec.h"
#include "types/signature.h"

#define WORD		8
#define PAIR		16
#define NESTING_MAX	32
#define SIZE_MAX_KNOWN	(1 << 20)
#define RESULT_NAME	"$retval"

static const struct abi {
	unsigned int nr_registers;
	u8 dwarf_registers[8];
	unsigned int first_stack_word;	/* the N of the $stackN that is at the CFA */
	const char *second_result;
} abis[] = {
	[ARCH_X86_64]	= { 6, { 5, 4, 1, 2, 8, 9 }, 1, "%dx" },
	[ARCH_ARM64]	= { 8, { 0, 1, 2, 3, 4, 5, 6, 7 }, 0, "%x1" },
};

/* The next free argument register and stack word, while the parameters are assigned in order. */
struct arg_cursor {
	enum architecture architecture;
	const struct abi *abi;
	unsigned int next_register;
	unsigned int next_word;		/* of the stack, from the CFA */
	unsigned int nr_registers;
};

enum passing { UNCERTAIN, IN_NOTHING, IN_REGISTERS, IN_MEMORY };

/* How the scalars inside a value are laid out, which decides how the value is passed. */
struct scalar_layout {
	bool uncertain;
	bool misaligned;
	bool misaligned_later;	/* only past an array's first element, where compilers differ */
	bool used[PAIR / WORD];
};

static void mark_used(struct scalar_layout *layout, u64 first, u64 count)
{
	size_t i;

	for (i = 0; i < ARRAY_SIZE(layout->used); i++)
		layout->used[i] |= first < 64 * (i + 1) && first + count > 64 * i;
}

static void scan_type(struct scalar_layout *layout, const struct type *type, u64 offset, bool later,
		      unsigned int depth)
{
	u64 i;

	type = type_plain(type);
	if (depth > NESTING_MAX)
		layout->uncertain = true;
	if (layout->uncertain)
		return;
	switch (type->kind) {
	case TYPE_INTEGER:
	case TYPE_BOOL:
	case TYPE_ENUM:
	case TYPE_POINTER:
		if (!type->size || type->size > PAIR)
			layout->uncertain = true;
		else if (offset % type->size)
			*(later ? &layout->misaligned_later : &layout->misaligned) = true;
		mark_used(layout, 8 * offset, 8 * type->size);
		break;
	case TYPE_ARRAY:
		for (i = 0; i < type->count && i < PAIR; i++)
			scan_type(layout, type->target, offset + i * type->target->size,
				  later || i, depth + 1);
		break;
	case TYPE_STRUCT:
	case TYPE_UNION:
		for (i = 0; i < type->count; i++) {
			const struct member *member = &type->members[i];

			if (member->bit_size)
				mark_used(layout, 8 * offset + member->bit_offset,
					  member->bit_size);
			else
				scan_type(layout, member->type, offset + member->bit_offset / 8,
					  later, depth + 1);
		}
		break;
	default:
		layout->uncertain = true;
	}
}

static enum passing classify(const struct arg_cursor *cursor, const struct type *type)
{
	struct scalar_layout layout = { 0 };

	if (type->kind == TYPE_ARRAY || type->size > SIZE_MAX_KNOWN)
		return UNCERTAIN;
	/* A value this large is in memory even if it holds floating-point members. */
	if (type->size > 4 * PAIR)
		return IN_MEMORY;
	scan_type(&layout, type, 0, false, 0);
	if (layout.uncertain)
		return UNCERTAIN;
	if (!type->size)
		return IN_NOTHING;
	if (type->size > PAIR)
		return IN_MEMORY;
	if (cursor->architecture == ARCH_ARM64)
		return IN_REGISTERS;
	if (layout.misaligned)
		return IN_MEMORY;
	/*
	 * A word of padding takes no register, but one of unnamed bit-fields does, and the debug
	 * info does not tell the two apart.
	 */
	if (layout.misaligned_later || !layout.used[0] || (type->size > WORD && !layout.used[1]))
		return UNCERTAIN;
	return IN_REGISTERS;
}

static unsigned int words(u64 size)
{
	return (unsigned int)((size + WORD - 1) / WORD);
}

/* Takes over @fetch. */
static struct piece *add_piece(struct slot *slot, int source, u64 offset, u64 size, char *fetch)
{
	struct piece *pieces = grow((void *)slot->pieces, slot->nr_pieces, sizeof(*pieces));
	struct piece *piece = &pieces[slot->nr_pieces];

	*piece = (struct piece){
		.source = source,
		.offset = (u32)offset,
		.size = (u32)size,
		.fetch = fetch,
		.stack_word = -1,
	};
	if (source == PIECE_FETCHED && size == slot->type->size)
		piece->name = xstrdup(slot->name);
	else if (source == PIECE_FETCHED)
		piece->name = xasprintf("%s.%u", slot->name, slot->nr_pieces);
	slot->pieces = pieces;
	slot->nr_pieces++;
	return piece;
}

static void add_register(struct arg_cursor *cursor, struct slot *slot, unsigned int number,
			 u64 offset, u64 size)
{
	char *fetch = xasprintf("$arg%u", number + 1);

	add_piece(slot, PIECE_ARGUMENT, offset, MIN(size, WORD), fetch)->number = number;
	if (cursor->nr_registers <= number)
		cursor->nr_registers = number + 1;
}

static void add_stack(const struct arg_cursor *cursor, struct slot *slot, unsigned int word,
		      u64 offset, u64 size)
{
	struct piece *piece;

	word += cursor->abi->first_stack_word;
	if (size <= WORD && !(size & (size - 1)) && word < KFT_STACK_WORDS_MAX) {
		add_piece(slot, PIECE_FETCHED, offset, size, xasprintf("$stack%u", word));
		return;
	}
	piece = add_piece(slot, PIECE_FETCHED, offset, size, xasprintf("+%u($stack)", word * WORD));
	piece->in_memory = true;
	piece->stack_word = (int)word;
}

/* Takes over @fetch. */
static void add_memory(struct slot *slot, char *fetch)
{
	add_piece(slot, PIECE_FETCHED, 0, slot->type->size, fetch)->in_memory = true;
}

static void assign_on_stack(struct arg_cursor *cursor, struct slot *slot, unsigned int align)
{
	unsigned int step = words(align) ?: 1;

	cursor->next_word = (cursor->next_word + step - 1) / step * step;
	add_stack(cursor, slot, cursor->next_word, 0, slot->type->size);
	cursor->next_word += words(slot->type->size);
}

static bool assign_in_registers(struct arg_cursor *cursor, struct slot *slot)
{
	u64 size = slot->type->size, offset;

	if (cursor->next_register + words(size) > cursor->abi->nr_registers)
		return false;
	for (offset = 0; offset < size; offset += WORD)
		add_register(cursor, slot, cursor->next_register++, offset, size - offset);
	return true;
}

static bool assign_x86_64(struct arg_cursor *cursor, struct slot *slot, enum passing passing)
{
	/* A value that does not fit in the remaining registers leaves them to later parameters. */
	if (passing != IN_MEMORY && assign_in_registers(cursor, slot))
		return true;
	if (type_plain(slot->type)->overpadded && cursor->next_word % 2)
		return false;
	assign_on_stack(cursor, slot, type_plain(slot->type)->align);
	return true;
}

/* AAPCS64 goes by the alignment of a struct's members, and not by an attribute on the whole. */
static bool alignment_is_natural(const struct type *type)
{
	u64 i;

	if (type->kind != TYPE_STRUCT && type->kind != TYPE_UNION)
		return true;
	for (i = 0; i < type->count; i++) {
		if (type_plain(type->members[i].type)->align >= PAIR)
			return true;
	}
	return false;
}

static bool assign_arm64(struct arg_cursor *cursor, struct slot *slot, enum passing passing)
{
	const struct type *type = type_plain(slot->type);
	unsigned int most = cursor->abi->nr_registers;

	if (passing == IN_MEMORY && cursor->next_register < most) {
		add_memory(slot, xasprintf("+0($arg%u)", ++cursor->next_register));
		cursor->nr_registers = cursor->next_register;
		return true;
	}
	if (passing == IN_MEMORY) {
		add_memory(slot, xasprintf("+0($stack%u)", cursor->next_word++));
		return true;
	}
	if (type->align >= PAIR) {
		bool odd = cursor->next_register + 1 < most ? cursor->next_register % 2 :
							      cursor->next_word % 2;

		if (odd && !alignment_is_natural(type))
			return false;
		cursor->next_register += cursor->next_register % 2;
	}
	if (!assign_in_registers(cursor, slot)) {
		cursor->next_register = most;
		assign_on_stack(cursor, slot, type->align >= PAIR ? PAIR : WORD);
	}
	return true;
}

static bool assign_parameter(struct arg_cursor *cursor, struct slot *slot)
{
	enum passing passing = classify(cursor, type_plain(slot->type));

	if (passing == UNCERTAIN || passing == IN_NOTHING)
		return passing == IN_NOTHING;
	return cursor->architecture == ARCH_ARM64 ? assign_arm64(cursor, slot, passing) :
						    assign_x86_64(cursor, slot, passing);
}

int argument_register(enum architecture architecture, u64 dwarf_number)
{
	const struct abi *abi = &abis[architecture];

	for (unsigned int i = 0; i < abi->nr_registers; i++) {
		if (abi->dwarf_registers[i] == dwarf_number)
			return (int)i;
	}
	return -1;
}

static void assign_location(struct arg_cursor *cursor, struct slot *slot, const struct location *at)
{
	int number = argument_register(cursor->architecture, at->number);

	if (!at->size || (u64)at->offset + at->size > slot->type->size)
		return;
	if (at->kind == LOCATION_STACK) {
		if (at->number < SIZE_MAX_KNOWN && !(at->number % WORD))
			add_stack(cursor, slot, (unsigned int)at->number / WORD, at->offset,
				  at->size);
		return;
	}
	if (at->size > WORD)
		return;
	if (at->kind == LOCATION_CONSTANT) {
		add_piece(slot, PIECE_CONSTANT, at->offset, at->size,
			  xasprintf("\\0x%llx", at->number))->number = at->number;
	} else if (number >= 0) {
		add_register(cursor, slot, (unsigned int)number, at->offset, at->size);
	}
}

static void assign_saved(struct slot *slot, const struct location *at, bool lasting)
{
	struct piece *piece = add_piece(slot, PIECE_FETCHED, 0, at->size,
					xasprintf("+%llu($arg1)", at->number));

	piece->in_memory = true;
	piece->lasting = lasting;
}

static bool assign_result(struct arg_cursor *cursor, struct slot *slot, bool is_clone)
{
	enum passing passing;
	u64 size;

	if (!slot->type)
		return is_clone;
	if (type_plain(slot->type)->kind == TYPE_VOID)
		return true;
	size = slot->type->size;
	passing = classify(cursor, type_plain(slot->type));
	if (is_clone && (passing == UNCERTAIN || passing == IN_MEMORY)) {
		slot->type = NULL;
		return true;
	}
	if (passing == IN_MEMORY) {
		add_memory(slot, xstrdup("+0($result)"));
		if (cursor->architecture == ARCH_X86_64)
			cursor->nr_registers = ++cursor->next_register;
	} else if (passing == IN_REGISTERS) {
		add_piece(slot, PIECE_RETVAL, 0, MIN(size, WORD), xstrdup("$retval"));
		if (size > WORD)
			add_piece(slot, PIECE_FETCHED, WORD, size - WORD,
				  xstrdup(cursor->abi->second_result));
	}
	return passing != UNCERTAIN;
}

static bool is_text(const struct type *type)
{
	bool constant = false;

	type = type_plain(type);
	if (type->kind != TYPE_POINTER)
		return false;
	for (type = type_target(type); type; type = type->target) {
		if (type->kind != TYPE_CONST && type->kind != TYPE_TYPEDEF)
			return constant && type_is_plain_char(type);
		constant |= type->kind == TYPE_CONST;
	}
	return false;
}

static void add_string(struct slot *slot)
{
	if (slot->nr_pieces == 1 && slot->pieces->size == WORD && is_text(slot->type))
		slot->string = xasprintf("%s%s", slot->name, slot->pieces->name ? ".text" : "");
}

struct signature *signature_new(const struct prototype *prototype, enum architecture architecture)
{
	struct arg_cursor cursor = { architecture, &abis[architecture], 0, 0, 0 };
	struct slot *slots = xcalloc(prototype->nr_parameters, sizeof(*slots));
	struct signature *signature = xcalloc(1, sizeof(*signature));
	bool certain, found = !prototype->is_clone;
	unsigned int i, j;

	signature->architecture = architecture;
	signature->parameters = slots;
	signature->variadic = prototype->variadic;
	signature->result = (struct slot){ .name = RESULT_NAME, .type = prototype->result };
	certain = assign_result(&cursor, &signature->result, prototype->is_clone);
	add_string(&signature->result);

	for (i = 0; i < prototype->nr_parameters && certain; i++) {
		const struct parameter *parameter = &prototype->parameters[i];
		struct slot *slot = &slots[signature->nr_parameters++];

		slot->name = parameter->name ? xstrdup(parameter->name) : xasprintf("arg%u", i + 1);
		slot->type = parameter->type;
		if (i >= prototype->nr_parameters - prototype->nr_saved)
			assign_saved(slot, parameter->locations, !prototype->replaces_saved);
		else if (!prototype->is_clone)
			certain = assign_parameter(&cursor, slot);
		for (j = 0; prototype->is_clone && j < parameter->nr_locations; j++)
			assign_location(&cursor, slot, &parameter->locations[j]);
		found |= slot->nr_pieces > 0;
		add_string(slot);
	}
	signature->nr_registers = cursor.nr_registers;
	if (certain && (found || !prototype->nr_parameters))
		return signature;
	signature_free(signature);
	return NULL;
}

static void free_slot(const struct slot *slot)
{
	unsigned int i;

	for (i = 0; i < slot->nr_pieces; i++) {
		free((void *)slot->pieces[i].name);
		free((void *)slot->pieces[i].fetch);
	}
	free((void *)slot->pieces);
	free((void *)slot->string);
}

void signature_free(struct signature *signature)
{
	unsigned int i;

	if (!signature)
		return;
	for (i = 0; i < signature->nr_parameters; i++) {
		free_slot(&signature->parameters[i]);
		free((void *)signature->parameters[i].name);
	}
	free_slot(&signature->result);
	free((void *)signature->parameters);
	free(signature);
}
