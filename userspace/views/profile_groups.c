// SPDX-License-Identifier: GPL-2.0
/* The text and the JSON that say which values a row of "profile --by" stands for. */
#include "views/profile.h"
#include "views/values.h"

static const char *why_missing(const struct group_value *read)
{
	return read->result == RECORDED_AT_EXIT ? "no return" : "not recorded";
}

void describe_group_text(struct writer *out, struct source *source,
			 const struct group_value *values, size_t count)
{
	for (const struct group_value *read = values; read < values + count; read++) {
		if (read > values)
			put_string(out, ", ");
		put_escaped(out, read->by->text, strlen(read->by->text), 0);
		put_char(out, '=');
		if (read->result == RECORDED_VALUE)
			put_recorded(out, source, &read->value);
		else
			writer_printf(out, "<%s>", why_missing(read));
	}
}

static void json_group_value(struct json *json, struct source *source,
			     const struct group_value *read)
{
	json_string(json, "by", read->by->text);
	if (read->result == RECORDED_VALUE) {
		json_recorded(json, source, &read->value);
		return;
	}
	json_null(json, "value");
	json_string(json, "missing", why_missing(read));
}

void describe_group_json(struct writer *out, struct source *source,
			 const struct group_value *values, size_t count)
{
	struct json json = json_fragment(out);

	if (count == 1) {
		json_group_value(&json, source, values);
		return;
	}
	json_array(&json, "value");
	for (size_t i = 0; i < count; i++) {
		json_object(&json, NULL);
		json_group_value(&json, source, &values[i]);
		json_end_object(&json);
	}
	json_end_array(&json);
}
