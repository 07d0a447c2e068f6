// SPDX-License-Identifier: GPL-2.0
#include <fnmatch.h>

#include "base/array.h"
#include "base/file.h"
#include "base/message.h"
#include "calls/conventions.h"
#include "calls/verdict.h"
#include "trace/bound_event.h"

#define EIOCBQUEUED	529

static bool is_glob(const char *word)
{
	for (; *word; word++) {
		if (!isalnum((u8)*word) && !strchr("_.$*?[]!^-:\\", *word))
			return false;
	}
	return true;
}

/* Returns what is wrong with the @count @words of a line, or NULL. The caller frees it. */
static char *add_convention(struct conventions *conventions, char **words, unsigned int count)
{
	static const char *const failings[] = { "nonzero", "zero", "negative", "never" };
	int failing;

	for (unsigned int i = 0; i < count; i++) {
		if (!is_glob(words[i]))
			return xasprintf("'%s' has a character that no C name has", shown(words[i]));
	}
	if (strcmp(words[0], "type") && strcmp(words[0], "function"))
		return xasprintf("it begins with '%s'", shown(words[0]));
	if (count < 3 || count > 4)
		return xasprintf("it has too %s words", count < 3 ? "few" : "many");
	failing = match_string(failings, ARRAY_SIZE(failings), words[2]);
	if (failing < 0)
		return xasprintf("its third word is '%s'", shown(words[2]));
	array_add(conventions->declared, conventions->count, (struct convention){
		.by_function = !strcmp(words[0], "function"),
		.glob = xstrdup(words[1]),
		.failing = failing,
		.names = count == 4 ? xstrdup(words[3]) : NULL,
	});
	return NULL;
}

static char *parse_line(struct conventions *conventions, char *line)
{
	unsigned int count;
	char *words[5], *rest;

	line[strcspn(line, "#")] = '\0';
	for (count = 0; count < ARRAY_SIZE(words); count++) {
		words[count] = strtok_r(count ? NULL : line, " \t", &rest);
		if (!words[count])
			break;
	}
	return count ? add_convention(conventions, words, count) : NULL;
}

int conventions_parse(struct conventions *conventions, const char *path, char *text)
{
	unify_lines(text);
	for (unsigned int number = 1; text; number++) {
		char *fault __free(free) = parse_line(conventions, strsep(&text, "\n"));

		if (fault)
			return complain("%s:%u: not a convention: %s" MORE
					"write: type|function GLOB nonzero|zero|negative|never [NAMES]",
					shown(path), number, fault);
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

static const struct convention *find(const struct conventions *conventions,
				     const struct symbol *symbol, const struct type *type)
{
	size_t i;

	for (i = 0; i < conventions->count; i++) {
		if (applies(&conventions->declared[i], symbol, type))
			return &conventions->declared[i];
	}
	return NULL;
}

/* These are answers, such as "not there" or "later", more often than they are faults. */
static bool is_routine_errno(const char *name)
{
	static const char *const names[] = {
		"ENOENT", "ENODATA", "EAGAIN", "EINTR", "ECHILD", "EINPROGRESS", "EOPNOTSUPP",
		"ENOTSUPP", "ENOIOCTLCMD", "ENOPARAM", "EPROBE_DEFER", "ERESTARTSYS",
		"ERESTARTNOINTR", "ERESTARTNOHAND", "ERESTART_RESTARTBLOCK",
	};

	return match_string(names, ARRAY_SIZE(names), name) >= 0;
}

static void set_errno(struct result *result)
{
	int number = (int)-result->number;
	const char *name = errno_name(number);

	result->kind = RESULT_ERROR;
	result->is_errno = true;
	result->routine = name && is_routine_errno(name);
	if (name)
		snprintf(result->name, sizeof(result->name), "-%s", name);
	else
		snprintf(result->name, sizeof(result->name), "-%d", number);
}

static bool is_in_errno_range(const struct type *type, u64 number)
{
	const struct type *plain = type ? type_plain(type) : NULL;

	return number && -number <= ERRNO_MAX &&
	       (!plain || plain->kind == TYPE_POINTER || plain->is_signed);
}

/* Makes @result an error. The user's glob of @names, if any, adds to the built-in names. */
static void set_error(struct conventions *conventions, const char *release, const char *names,
		      const struct type *type, struct result *result)
{
	const char *name = type ? value_enumerator(type_plain(type), result->number) : NULL;
	const struct status_type *status = status_type_of(type);
	u64 size = type ? type_plain(type)->size : sizeof(int);
	char buffer[STATUS_NAME_MAX];

	if (!name && names)
		name = codes_name(&conventions->codes, names, result->number, size);
	if (!name)
		name = status_name(type, result->number, release, buffer);
	if (!name && status && status->header) {
		name = codes_name(&conventions->codes, status->header_names, result->number, size);
		if (!name)
			conventions->unnamed = status;
	}
	result->kind = RESULT_ERROR;
	result->routine = name && status && status->routine &&
			  !fnmatch(status->routine, name, FNM_EXTMATCH);
	if (name)
		snprintf(result->name, sizeof(result->name), "%s", name);
	else if (status)
		snprintf(result->name, sizeof(result->name), "%s %#llx", status->name,
			 result->number);
	else if (is_in_errno_range(type, result->number))
		set_errno(result);
	else
		snprintf(result->name, sizeof(result->name), "%lld", (long long)result->number);
	printable(result->name);
}

static bool fails(const struct convention *convention, const struct type *type, u64 number)
{
	u64 size = type ? type_plain(type)->size : sizeof(int);

	if (convention->failing == FAILS_NEGATIVE)
		return number >> (8 * size - 1) & 1;
	return (convention->failing == FAILS_ZERO) == !number;
}

static void judge_errno(struct source *source, const struct kft_event *exit, struct result *result)
{
	enum verdict verdict = verdict_of(source, exit);

	result->guessed |= verdict == VERDICT_UNSURE;
	result->dismissed = verdict == VERDICT_NUMBER;
	if (result->dismissed)
		return;
	/* This is how an asynchronous request says that it has been accepted. */
	if (-result->number == EIOCBQUEUED)
		result->kind = RESULT_SUCCESS;
	else
		set_errno(result);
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
	const char *release = source->info.machine.release;
	const struct convention *convention;
	const struct status_type *status;
	const struct type *type = NULL;
	struct value value;

	*result = (struct result){ .kind = RESULT_NEUTRAL };
	if (source_result(source, exit, &value)) {
		if (!value_number(&value, &result->number))
			return;
		type = value.type;
		result->size = (u8)MIN(type_plain(type)->size, sizeof(u64));
	} else {
		/* An int fills the lower half of the register. */
		result->number = exit->retval >> 32 ? exit->retval : (u64)(int)exit->retval;
		result->untyped = true;
		result->guessed = true;
	}
	convention = find(conventions, symbol, type);
	status = status_type_of(type);
	result->is_status = status;
	if (convention ? convention->failing == FAILS_NEVER :
	    status && !status->failing_bits && !status->failures)
		return;
	if (convention ? fails(convention, type, result->number) :
	    status && status_fails(type, result->number))
		set_error(conventions, release, convention ? convention->names : NULL, type,
			  result);
	else if (convention || status)
		result->kind = RESULT_SUCCESS;
	else if (type ? value_errno(&value) : is_in_errno_range(NULL, result->number))
		judge_errno(source, exit, result);
	else if (type ? shows_success(type_plain(type), result->number) : !result->number)
		result->kind = RESULT_SUCCESS;
	else if (type && !result->number)
		result->empty = type_plain(type)->kind == TYPE_POINTER ||
				type_plain(type)->kind == TYPE_BOOL;
}

bool conventions_classify_argument(struct conventions *conventions, struct source *source,
				   const struct type *type, u64 number, bool is_errno,
				   struct result *result)
{
	const struct convention *convention = find(conventions, NULL, type);
	const struct status_type *status = status_type_of(type);
	bool is_error = is_errno && -number != EIOCBQUEUED;

	if (convention)
		is_error = convention->failing != FAILS_NEVER && fails(convention, type, number);
	else if (status)
		is_error = status_fails(type, number);
	if (!is_error)
		return false;
	*result = (struct result){ .number = number, .is_status = status };
	set_error(conventions, source->info.machine.release, convention ? convention->names : NULL,
		  type, result);
	return true;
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
