// SPDX-License-Identifier: GPL-2.0
#include "fetch_spec.h"

#define BLANKS	" \t"

#define reject(parser, ...) kft_reject((parser)->error, __VA_ARGS__)

size_t kft_identifier_size(const char *at)
{
	size_t size = 0;

	while ((u8)at[size] < 0x80 && (isalpha((u8)at[size]) || at[size] == '_' ||
				       (size && (isdigit((u8)at[size]) || at[size] == '.'))))
		size++;
	return size;
}

void kft_parser_skip_blanks(struct kft_parser *parser)
{
	parser->at += strspn(parser->at, BLANKS);
}

bool kft_parser_take(struct kft_parser *parser, const char *word)
{
	size_t size = strlen(word);

	kft_parser_skip_blanks(parser);
	if (strncmp(parser->at, word, size) != 0)
		return false;
	parser->at += size;
	return true;
}

/* Takes @word only if it stands whole, and no '=' after it makes it the name of a value. */
static bool take_keyword(struct kft_parser *parser, const char *word)
{
	size_t size = kft_identifier_size(parser->at);

	return size == strlen(word) && parser->at[size] != '=' && kft_parser_take(parser, word);
}

static struct kft_span span_of(const struct kft_parser *parser, const char *start)
{
	return (struct kft_span){
		(u16)(start - parser->spec->text), (u16)(parser->at - start)
	};
}

int kft_parse_quoted(struct kft_parser *parser, size_t max_size, struct kft_span *span)
{
	const char *start = parser->at;

	while (*parser->at >= ' ' && *parser->at < 0x7f && *parser->at != '"')
		parser->at++;
	if (*parser->at != '"')
		return reject(parser, parser->at, "expected printable ASCII, up to a closing '\"'");
	if ((size_t)(parser->at - start) > max_size)
		return reject(parser, start, "too long: at most %zu characters", max_size);
	*span = span_of(parser, start);
	parser->at++;
	return 0;
}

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
				parser->at_return ? KFT_FROM_RETURN : KFT_FROM_ARG, i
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
	} else {
		return reject(parser, start,
			      "expected $argN, $stackN, $stack, $result, $retval or $comm");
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
	*word = (struct kft_word){ KFT_FROM_SAVED, i };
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
		if (!kft_parser_take(parser, ")"))
			err = reject(parser, parser->at, "expected ')'");
	return err;
}

int kft_parse_fetch(struct kft_parser *parser, struct kft_fetch *fetch, struct kft_span *type)
{
	const char *start = parser->at;
	int err = parse_location(parser, fetch);
	bool comm = fetch->start.from == KFT_FROM_COMM;

	if (err)
		return err;
	fetch->type = comm ? (struct kft_type){ .form = KFT_FORM_STRING, .size = 1 } :
			     (struct kft_type){ .form = KFT_FORM_HEX, .size = 8 };
	if (*parser->at == ':') {
		const char *name = ++parser->at;

		if (!kft_type_parse(&parser->at, &fetch->type))
			return reject(parser, name,
				      "expected a type: u8 to u64, s8 to s64, x8 to x64, char, symbol, string, ustring, bWIDTH@SHIFT/BITS or TYPE[N]");
		*type = span_of(parser, name);
	}
	if (comm && (fetch->depth || fetch->type.form != KFT_FORM_STRING || fetch->type.user))
		return reject(parser, start, "$comm is a string, and nothing else");
	if (fetch->type.count && !fetch->depth)
		return reject(parser, start, "an array is read from memory, as in +0($arg1):x8[4]");
	return 0;
}

const struct kft_fetch_arg *kft_find_value(const struct kft_fetch_spec *spec, unsigned int first,
					   const char *name, size_t size)
{
	const struct kft_fetch_arg *value = spec->values + first;

	for (; value < spec->values + spec->nr_entry + spec->nr_return; value++)
		if (value->name.size == size &&
		    !memcmp(spec->text + value->name.at, name, size))
			return value;
	return NULL;
}

static int parse_name(struct kft_parser *parser, struct kft_span *name)
{
	const struct kft_fetch_spec *spec = parser->spec;
	const char *start = parser->at;
	size_t size = kft_identifier_size(start);

	if (kft_parser_take(parser, "\"")) {
		if (kft_parse_quoted(parser, KFT_VALUE_NAME_MAX, name))
			return -EINVAL;
	} else if (size) {
		parser->at += size;
		*name = span_of(parser, start);
	} else {
		return 0;
	}
	if (name->size > KFT_VALUE_NAME_MAX)
		return reject(parser, start, "too long: at most %d characters", KFT_VALUE_NAME_MAX);
	if (!name->size || !kft_parser_take(parser, "="))
		return reject(parser, start, "expected NAME=FETCH, args=N, exact, return or if");
	if (kft_find_value(spec, parser->at_return ? spec->nr_entry : 0,
			   spec->text + name->at, name->size))
		return reject(parser, start, "there is a value of this name already");
	return 0;
}

static int parse_value(struct kft_parser *parser, size_t *bytes)
{
	struct kft_fetch_spec *spec = parser->spec;
	struct kft_fetch_arg *value = spec->values + spec->nr_entry + spec->nr_return;
	const char *start = parser->at;
	size_t size;

	if (value == spec->values + KFT_VALUES_MAX)
		return reject(parser, start, "more than %d values", KFT_VALUES_MAX);
	*value = (struct kft_fetch_arg){ 0 };
	if (parse_name(parser, &value->name) ||
	    kft_parse_fetch(parser, &value->fetch, &value->type))
		return -EINVAL;
	if (*parser->at && !strchr(BLANKS ",;", *parser->at))
		return reject(parser, parser->at, "expected ':TYPE' or a blank");

	size = value->fetch.type.form == KFT_FORM_STRING ? KFT_STRING_MAX :
	       (size_t)value->fetch.type.size * (value->fetch.type.count ?: 1);
	*bytes += sizeof(struct kft_value) + (size + 3) / 4 * 4;
	if (*bytes > KFT_VALUES_ROOM)
		return reject(parser, start, "with this the values take %zu bytes, and %d fit",
			      *bytes, KFT_VALUES_ROOM);
	if (parser->at_return)
		spec->nr_return++;
	else
		spec->nr_entry++;
	return 0;
}

static int parse_nr_args(struct kft_parser *parser)
{
	const char *start = parser->at;
	u64 count;

	if (!kft_number_parse(&parser->at, &count) || count > parser->registers->nr_args)
		return reject(parser, start, "expected 0 to %u; fetch later arguments as $argN",
			      parser->registers->nr_args);
	parser->spec->nr_args = (u8)count;
	return 0;
}

int kft_parse_build(struct kft_parser *parser)
{
	const char *start = parser->at;

	parser->at += strspn(start, "0123456789abcdef");
	parser->spec->build = span_of(parser, start);
	if (parser->spec->build.size % 2 || (*parser->at && !strchr(BLANKS ",;", *parser->at)))
		return reject(parser, start,
			      "expected a build id, in pairs of lower-case hex digits");
	return 0;
}

int kft_fetch_spec_parse(struct kft_fetch_spec *spec, const struct kft_registers *registers,
			 struct kft_parse_error *error)
{
	struct kft_parser parser = { spec, registers, error, spec->text, false };
	size_t bytes[2] = { 0, 0 };
	int err = 0;

	spec->nr_args = (u8)registers->nr_args;
	while (!err) {
		parser.at += strspn(parser.at, BLANKS ",;");
		if (!*parser.at)
			break;
		if (take_keyword(&parser, "if")) {
			parser.at_return = false;
			return kft_parse_condition(&parser);
		}
		if (take_keyword(&parser, "exact"))
			spec->exact = true;
		else if (take_keyword(&parser, "return"))
			parser.at_return = true;
		else if (!strncmp(parser.at, "args=", 5) && isdigit((u8)parser.at[5]) &&
			 kft_parser_take(&parser, "args="))
			err = parse_nr_args(&parser);
		else if (!strncmp(parser.at, "build=", 6) && isxdigit((u8)parser.at[6]) &&
			 kft_parser_take(&parser, "build="))
			err = kft_parse_build(&parser);
		else
			err = parse_value(&parser, &bytes[parser.at_return]);
	}
	return err;
}
