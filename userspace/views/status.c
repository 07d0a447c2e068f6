// SPDX-License-Identifier: GPL-2.0
#include "views/status.h"

bool print_status(struct printer *printer, struct source *source, const struct kft_event *exit,
		  const struct value *result)
{
	const char *error = errno_name(value_errno(result));

	if (!error)
		return false;
	if (type_plain(result->type)->kind == TYPE_POINTER) {
		print_word(printer, "ERR_PTR(-");
		print_word(printer, error);
	} else {
		print_word(printer, "-");
		print_word(printer, error);
		print_word(printer, " (");
		print_value(printer, result);
	}
	print_word(printer, ")");
	return true;
}

void json_status(struct json *json, struct source *source, const struct kft_event *exit,
		 const struct value *result)
{
	const char *error = errno_name(value_errno(result));

	if (error)
		json_string(json, "errno", error);
}
