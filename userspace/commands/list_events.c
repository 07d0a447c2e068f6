// SPDX-License-Identifier: GPL-2.0
#include "base/json.h"
#include "commands/list_events.h"
#include "control/tracepoints.h"

static void print_json(const char *name, const struct tracepoint *tracepoint, struct writer *out)
{
	struct json json = { .out = out };
	size_t size = strcspn(name, ":");

	json_object(&json, NULL);
	json_string(&json, "name", name + size + 1);
	json_text(&json, "system", name, size, "");
	json_array(&json, "fields");
	for (size_t i = 0; i < tracepoint->nr_fields; i++)
		json_string(&json, NULL, tracepoint->fields[i].name);
	json_end_array(&json);
	json_end_line(&json);
}

static void print(const char *name, bool json, struct writer *out)
{
	struct tracepoint tracepoint __cleanup(tracepoint_release) = { 0 };

	tracepoint.format = event_format(name);
	if (tracepoint.format)
		tracepoint_parse(&tracepoint);
	if (json) {
		print_json(name, &tracepoint, out);
		return;
	}
	put_string(out, name);
	for (size_t i = 0; i < tracepoint.nr_fields; i++)
		writer_printf(out, "%c%s", i ? ' ' : '\t', tracepoint.fields[i].name);
	put_char(out, '\n');
}

int list_events(const struct strings *patterns, bool json, struct writer *out)
{
	struct available_events all __cleanup(available_events_free) = { 0 };
	bool *chosen __free(free) = NULL;
	int status = EXIT_SUCCESS;

	if (available_events_need(&all))
		return EXIT_FAILURE;
	chosen = xcalloc(all.names.count + 1, sizeof(*chosen));
	for (size_t i = 0; i < patterns->count; i++) {
		if (events_choose(&all, patterns->all[i], chosen))
			status = EXIT_FAILURE;
	}
	for (size_t i = 0; i < all.names.count; i++) {
		if (chosen[i] || !patterns->count)
			print(all.names.all[i], json, out);
	}
	return status;
}
