// SPDX-License-Identifier: GPL-2.0
#include <fnmatch.h>

#include "calls/converters.h"
#include "trace/bound_event.h"

/* What the kernel calls a parameter that holds a status of no particular type. */
#define STATUS_PARAMETERS	"?(*_)@(status|sts|stat|err|error|errno|result|res|ret|rc)?(_code)"

/* Reads the parameter number @index, if it is an integer or an enum. */
static bool read_integer(const struct bound_event *bound, unsigned int index, struct value *value,
			 u64 *number)
{
	bound_event_slot(bound, &bound->binding->slots[index], value);
	return value->type && type_plain(value->type)->kind != TYPE_POINTER &&
	       value_number(value, number);
}

static bool is_named_as_status(const struct bound_event *bound, unsigned int index)
{
	return !fnmatch(STATUS_PARAMETERS, bound->binding->slots[index].name, FNM_EXTMATCH);
}

bool is_converter(struct source *source, const struct kft_event *entry, const struct result *result)
{
	struct bound_event bound;
	struct value value;
	u64 number;

	bound_event_init(&bound, source, entry);
	for (unsigned int i = 0; i < bound.binding->nr_slots; i++) {
		if (!read_integer(&bound, i, &value, &number))
			continue;
		if (status_type_of(value.type) && status_fails(value.type, number))
			return true;
		/* An argument of -1 is more often "any" or "none" than -EPERM. */
		if (result->is_status && value_errno(&value) > !is_named_as_status(&bound, i))
			return true;
		/* With a second parameter it may do more, such as write the status to a device. */
		if (bound.binding->nr_slots == 1 && number && number != result->number &&
		    is_named_as_status(&bound, i))
			return true;
	}
	return false;
}

bool converts_error(struct source *source, const struct kft_event *entry,
		    const struct result *error, const struct result *result)
{
	struct bound_event bound;
	struct value value;
	u64 number;

	if (!error->number)
		return false;
	if (entry->nr_args && error->is_errno != result->is_errno &&
	    (u32)error->number == (u32)kft_word64(entry->args, 0))
		return true;
	bound_event_init(&bound, source, entry);
	for (unsigned int i = 0; i < bound.binding->nr_slots; i++) {
		if (read_integer(&bound, i, &value, &number) && number == error->number &&
		    (status_type_of(value.type) || is_named_as_status(&bound, i)))
			return true;
	}
	return false;
}

bool given_error(struct conventions *conventions, struct source *source,
		 const struct kft_event *entry, struct result *error)
{
	struct bound_event bound;
	struct value value;
	u64 number;

	bound_event_init(&bound, source, entry);
	for (unsigned int i = 0; i < bound.binding->nr_slots; i++) {
		if (!read_integer(&bound, i, &value, &number) || !number)
			continue;
		/* An argument of -1 is more often "any" or "none" than -EPERM. */
		if (conventions_classify_argument(conventions, source, value.type, number,
						  value_errno(&value) > 1 &&
						  is_named_as_status(&bound, i), error))
			return true;
	}
	return false;
}
