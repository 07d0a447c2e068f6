// SPDX-License-Identifier: GPL-2.0
#include "base/array.h"
#include "calls/trail.h"

void recent_log_add(struct recent_log *log, const struct kft_event *line)
{
	struct bytes *text;

	if (!log->lines)
		log->lines = xcalloc(LOG_LINES_MAX, sizeof(*log->lines));
	text = &log->lines[log->count++ % LOG_LINES_MAX];
	text->size = 0;
	bytes_add(text, line->text, line->text_size);
	bytes_printf(text, "%s", line->call & KFT_CALL_CUT ? "..." : "");
}

void recent_log_free(struct recent_log *log)
{
	for (size_t i = 0; log->lines && i < LOG_LINES_MAX; i++)
		bytes_free(&log->lines[i]);
	free(log->lines);
	*log = (struct recent_log){ 0 };
}

struct log_excerpt recent_log_since(const struct recent_log *log, u64 since)
{
	struct log_excerpt excerpt = { 0 };

	if (log->count - since > LOG_LINES_MAX)
		excerpt.omitted = log->count - since - LOG_LINES_MAX;
	for (u64 i = since + excerpt.omitted; i < log->count; i++) {
		const struct bytes *line = &log->lines[i % LOG_LINES_MAX];
		struct bytes copy = { 0 };

		bytes_reserve(&copy, line->size + 1);
		bytes_add(&copy, line->data, line->size);
		array_add(excerpt.lines, excerpt.count, copy);
	}
	return excerpt;
}

void log_excerpt_free(struct log_excerpt *excerpt)
{
	for (size_t i = 0; i < excerpt->count; i++)
		bytes_free(&excerpt->lines[i]);
	free(excerpt->lines);
}
