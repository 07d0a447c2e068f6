// SPDX-License-Identifier: GPL-2.0
#include <fnmatch.h>

#include "base/array.h"
#include "base/message.h"
#include "calls/conventions.h"
#include "trace/bound_event.h"

const struct convention builtin_conventions[] = {
	{
		.glob = "NV_STATUS",
		.failing = FAILS_NONZERO,
		.names = "NV_ERR_*",
		.first_warning = 0x10000,
		.header = "/usr/src/nvidia*/{,*/}common/inc/nvstatuscodes.h",
		.macro = "NV_STATUS_CODE",
	},
	{ 0 }
};

static bool parse_line(struct conventions *conventions, char *line)
{
	static const char *const failings[] = { "nonzero", "zero", "negative", "never" };
	unsigned int count = 0;
	char *words[5], *rest;
	int failing;

	line[strcspn(line, "#")] = '\0';
	for (; count < ARRAY_SIZE(words); count++) {
		words[count] = strtok_r(count ? NULL : line, " \t\r", &rest);
		if (!words[count])
			break;
	}
	if (!count)
		return true;
	if (count < 3 || count > 4 || (strcmp(words[0], "type") && strcmp(words[0], "function")))
		return false;
	failing = match_string(failings, ARRAY_SIZE(failings), words[2]);
	if (failing < 0)
		return false;
	array_add(conventions->declared, conventions->count, (struct convention){
		.by_function = !strcmp(words[0], "function"),
		.glob = xstrdup(words[1]),
		.failing = failing,
		.names = count == 4 ? xstrdup(words[3]) : NULL,
	});
	return true;
}

int conventions_parse(struct conventions *conventions, const char *path, char *text)
{
	unsigned int number;

	for (number = 1; text; number++) {
		if (!parse_line(conventions, strsep(&text, "\n")))
			return complain("%s:%u: not a convention" MORE
					"write: type|function GLOB nonzero|zero|negative|never [NAMES]",
					shown(path), number);
	}
	return 0;
}

/* @type is NULL if it is unknown. */
static bool applies(const struct convention *convention, const struct symbol *symbol,
		    const struct type *type)
{
	if (convention->by_function)
		return symbol && !fnmatch(convention->glob, symbol->name, 0);
	for (; type; type = type->target) {
		if (type->name && !fnmatch(convention->glob, type->name, 0))
			return true;
		if (type->kind != TYPE_TYPEDEF && type->kind != TYPE_CONST)
			break;
	}
	return false;
}

static const struct convention *find_builtin(const struct type *type)
{
	for (const struct convention *row = builtin_conventions; row->glob; row++) {
		if (applies(row, NULL, type))
			return row;
	}
	return NULL;
}

char *builtin_error_condition(const struct type *type)
{
	static const char *const tests[] = {
		[FAILS_NONZERO] = "u32 != 0", [FAILS_ZERO] = "u32 == 0",
		[FAILS_NEGATIVE] = "s32 < 0",
	};
	const struct convention *row = find_builtin(type);

	if (!row || row->failing == FAILS_NEVER)
		return NULL;
	return xasprintf(row->first_warning ? "$retval:%s && $retval:u32 < %#x" : "$retval:%s",
			 tests[row->failing], row->first_warning);
}

static const struct convention *find(const struct conventions *conventions,
				     const struct symbol *symbol, const struct type *type)
{
	size_t i;

	for (i = 0; i < conventions->count; i++) {
		if (applies(&conventions->declared[i], symbol, type))
			return &conventions->declared[i];
	}
	return find_builtin(type);
}

static void apply_convention(struct conventions *conventions, const struct convention *convention,
			     const struct type *type, struct result *result)
{
	const char *name = type ? value_enumerator(type_plain(type), result->number) : NULL;
	u64 size = type ? type_plain(type)->size : sizeof(int);
	bool negative = result->number >> (8 * size - 1) & 1;

	if (convention->failing == FAILS_NEVER)
		return;
	result->kind = RESULT_SUCCESS;
	if (convention->first_warning && result->number >= convention->first_warning)
		return;
	if (convention->failing == FAILS_NEGATIVE ? !negative :
	    (convention->failing == FAILS_ZERO) != !result->number)
		return;
	result->kind = RESULT_ERROR;
	if (!name && convention->names)
		name = codes_name(&conventions->codes, convention->names, result->number, size);
	if (!name && convention->header)
		conventions->unnamed = convention;
	if (name)
		snprintf(result->name, sizeof(result->name), "%s", name);
	else if (convention->header)
		snprintf(result->name, sizeof(result->name), "%s %#x", convention->glob,
			 (u32)result->number);
	else
		snprintf(result->name, sizeof(result->name), "%lld", (long long)result->number);
	printable(result->name);
}

static void set_errno(struct result *result, int number)
{
	const char *name = errno_name(number);

	result->kind = RESULT_ERROR;
	result->is_errno = true;
	if (name)
		snprintf(result->name, sizeof(result->name), "-%s", name);
	else
		snprintf(result->name, sizeof(result->name), "-%d", number);
}

/* Whether a result that is no errno shows that the function could have failed, and did not. */
static bool shows_success(const struct type *type, u64 number)
{
	if (type->kind == TYPE_POINTER)
		return number;
	return type->kind == TYPE_INTEGER && type->is_signed && type->size >= sizeof(int);
}

void conventions_classify(struct conventions *conventions, struct source *source,
			  const struct kft_event *exit, struct result *result)
{
	const struct symbol *symbol = symbols_find(source->symbols, exit->func, exit->ns);
	const struct convention *convention;
	const struct type *type = NULL;
	struct value value;

	*result = (struct result){ .kind = RESULT_NEUTRAL };
	if (source_result(source, exit, &value)) {
		if (!value_number(&value, &result->number))
			return;
		type = value.type;
	} else {
		/* An int fills the lower half of the register. */
		result->number = exit->retval >> 32 ? exit->retval : (u64)(int)exit->retval;
		result->guessed = true;
	}
	convention = find(conventions, symbol, type);
	if (convention)
		apply_convention(conventions, convention, type, result);
	else if (type ? value_errno(&value) : result->number && -result->number <= ERRNO_MAX)
		set_errno(result, (int)-result->number);
	else if (type ? shows_success(type_plain(type), result->number) : !result->number)
		result->kind = RESULT_SUCCESS;
	else if (type && !result->number)
		result->empty = type_plain(type)->kind == TYPE_POINTER ||
				type_plain(type)->kind == TYPE_BOOL;
}

void conventions_free(struct conventions *conventions)
{
	while (conventions->count--) {
		free(conventions->declared[conventions->count].glob);
		free(conventions->declared[conventions->count].names);
	}
	free(conventions->declared);
	while (conventions->codes.count)
		free(conventions->codes.all[--conventions->codes.count].name);
	free(conventions->codes.all);
}
