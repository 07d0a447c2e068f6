// SPDX-License-Identifier: GPL-2.0
/* The columns of each table, and how a line of JSON is split into them. */
#include <assert.h>

#include "views/table.h"

#define INTEGER(key)	{ #key, COLUMN_INTEGER, false }
#define FLAG(key)	{ #key, COLUMN_FLAG, false }
#define TEXT(key)	{ #key, COLUMN_TEXT, false }
#define ANY(key)	{ #key, COLUMN_ANY, false }
#define INDEXED(key, type)	{ #key, COLUMN_##type, true }

#define LIST(...)	__VA_ARGS__
#define PLACE		LIST(INDEXED(call, INTEGER), INDEXED(request, INTEGER))
#define TASK		LIST(INTEGER(cpu), INTEGER(pid), INTEGER(tid), TEXT(comm))
#define FUNCTION	LIST(TEXT(module), TEXT(addr), INTEGER(depth), INTEGER(level))
#define RESULT		LIST(ANY(retval), TEXT(errno), FLAG(errno_guessed), TEXT(out), \
			     TEXT(exit_names), TEXT(counters))
#define STACK		LIST(TEXT(stack), FLAG(stack_cut), FLAG(stack_shed))

#define TABLE(title, ...) {								\
	title, (const struct table_column[]){ __VA_ARGS__, INTEGER(recording) },	\
	ARRAY_SIZE(((const struct table_column[]){ __VA_ARGS__ })) + 1,			\
}

const struct table tables[NR_TABLES] = {
	[TABLE_CALLS] = TABLE("calls", { "call", COLUMN_KEY, false }, INDEXED(parent, INTEGER),
		INDEXED(request, INTEGER), INTEGER(ts), INTEGER(duration_ns), INTEGER(self_ns),
		INDEXED(func, TEXT), TEXT(args), TEXT(names), RESULT, TASK, TEXT(flags), FUNCTION,
		TEXT(caller), TEXT(call_site), INTEGER(handoff), INTEGER(running_ns),
		INTEGER(irq_ns), INTEGER(runnable_ns), INTEGER(sleeping_ns), INTEGER(open_ns),
		FLAG(returned_since), FLAG(values_lost), FLAG(inferred), FLAG(unfinished),
		FLAG(parent_unknown), FLAG(spans_gap), STACK, TEXT(ustack), FLAG(ustack_cut),
		FLAG(ustack_broken), FLAG(ustack_lost)),
	[TABLE_ORPHANS] = TABLE("orphans", INTEGER(request), INTEGER(ts), INTEGER(duration_ns),
		TEXT(func), RESULT, TASK, TEXT(flags), FUNCTION),
	[TABLE_MARKERS] = TABLE("markers", PLACE, INTEGER(ts), TEXT(text), TEXT(kind), TEXT(name),
		INTEGER(duration_ns), TASK, TEXT(flags)),
	[TABLE_EVENTS] = TABLE("events", PLACE, INTEGER(ts), TEXT(system), INDEXED(name, TEXT),
		TEXT(fields), TEXT(names), FLAG(cut), TASK, TEXT(flags), INTEGER(depth),
		INTEGER(level), STACK),
	[TABLE_LOG] = TABLE("log", PLACE, INTEGER(ts), TEXT(text), FLAG(cut), TASK, TEXT(flags),
		INTEGER(depth), INTEGER(level), STACK),
	[TABLE_TRIGGERS] = TABLE("triggers", PLACE, INTEGER(ts), TEXT(text), TEXT(func), TEXT(regs),
		TASK, TEXT(flags), FUNCTION, STACK),
	[TABLE_HANDOFFS] = TABLE("handoffs", TEXT(type), INDEXED(id, INTEGER),
		INDEXED(request, INTEGER), INTEGER(ts), TEXT(via), TEXT(link), TEXT(object),
		TEXT(func), TEXT(module), INDEXED(queued_by, INTEGER), INTEGER(queued_ns),
		INTEGER(duration_ns), INTEGER(joined_request), TEXT(cause), TASK, TEXT(flags),
		TEXT(context), FLAG(device), FLAG(rearmed), FLAG(replaced), FLAG(queue_lost),
		FLAG(given_up), FLAG(events_lost), FLAG(tracing_changed)),
	[TABLE_SCHED] = TABLE("sched", TEXT(type), PLACE, INTEGER(ts), TASK, TEXT(waker),
		INTEGER(uninterruptible), INTEGER(iowait), INTEGER(sleeping_ns),
		INTEGER(runnable_ns), TEXT(context)),
	[TABLE_GPU] = TABLE("gpu", TEXT(type), TEXT(kind), INTEGER(ts), INTEGER(duration_ns),
		INDEXED(name, TEXT), INTEGER(device), INTEGER(stream), INTEGER(bytes),
		INTEGER(correlation), INTEGER(launch_ts), INTEGER(launched), TEXT(address),
		INTEGER(count), INTEGER(pid), INTEGER(tid), TEXT(comm)),
	[TABLE_LOST] = TABLE("lost", INTEGER(ts), INTEGER(until_ts), INTEGER(cpu), INTEGER(count),
		TEXT(causes)),
	[TABLE_RECORDINGS] = TABLE("recordings", TEXT(file), TEXT(host), TEXT(kernel), TEXT(arch),
		TEXT(start_wall), INTEGER(start_monotonic_ns), TEXT(profiles)),
	[TABLE_METADATA] = TABLE("metadata", TEXT(key), TEXT(value)),
};

/* Returns the end of the string whose opening quote is at @at. */
static const char *skip_string(const char *at)
{
	while (*++at != '"') {
		assert(*at != '\n');
		at += *at == '\\';
	}
	return at + 1;
}

/* Returns the comma or the brace that follows the value at @at. */
static const char *skip_value(const char *at)
{
	for (unsigned int depth = 0; depth || (*at != ',' && *at != '}');) {
		if (*at == '"') {
			at = skip_string(at);
			continue;
		}
		assert(*at != '\n');
		depth += *at == '{' || *at == '[';
		depth -= *at == '}' || *at == ']';
		at++;
	}
	return at;
}

/* Undoes put_json_text(). A control character that a cell cannot hold becomes \xNN. */
static void unescape(struct cell *cell, struct bytes *into)
{
	const char *at = cell->text, *end = at + cell->size;
	char *start = (char *)into->data + into->size, *to = start;

	while (at < end) {
		if (*at != '\\' || at[1] != 'u') {
			at += *at == '\\';
			*to++ = *at++;
			continue;
		}
		if (at[4] == '0' && strchr("9ad", at[5]))
			*to++ = at[5] == '9' ? '\t' : at[5] == 'a' ? '\n' : '\r';
		else
			to = mempcpy(mempcpy(to, "\\x", 2), at + 4, 2);
		at += strlen("\\u0000");
	}
	*cell = (struct cell){ CELL_TEXT, start, (size_t)(to - start) };
	into->size += cell->size;
}

static struct cell cell_of(const char *value, size_t size, struct bytes *unescaped)
{
	struct cell string = { CELL_TEXT, value + 1, size - 2 };

	switch (*value) {
	case 'n':
		return (struct cell){ .type = CELL_NULL };
	case 't':
	case 'f':
		return (struct cell){ CELL_NUMBER, *value == 't' ? "1" : "0", 1 };
	case '{':
	case '[':
		return (struct cell){ CELL_TEXT, value, size };
	case '"':
		if (memchr(string.text, '\\', string.size))
			unescape(&string, unescaped);
		return string;
	}
	return (struct cell){ CELL_NUMBER, value, size };
}

/* Returns the end of the quoted key at @at if that is @name, and otherwise NULL. */
static inline const char *skip_key(const char *at, const char *name)
{
	for (at++; *name && *at == *name; name++)
		at++;
	return !*name && *at == '"' ? at + 1 : NULL;
}

void table_split(struct table_splitter *splitter, const struct table *table, const char *line,
		 size_t size, struct cell *cells)
{
	u8 *guess = &splitter->successors[table->nr_columns - 1];

	assert(table->nr_columns <= TABLE_COLUMNS_MAX);
	splitter->unescaped.size = 0;
	bytes_reserve(&splitter->unescaped, size);
	for (size_t i = 0; i < table->nr_columns; i++) {
		cells[i] = (struct cell){ table->columns[i].type == COLUMN_FLAG ? CELL_NUMBER :
										  CELL_NULL, "0", 1 };
	}
	for (const char *at = line; *at++ != '}';) {
		size_t column = *guess;
		const char *colon = skip_key(at, table->columns[column].name), *value;

		for (size_t i = 0; !colon && i < table->nr_columns; i++) {
			column = i;
			colon = skip_key(at, table->columns[i].name);
		}
		value = (colon ?: skip_string(at)) + 1;
		at = skip_value(value);
		if (!colon)
			continue;
		cells[column] = cell_of(value, (size_t)(at - value), &splitter->unescaped);
		*guess = (u8)column;
		guess = &splitter->successors[column];
	}
}
