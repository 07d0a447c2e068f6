// SPDX-License-Identifier: GPL-2.0
/* Parses one fetch, such as "+8($arg1):u32". */
#include "fetch_spec.h"

#define reject(parser, ...) kft_reject((parser)->error, __VA_ARGS__)

static bool is_register(const char *name, const char *at, size_t size)
{
	/* "%rdi" is accepted for "%di". */
	if (size == 3 && at[0] == 'r' && isalpha((u8)at[1]))
		return !strncmp(name, at + 1, 2);
	return size == strlen(name) && !strncmp(name, at, size);
}

static int parse_register(struct kft_parser *parser, struct kft_word *word)
{
	const struct kft_registers *regs = parser->registers;
	const char *const *names = parser->at_return ? regs->returns : regs->args;
	unsigned int count = parser->at_return ? ARRAY_SIZE(regs->returns) : regs->nr_args, i;
	const char *start = parser->at;
	size_t size = kft_identifier_size(start);

	parser->at += size;
	for (i = 0; i < count; i++) {
		if (is_register(names[i], start, size)) {
			*word = (struct kft_word){
				parser->at_return ? KFT_FROM_RETURN : KFT_FROM_ARG, { i }
			};
			return 0;
		}
	}
	word->from = KFT_FROM_RESULT;
	if (!parser->at_return && is_register(regs->result, start, size))
		return 0;
	return reject(parser, start, "the registers at %s are %%%s to %%%s",
		      parser->at_return ? "return" : "entry", names[0], names[count - 1]);
}

/* Parses @count numbers, with commas between them. */
static int parse_operands(struct kft_parser *parser, u8 count, const struct kft_fetch **first)
{
	struct kft_fetch_spec *spec = parser->spec;
	struct kft_fetch *operand = spec->operands + spec->nr_operands;

	if (spec->nr_operands + count > KFT_OPERANDS_MAX)
		return reject(parser, parser->at, "more than %d operands", KFT_OPERANDS_MAX);
	if (parser->nesting++ == KFT_OPERAND_DEPTH)
		return reject(parser, parser->at, "more than %d levels of operands",
			      KFT_OPERAND_DEPTH);
	spec->nr_operands += count;
	for (*first = operand; count--; operand++) {
		const char *start = parser->at;

		*operand = (struct kft_fetch){ 0 };
		if (kft_parse_operand(parser, operand))
			return -EINVAL;
		if (operand->type.count || operand->type.form == KFT_FORM_STRING)
			return reject(parser, start, "expected a number, not a string or an array");
		if (count && !kft_parser_take(parser, ","))
			return reject(parser, parser->at, "expected ',' and another operand");
	}
	parser->nesting--;
	return 0;
}

static int parse_close(struct kft_parser *parser)
{
	return kft_parser_take(parser, ")") ? 0 : reject(parser, parser->at, "expected ')'");
}

static int parse_symbol(struct kft_parser *parser, struct kft_word *word)
{
	const struct kft_fetch_spec *spec = parser->spec;
	const char *start = parser->at;
	size_t module = strcspn(start, ":) \t");
	size_t name = start[module] == ':' ? kft_identifier_size(start + module + 1) : 0;

	if (!module || !name)
		return reject(parser, start, "expected MODULE:NAME");
	parser->at += module + 1 + name;
	word->from = KFT_FROM_VARIABLE;
	if (parse_close(parser))
		return -EINVAL;
	return spec->bind_variable ?
	       spec->bind_variable(word, start, module + 1 + name, parser->error) : 0;
}

static int parse_function(struct kft_parser *parser, struct kft_word *word, const char *start)
{
	static const struct {
		const char *name;
		u8 from, nr_operands;
	} functions[] = {
		{ "add(", KFT_FROM_ADD, 2 }, { "sub(", KFT_FROM_SUB, 2 },
		{ "mul(", KFT_FROM_MUL, 2 }, { "div(", KFT_FROM_DIV, 2 },
		{ "swab(", KFT_FROM_SWAB, 1 }, { "percpu(", KFT_FROM_PERCPU, 1 },
		{ "dentry(", KFT_FROM_DENTRY, 1 }, { "path(", KFT_FROM_PATH, 4 },
	};
	size_t i;

	if (kft_parser_take(parser, "symbol("))
		return parse_symbol(parser, word);
	for (i = 0; i < ARRAY_SIZE(functions); i++) {
		if (!kft_parser_take(parser, functions[i].name))
			continue;
		word->from = functions[i].from;
		return parse_operands(parser, functions[i].nr_operands, &word->operands) ?:
		       parse_close(parser);
	}
	return reject(parser, start,
		      "expected $argN, $stackN, $stack, $result, $retval, $comm, $current or a function such as $add()");
}

static int parse_variable(struct kft_parser *parser, struct kft_word *word)
{
	const struct kft_registers *regs = parser->registers;
	const char *start = parser->at - 1;

	if (kft_parser_take(parser, "arg")) {
		if (!kft_number_parse(&parser->at, &word->number) ||
		    --word->number >= KFT_STACK_WORDS_MAX)
			return reject(parser, start, "expected $arg1 to $arg%d",
				      KFT_STACK_WORDS_MAX);
		word->from = word->number < regs->nr_args ? KFT_FROM_ARG : KFT_FROM_STACK_WORD;
		if (word->from == KFT_FROM_STACK_WORD)
			word->number -= regs->nr_args - regs->first_stack_arg;
	} else if (kft_parser_take(parser, "stack")) {
		word->from = kft_number_parse(&parser->at, &word->number) ? KFT_FROM_STACK_WORD :
									    KFT_FROM_STACK;
		if (word->number >= KFT_STACK_WORDS_MAX)
			return reject(parser, start, "expected $stack0 to $stack%d",
				      KFT_STACK_WORDS_MAX - 1);
	} else if (kft_parser_take(parser, "retval")) {
		word->from = KFT_FROM_RETURN;
		if (!parser->at_return)
			return reject(parser, start, "$retval can only be a value after 'return'");
	} else if (kft_parser_take(parser, "result")) {
		word->from = KFT_FROM_RESULT;
	} else if (kft_parser_take(parser, "comm")) {
		word->from = KFT_FROM_COMM;
	} else if (kft_parser_take(parser, "current")) {
		word->from = KFT_FROM_CURRENT;
	} else {
		return parse_function(parser, word, start);
	}
	return 0;
}

/*
 * At the return, the entry's registers and stack are gone. This has @word saved at the entry,
 * and changes it to refer to the saved copy.
 */
static int save_word(struct kft_parser *parser, struct kft_word *word, const char *start)
{
	struct kft_fetch_spec *spec = parser->spec;
	unsigned int i = 0;

	while (i < spec->nr_saved &&
	       (spec->saved[i].from != word->from || spec->saved[i].number != word->number))
		i++;
	if (i == KFT_SAVED_MAX)
		return reject(parser, start, "at most %d words of the entry can be used at return",
			      KFT_SAVED_MAX);
	spec->saved[i] = *word;
	spec->nr_saved += i == spec->nr_saved;
	*word = (struct kft_word){ KFT_FROM_SAVED, { i } };
	return 0;
}

static int parse_start(struct kft_parser *parser, struct kft_word *word)
{
	const char *start = parser->at;
	int err;

	if (kft_parser_take(parser, "\\")) {
		bool negative = kft_parser_take(parser, "-");

		if (!kft_number_parse(&parser->at, &word->number))
			return reject(parser, parser->at, "expected a number of up to 64 bits");
		word->number = negative ? -word->number : word->number;
		return 0;
	}
	if (kft_parser_take(parser, "%"))
		err = parse_register(parser, word);
	else if (kft_parser_take(parser, "$"))
		err = parse_variable(parser, word);
	else
		return reject(parser, parser->at,
			      "expected a fetch, such as $arg1, +8($arg2) or @0xADDRESS");
	if (err || !parser->at_return || word->from >= KFT_FROM_COMM)
		return err;
	return save_word(parser, word, start);
}

/* Offsets are written outermost first but stored innermost first, so each goes in front. */
static int add_offset(struct kft_parser *parser, struct kft_fetch *fetch, s32 offset, bool user)
{
	if (fetch->depth == KFT_FETCH_DEPTH)
		return reject(parser, parser->at, "more than %d levels of memory", KFT_FETCH_DEPTH);
	memmove(fetch->offsets + 1, fetch->offsets, fetch->depth++ * sizeof(*fetch->offsets));
	fetch->offsets[0] = offset;
	fetch->user = (u8)(fetch->user << 1 | user);
	return 0;
}

/* Parses a fetch up to its type, such as "+8(+0($arg1))". */
static int parse_location(struct kft_parser *parser, struct kft_fetch *fetch)
{
	unsigned int open = 0;
	int err = 0;

	for (; !err && (kft_parser_take(parser, "+") || kft_parser_take(parser, "-")); open++) {
		bool negative = parser->at[-1] == '-', user = kft_parser_take(parser, "u");
		const char *start = parser->at;
		u64 offset;

		if (!kft_number_parse(&parser->at, &offset) || offset >> 31 ||
		    !kft_parser_take(parser, "("))
			return reject(parser, start,
				      "expected an offset under 2 GiB, and then '('");
		err = add_offset(parser, fetch, negative ? -(s32)offset : (s32)offset, user);
	}
	if (err)
		return err;
	if (!kft_parser_take(parser, "@"))
		err = parse_start(parser, &fetch->start);
	else if (kft_number_parse(&parser->at, &fetch->start.number))
		err = add_offset(parser, fetch, 0, false);
	else
		err = reject(parser, parser->at,
			     "expected an address; /proc/kallsyms has a symbol's");
	while (!err && open--)
		err = parse_close(parser);
	return err;
}

int kft_parse_fetch(struct kft_parser *parser, struct kft_fetch *fetch, struct kft_span *type)
{
	const char *start = parser->at;
	int err = parse_location(parser, fetch);
	bool text = fetch->start.from == KFT_FROM_COMM || kft_is_pathname(fetch);

	if (err)
		return err;
	fetch->type = text ? (struct kft_type){ .form = KFT_FORM_STRING, .size = 1 } :
			     (struct kft_type){ .form = KFT_FORM_HEX, .size = 8 };
	if (*parser->at == ':') {
		const char *name = ++parser->at;

		if (!kft_type_parse(&parser->at, &fetch->type))
			return reject(parser, name,
				      "expected a type: u8 to u64, s8 to s64, x8 to x64, char, symbol, string, ustring, bWIDTH@SHIFT/BITS or TYPE[N]");
		*type = kft_parser_span(parser, name);
	}
	if (text && (fetch->depth || fetch->type.form != KFT_FORM_STRING || fetch->type.user))
		return reject(parser, start,
			      "$comm, $dentry() and $path() are strings, and nothing else");
	if (fetch->type.count && !fetch->depth)
		return reject(parser, start, "an array is read from memory, as in +0($arg1):x8[4]");
	if (*parser->at != '@')
		return 0;
	if (text || (!fetch->type.count && fetch->type.form != KFT_FORM_STRING))
		return reject(parser, parser->at, "only an array or a string in memory takes '@'");
	parser->at++;
	return parse_operands(parser, 1, &fetch->limit);
}

int kft_parse_operand(struct kft_parser *parser, struct kft_fetch *fetch)
{
	struct kft_span unused;
	const char *at;
	bool negative;
	u64 number;

	kft_parser_skip_blanks(parser);
	negative = *parser->at == '-';
	at = parser->at + negative;
	/* "-8" is a number, and "-8(" begins a fetch. */
	if (!kft_number_parse(&at, &number) || *at == '(')
		return kft_parse_fetch(parser, fetch, &unused);
	fetch->start.number = negative ? -number : number;
	fetch->type = (struct kft_type){
		.form = negative ? KFT_FORM_SIGNED : KFT_FORM_HEX, .size = 8
	};
	parser->at = at;
	return 0;
}
