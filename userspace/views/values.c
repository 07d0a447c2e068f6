// SPDX-License-Identifier: GPL-2.0
#include "base/format.h"
#include "views/values.h"

char *put_args_text(struct source *source, char *at, const struct kft_event *entry)
{
	unsigned int i;

	for (i = 0; i < entry->nr_args; i++) {
		at = i ? put_string(at, ", ") : put_string(at, "(");
		at = put_hex(at, kft_word64(entry->args, i));
	}
	return entry->nr_args ? put_string(at, ")") : at;
}

char *put_result_text(struct source *source, char *at, const struct kft_event *exit)
{
	return put_hex(at, exit->retval);
}

char *put_args_json(struct source *source, char *at, const struct kft_event *entry)
{
	unsigned int i;

	if (!entry->nr_args)
		return at;
	at = put_string(at, ",\"args\":{");
	for (i = 0; i < entry->nr_args; i++) {
		at = put_string(at, "\"arg");
		*at++ = (char)('1' + i);
		at = put_hex(put_string(at, "\":\""), kft_word64(entry->args, i));
		at = put_string(at, "\",");
	}
	at[-1] = '}';
	return at;
}

char *put_result_json(struct source *source, char *at, const struct kft_event *exit)
{
	return put_string(put_hex(put_string(at, ",\"retval\":\""), exit->retval), "\"");
}

bool values_alike(struct source *source, const struct kft_event *a, const struct kft_event *b)
{
	return a->retval == b->retval && a->nr_args == b->nr_args && a->layout == b->layout &&
	       a->values_size == b->values_size &&
	       (!a->nr_args || !memcmp(a->args, b->args, a->nr_args * sizeof(u64))) &&
	       (!a->values_size || !memcmp(a->values, b->values, a->values_size));
}
