// SPDX-License-Identifier: GPL-2.0
#include "expr/expression.h"

int expression_parse(const struct scope *scope, const char *text, struct operand *operand,
		     struct kft_parse_error *error)
{
	struct parser parser = { scope, text, error, NULL };

	if (strlen(text) > EXPRESSION_MAX)
		return kft_reject(error, text + EXPRESSION_MAX,
				  "an expression has at most %d characters", EXPRESSION_MAX);
	if (parser_expression(&parser, operand))
		return -EINVAL;
	parser_take(&parser, "");
	return *parser.at ? parser_expected(&parser, "an operator or the end") : 0;
}

/* Whether to record a string. A char array of known size may lack a NUL, so it is copied whole. */
static bool is_string(const struct operand *operand)
{
	const struct type *type = type_plain(operand->type);

	return operand_is_text(operand) && type_is_plain_char(type_target(type)) &&
	       (type->kind == TYPE_POINTER || !type->count);
}

int expression_fetch(const struct operand *operand, struct fetch *fetch,
		     struct kft_parse_error *error)
{
	if (operand->counted)
		return operand_fetch_counted(operand, fetch, error);
	return is_string(operand) ? operand_fetch_text(operand, fetch, error) :
				    operand_fetch(operand, fetch, error);
}

const struct type *expression_type(struct unit *types, const struct prototype *prototype,
				   const char *text)
{
	struct scope scope = { .types = types, .prototype = prototype, .at_return = true,
			       .typedb = types ? unit_typedb(types) : NULL };
	struct kft_parse_error error = { 0 };
	struct operand operand;

	return expression_parse(&scope, text, &operand, &error) ? NULL : operand.type;
}
