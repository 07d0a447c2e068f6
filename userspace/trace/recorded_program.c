// SPDX-License-Identifier: GPL-2.0
#include "base/message.h"
#include "expr/evaluate.h"
#include "expr/expression.h"
#include "trace/recorded_scope.h"
#include "types/endian.h"

/* A type from a file may be nested to any size, so only so many of its parts are visited. */
#define MASK_STEPS_MAX	65536

struct compilation {
	struct recorded_scope scope;
	const struct expr_text *text;
	struct program *program;
	struct pool *pool;
	struct kft_parse_error error;
};

char *program_lacks(const struct expr_text *text, const char *function, const char *value)
{
	bool at_return = strstr(value, "$retval");

	return xasprintf("'%s' of %s was not recorded" MORE "try: kftrace record %s '%s:%s'%s",
			 value, function, at_return ? "--out" : "--arg", text->function, value,
			 at_return ? "" : ", or --out for its value at return");
}

static char *no_parameter(const struct compilation *in, const char *name, const char *value)
{
	const struct signature *signature = in->scope.signature;
	struct bytes list __cleanup(bytes_free) = { 0 };
	const char *function = in->scope.function->name;

	for (unsigned int i = 0; i < signature->nr_parameters; i++) {
		const char *own = signature->parameters[i].name ?: "?";

		if (!strcmp(own, name))
			return xasprintf("the debug info does not say where %s receives '%s'",
					 function, name);
		bytes_printf(&list, "%s%s", i ? ", " : "", shown(own));
	}
	if (glob_match("arg[1-9]*", name + (*name == '$')))
		return xasprintf("%s has no parameter '%s'; it has %s", function, name,
				 list.size ? (char *)list.data : "none");
	return xasprintf("%s has no parameter '%s'; it has %s" MORE
			 "there are also $retval, $caller, $task, $comm, $pid, $tid and $cpu" MORE
			 "for a global, try: kftrace record --arg '%s:%s'", function, name,
			 list.size ? (char *)list.data : "none", in->text->function, value);
}

/* Explains the unknown name at @at, which is a part of @value. */
static char *lacks_name(const struct compilation *in, const char *at, const char *value)
{
	char *name __free(free) = xasprintf("%.*s", (int)strcspn(at, " \t+-*&|!=<>~@.,()[]"), at);
	const struct signature *signature = in->scope.signature;
	const struct type *result = signature ? signature->result.type : NULL;
	const char *function = in->scope.function->name;

	if (!strcmp(name, "$retval") && result && type_plain(result)->kind == TYPE_VOID)
		return xasprintf("%s returns nothing", function);
	if (!strcmp(name, "$retval") && !strstr(value, "->"))
		return xasprintf("the results of %s were not recorded" MORE
				 "try: kftrace record --graph -l '%s'", function,
				 in->text->function);
	if (!strcmp(name, "$retval") || !strcmp(name, "current") || strchr(name, ':') ||
	    (!signature && glob_match("arg[1-9]*", name)))
		return program_lacks(in->text, function, value);
	if (isupper((u8)*name))
		return xasprintf("the trace has no constant '%s'; give its number", name);
	if (signature)
		return no_parameter(in, name, value);
	return xasprintf("the trace has no prototype of %s, so '%s' is unknown; arg1, arg2... are its registers"
			 MORE "try: kftrace record --debuginfo PATH -l '%s'", function, name,
			 in->text->function);
}

static bool lacks_value(const struct compilation *in)
{
	return in->error.at && in->error.at == in->scope.known.lack.at;
}

static char *explain(const struct compilation *in)
{
	char *value __free(free) = NULL;
	const char *text = in->text->text, *at = in->error.at;

	if (!lacks_value(in))
		return xasprintf("in %s: %s" MORE "%s" MORE "%*s^", in->scope.function->name,
				 in->error.why, text, at ? (int)(at - text) : 0, "");
	value = in->text->is_condition ? operand_around(text, at) : xstrdup(text);
	if (in->scope.known.lack.is_name)
		return lacks_name(in, at, value);
	if (in->scope.signature && glob_match("*arg[1-9]*", value))
		return xasprintf("'%s' of %s was not recorded" MORE
				 "record it with --arg, and write the parameter's name for argN",
				 value, in->scope.function->name);
	return program_lacks(in->text, in->scope.function->name, value);
}

static int parse_in(struct program *program, struct kft_parse_error *error, bool is_condition)
{
	struct kft_parser parser = evaluate_parser(&program->spec, error);

	program->fetch = (struct kft_fetch){ 0 };
	return is_condition ? kft_parse_condition(&parser) :
			      kft_parse_operand(&parser, &program->fetch);
}

/* Takes over @text. It is parsed twice, so that the program keeps only the room that it needs. */
static int parse_fetches(struct compilation *in, char *text)
{
	struct kft_fetch_spec *spec = &in->program->spec;
	struct kft_parse_error error;
	struct kft_spec_room room;

	*spec = kft_fetch_spec_in(&room, pool_add(in->pool, text));
	if (parse_in(in->program, &error, in->text->is_condition)) {
		*spec = (struct kft_fetch_spec){ 0 };
		return kft_reject(&in->error, NULL, "this is too complex: %s", error.why);
	}
	*spec = (struct kft_fetch_spec){
		.text = text,
		.tests = pool_alloc(in->pool, spec->nr_tests + 1U, sizeof(*spec->tests)),
		.operands = pool_alloc(in->pool, spec->nr_operands + 1U, sizeof(*spec->operands)),
	};
	return parse_in(in->program, &error, in->text->is_condition);
}

static void mask_bits(u8 *mask, u64 size, u64 first, u64 count)
{
	for (u64 bit = first; bit / 8 < size && bit - first < count; bit++)
		mask[bit / 8] |= (u8)(1U << bit % 8);
}

static void mask_type(u8 *mask, u64 size, const struct type *type, u64 bit, unsigned int *steps)
{
	type = type_plain(type);
	if (type->kind != TYPE_ARRAY && type->kind != TYPE_STRUCT && type->kind != TYPE_UNION) {
		mask_bits(mask, size, bit, 8 * type->size);
		return;
	}
	for (u64 i = 0; i < type->count && ++*steps < MASK_STEPS_MAX; i++) {
		const struct member *member = type->kind == TYPE_ARRAY ? NULL : &type->members[i];

		if (!member)
			mask_type(mask, size, type->target, bit + 8 * i * type->target->size,
				  steps);
		else if (member->bit_size)
			mask_bits(mask, size, bit + member->bit_offset, member->bit_size);
		else
			mask_type(mask, size, member->type, bit + member->bit_offset, steps);
	}
}

static int compile_aggregate(struct compilation *in, const struct operand *operand, int index)
{
	struct program *program = in->program;
	u64 size = operand->type->size;
	unsigned int steps = 0;
	u8 *mask;

	if (index < 0 || operand->counted || size > KFT_VALUES_ROOM) {
		in->scope.known.lack = (struct lack){ .at = in->text->text };
		return kft_reject(&in->error, in->text->text, "this was not recorded");
	}
	mask = pool_alloc(in->pool, size + 1, 1);
	mask_type(mask, size, operand->type, 0, &steps);
	program->mask = mask;
	program->part = &program->inputs[index];
	program->offset = operand->offset;
	return 0;
}

static int compile_expression(struct compilation *in, const struct scope *scope)
{
	struct program *program = in->program;
	struct operand operand;
	struct fetch fetch;
	int index;

	if (expression_parse(scope, in->text->text, &operand, &in->error))
		return -EINVAL;
	index = known_index(&operand);
	program->type = operand.type;
	if (index >= 0 && operand.type == program->inputs[index].type && !operand.offset &&
	    !operand.width)
		program->whole = &program->inputs[index];
	if (!type_is_scalar(operand.type))
		return compile_aggregate(in, &operand, index);
	/* The fetch gives the number that the bytes mean, which must not be swapped again. */
	if (type_is_big_endian(operand.type))
		program->type = type_plain(operand.type);
	return operand_fetch_number(&operand, &fetch, &in->error) ?:
	       parse_fetches(in, xstrdup(fetch.text));
}

/* Whether @fetch reads all of a register whose type is unknown. */
static bool is_raw_register(const struct program *program, const struct kft_fetch *fetch)
{
	enum input_kind kind;

	if (fetch->start.from != KFT_FROM_STACK_WORD || fetch->type.size != sizeof(u64))
		return false;
	kind = program->inputs[fetch->start.number].kind;
	return kind == INPUT_REGISTER || kind == INPUT_RETVAL;
}

static void warn_of_unsigned(const struct compilation *in)
{
	const struct kft_fetch_spec *spec = &in->program->spec;

	for (unsigned int i = 0; i < spec->nr_tests; i++) {
		const struct kft_test *test = &spec->tests[i];
		s64 number = (s64)test->right.start.number;

		if (test->is_signed || test->left.type.form == KFT_FORM_STRING ||
		    test->right.depth || test->right.start.from != KFT_FROM_NUMBER)
			continue;
		if (!number && (test->operator == KFT_LT || test->operator == KFT_GE))
			complain_once("%s: a pointer, a raw register or an unsigned number is never below 0"
				      MORE "cast it, as in (int)$retval < 0 or (long)$retval < 0",
				      in->text->option);
		else if (number < 0 && number >= -ERRNO_MAX && test->operator != KFT_BITS &&
			 is_raw_register(in->program, &test->left))
			complain_once("%s: a raw register has 64 bits, of which a negative int fills only 32"
				      MORE "cast it, as in (int)$retval == -EINVAL or (long)arg2 == -1",
				      in->text->option);
	}
}

static int compile(struct compilation *in)
{
	struct scope scope = { .known = &in->scope.known };
	size_t count = in->scope.known.count;
	char *condition;

	in->program->inputs = memcpy(pool_alloc(in->pool, count, sizeof(struct input)),
				     in->scope.inputs, count * sizeof(struct input));
	if (!in->text->is_condition)
		return compile_expression(in, &scope);
	return condition_compile(&scope, in->text->text, &condition, &in->error) ?:
	       parse_fetches(in, condition);
}

void program_compile(struct program *program, struct pool *pool, const struct expr_text *text,
		     struct source *source, const struct binding *entry)
{
	struct compilation in = {
		.scope = {
			.source = source, .function = entry->function.symbol,
			.signature = entry->signature, .entry_suffices = program->entry_suffices,
		},
		.text = text, .program = program, .pool = pool,
	};

	recorded_scope_bind(&in.scope, entry, program->exit, text->text);
	if (!compile(&in)) {
		program->state = !program->exit && recorded_exit_may_hide(entry, text->text) ?
				 PROGRAM_NEEDS_EXIT : PROGRAM_READY;
		warn_of_unsigned(&in);
	} else {
		/* What --out has fetched is known only from the exit. */
		program->state = lacks_value(&in) && !program->exit && source->info.graph ?
				 PROGRAM_NEEDS_EXIT : PROGRAM_FAILED;
		program->failure = pool_add(pool, explain(&in));
	}
	pool_free(&in.scope.pool);
}

char *program_foresee(const struct expr_text *text, struct source *source,
		      const struct symbol *function)
{
	struct signatures *signatures = source->signatures;
	struct program program = { 0 };
	struct compilation in = {
		.scope = {
			.source = source, .function = function,
			.signature = signatures ? signatures->function(signatures, function) : NULL,
		},
		.text = text, .program = &program, .pool = &in.scope.pool,
	};
	char *failure;

	recorded_scope_guess(&in.scope, text->text);
	failure = compile(&in) ? explain(&in) : NULL;
	pool_free(&in.scope.pool);
	return failure;
}
