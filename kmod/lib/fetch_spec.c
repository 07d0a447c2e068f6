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

int kft_parse_quoted(struct kft_parser *parser, size_t max_size, struct kft_span *span)
{
	const char *start = parser->at;

	while (*parser->at >= ' ' && *parser->at < 0x7f && *parser->at != '"')
		parser->at++;
	if (*parser->at != '"')
		return reject(parser, parser->at, "expected printable ASCII, up to a closing '\"'");
	if ((size_t)(parser->at - start) > max_size)
		return reject(parser, start, "too long: at most %zu characters", max_size);
	*span = kft_parser_span(parser, start);
	parser->at++;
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
		*name = kft_parser_span(parser, start);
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

static int parse_value(struct kft_parser *parser, size_t *bytes, bool retry)
{
	struct kft_fetch_spec *spec = parser->spec;
	struct kft_fetch_arg *value = spec->values + spec->nr_entry + spec->nr_return;
	const char *start = parser->at;

	if (value == spec->values + KFT_VALUES_MAX)
		return reject(parser, start, "more than %d values", KFT_VALUES_MAX);
	*value = (struct kft_fetch_arg){ 0 };
	if (parse_name(parser, &value->name) ||
	    kft_parse_fetch(parser, &value->fetch, &value->type))
		return -EINVAL;
	if (*parser->at && !strchr(BLANKS ",;", *parser->at))
		return reject(parser, parser->at, "expected ':TYPE' or a blank");

	*bytes += sizeof(struct kft_value) + (kft_fetch_size(&value->fetch) + 3) / 4 * 4;
	if (*bytes > KFT_VALUES_ROOM)
		return reject(parser, start, "with this the values take %zu bytes, and %d fit",
			      *bytes, KFT_VALUES_ROOM);
	if (retry && (value->fetch.type.form != KFT_FORM_STRING || !value->fetch.depth))
		return reject(parser, start, "expected a string in memory, as in +0($arg1):string");
	spec->nr_retries += retry;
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

int kft_parse_nth(struct kft_parser *parser)
{
	const char *start = parser->at;
	u64 nth;

	if (!kft_number_parse(&parser->at, &nth) || !nth || nth > 0xffff)
		return reject(parser, start, "expected 1 to 65535");
	parser->spec->nth = (u16)nth;
	return 0;
}

/* Takes @word only if a digit follows, since a value may have that name too. */
static bool take_number_option(struct kft_parser *parser, const char *word)
{
	return !strncmp(parser->at, word, strlen(word)) && isdigit((u8)parser->at[strlen(word)]) &&
	       kft_parser_take(parser, word);
}

int kft_parse_build(struct kft_parser *parser)
{
	const char *start = parser->at;

	parser->at += strspn(start, "0123456789abcdef");
	parser->spec->build = kft_parser_span(parser, start);
	if (parser->spec->build.size % 2 || (*parser->at && !strchr(BLANKS ",;", *parser->at)))
		return reject(parser, start,
			      "expected a build id, in pairs of lower-case hex digits");
	return 0;
}

int kft_fetch_spec_parse(struct kft_fetch_spec *spec, const struct kft_registers *registers,
			 struct kft_parse_error *error)
{
	struct kft_parser parser = { spec, registers, error, spec->text, false, 0 };
	size_t bytes[2] = { 0, 0 };
	bool retry = false;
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
		else if (!retry && take_keyword(&parser, "return"))
			parser.at_return = true;
		else if (take_keyword(&parser, "retry"))
			retry = true;
		else if (take_number_option(&parser, "args="))
			err = parse_nr_args(&parser);
		else if (take_number_option(&parser, "nth="))
			err = kft_parse_nth(&parser);
		else if (!strncmp(parser.at, "build=", 6) && isxdigit((u8)parser.at[6]) &&
			 kft_parser_take(&parser, "build="))
			err = kft_parse_build(&parser);
		else
			err = parse_value(&parser, &bytes[parser.at_return], retry);
		parser.at_return |= retry;
	}
	return err;
}
