// SPDX-License-Identifier: GPL-2.0
#include "calls/verdict.h"
#include "views/status.h"

static const char *errno_of(struct source *source, const struct kft_event *exit,
			    const struct value *result, bool *guessed)
{
	const char *name = errno_name(value_errno(result));
	enum verdict verdict = name ? verdict_of(source, exit) : VERDICT_NUMBER;

	*guessed = verdict == VERDICT_UNSURE;
	return verdict == VERDICT_NUMBER ? NULL : name;
}

bool print_status(struct printer *printer, struct source *source, const struct kft_event *exit,
		  const struct value *result)
{
	bool guessed;
	const char *name = errno_of(source, exit, result, &guessed);

	if (!name)
		return false;
	if (type_plain(result->type)->kind == TYPE_POINTER) {
		print_word(printer, "ERR_PTR(-");
		print_word(printer, name);
	} else {
		print_word(printer, "-");
		print_word(printer, name);
		print_word(printer, " (");
		print_value(printer, result);
	}
	print_word(printer, guessed ? ")?" : ")");
	return true;
}

void json_status(struct json *json, struct source *source, const struct kft_event *exit,
		 const struct value *result)
{
	bool guessed;
	const char *name = errno_of(source, exit, result, &guessed);

	if (name)
		json_string(json, "errno", name);
	json_flag(json, "errno_guessed", guessed);
}
