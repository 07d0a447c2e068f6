// SPDX-License-Identifier: GPL-2.0
/*
 * Imports a trace of PyTorch's profiler, which is Chrome's trace JSON, plain or gzipped. It holds
 * one event at a time. Numbers are read as text, since a double cannot hold a time to the
 * nanosecond.
 */
#include <ctype.h>
#include <yajl/yajl_parse.h>
#include <zlib.h>

#include "base/message.h"
#include "base/number.h"
#include "file/chunk.h"
#include "import/gpu_profile.h"

/* The parser keeps a whole string or number, and a byte for each level of nesting. */
#define TOKEN_MAX	(16 << 20)
#define DEPTH_MAX	1000

#define NOT_A_TRACE	"%s is not a kftrace recording, nor a trace of PyTorch's profiler"

/* The depths of the file's own members, of an event's, and of its arguments. */
enum { IN_FILE = 1, IN_EVENT = 3, IN_ARGS };

enum trace_key {
	PHASE, CATEGORY, NAME, PID, TID, TS, DUR, DEVICE, STREAM, CORRELATION, BYTES, ARG_NAME,
	BASE_TIME, NR_VALUES, EVENTS = NR_VALUES, ARGS, OTHER,
};

static const struct {
	const char *key;
	int depth;
} members[OTHER] = {
	[PHASE] = { "ph", IN_EVENT }, [CATEGORY] = { "cat", IN_EVENT },
	[NAME] = { "name", IN_EVENT }, [PID] = { "pid", IN_EVENT }, [TID] = { "tid", IN_EVENT },
	[TS] = { "ts", IN_EVENT }, [DUR] = { "dur", IN_EVENT }, [DEVICE] = { "device", IN_ARGS },
	[STREAM] = { "stream", IN_ARGS }, [CORRELATION] = { "correlation", IN_ARGS },
	[BYTES] = { "bytes", IN_ARGS }, [ARG_NAME] = { "name", IN_ARGS },
	[BASE_TIME] = { "baseTimeNanoseconds", IN_FILE }, [EVENTS] = { "traceEvents", IN_FILE },
	[ARGS] = { "args", IN_EVENT },
};

enum meaning { KERNEL, COPY, FILL, API_CALL, RANGE, OPERATOR, WHOLE_TRACE };

/* Those with a capital are of PyTorch before 1.13. */
static const struct {
	const char *name;
	enum meaning meaning;
} categories[] = {
	{ "cpu_op", OPERATOR }, { "kernel", KERNEL }, { "cuda_runtime", API_CALL },
	{ "cuda_driver", API_CALL }, { "user_annotation", RANGE }, { "gpu_memcpy", COPY },
	{ "gpu_memset", FILL }, { "Trace", WHOLE_TRACE }, { "Operator", OPERATOR },
	{ "Kernel", KERNEL }, { "Runtime", API_CALL }, { "Memcpy", COPY }, { "Memset", FILL },
};

struct trace {
	struct gpu_profile *profile;
	int depth;
	enum trace_key member;	/* the one whose value comes next */
	bool in_events, in_args;
	bool has_events;	/* one was of a category of PyTorch's */
	u64 nr_events;
	size_t token_size;	/* roughly, how many bytes were parsed since the last callback */
	struct bytes values[NR_VALUES];
};

static const char *text_of(const struct trace *trace, enum trace_key member)
{
	return trace->values[member].size ? (const char *)trace->values[member].data : "";
}

/* Parses a JSON number, multiplies it by 10 to the @power, and rounds it to a whole number. */
static bool parse_scaled(const char *text, long power, s64 *value)
{
	const char *digits = text + (*text == '-'), *end = digits + strspn(digits, "0123456789");
	long whole = end - digits + power;	/* the digits that stand before the point */
	char *rest = (char *)end + (*end == '.' ? 1 + strspn(end + 1, "0123456789") : 0);
	s64 sum = 0;

	end = rest;
	if (*rest == 'e' || *rest == 'E') {
		long exponent = strtol(rest + 1, &rest, 10);

		whole += MAX(MIN(exponent, 1000), -1000);
	}
	if (!isdigit((u8)*digits) || *rest)
		return false;
	for (long i = 0; i <= whole; i++) {
		int digit;

		digits += digits < end && *digits == '.';
		digit = digits < end ? *digits++ - '0' : 0;
		if (i < whole && sum >= PROFILE_TIME_LIMIT / 10)
			return false;
		sum = i < whole ? sum * 10 + digit : sum + (digit >= 5);
	}
	*value = *text == '-' ? -sum : sum;
	return true;
}

static u64 number_of(const struct trace *trace, enum trace_key member)
{
	u64 number;

	return parse_number(text_of(trace, member), 10, &number) ? number : GPU_UNKNOWN;
}

static u32 id_of(const struct trace *trace, enum trace_key member)
{
	u64 number = number_of(trace, member);

	return number > UINT32_MAX ? 0 : (u32)number;
}

/* A thread is named as in "thread 4037 (python3)". */
static int name_thread(struct trace *trace)
{
	const char *text = text_of(trace, ARG_NAME), *name = strchr(text, '(');
	struct profile_thread *thread;

	if (strcmp(text_of(trace, NAME), "thread_name") || !name || strlen(name) < strlen("(x)"))
		return 0;
	thread = profile_thread(trace->profile, id_of(trace, PID), id_of(trace, TID));
	if (thread)
		snprintf(thread->comm, sizeof(thread->comm), "%.*s", (int)strlen(name) - 2,
			 name + 1);
	return thread ? 0 : -1;
}

static int bad_event(const struct trace *trace, const char *key)
{
	return complain("%s is damaged: event %llu has no valid '%s'", trace->profile->name,
			trace->nr_events, key);
}

/* Work on a GPU has its device as its "pid", and its stream as its "tid". */
static int add_work(struct trace *trace, struct gpu_row *row, enum gpu_kind kind)
{
	row->type = ROW_GPU;
	row->detail.kind = kind;
	row->detail.device = number_of(trace, trace->values[DEVICE].size ? DEVICE : PID);
	row->detail.stream = number_of(trace, trace->values[STREAM].size ? STREAM : TID);
	row->detail.bytes = number_of(trace, BYTES);
	if (row->detail.device > UINT32_MAX)
		return bad_event(trace, "device");
	return profile_add(trace->profile, row);
}

static int add_event(struct trace *trace, enum meaning meaning)
{
	struct gpu_row row = gpu_row_new(meaning == API_CALL ? ROW_API : ROW_RANGE);

	trace->has_events = true;
	if (!parse_scaled(text_of(trace, TS), 3, &row.ns))
		return bad_event(trace, "ts");
	if (!parse_scaled(text_of(trace, DUR), 3, &row.duration_ns))
		return bad_event(trace, "dur");
	row.name = text_of(trace, NAME);
	row.name_size = trace->values[NAME].size;
	row.detail.correlation = number_of(trace, CORRELATION);
	if (meaning == WHOLE_TRACE)
		return profile_state_span(trace->profile, row.ns, row.duration_ns);
	/* Old versions count a step among the operators. */
	if (meaning == OPERATOR && strncmp(row.name, "ProfilerStep#", strlen("ProfilerStep#")))
		return profile_add_span(trace->profile, row.ns, MAX(row.duration_ns, 0));
	if (meaning <= FILL)
		return add_work(trace, &row, meaning == KERNEL ? GPU_KERNEL :
					     meaning == COPY ? GPU_MEMCPY : GPU_MEMSET);
	row.pid = id_of(trace, PID);
	row.tid = id_of(trace, TID);
	return profile_add(trace->profile, &row);
}

static int end_event(struct trace *trace)
{
	const char *phase = text_of(trace, PHASE);

	trace->nr_events++;
	if (!strcmp(phase, "M"))
		return name_thread(trace);
	for (size_t i = 0; !strcmp(phase, "X") && i < ARRAY_SIZE(categories); i++) {
		if (!strcmp(text_of(trace, CATEGORY), categories[i].name))
			return add_event(trace, categories[i].meaning);
	}
	return 0;
}

/* The parser's callbacks return 0 to stop it. */
static int on_nothing(void *context)
{
	struct trace *trace = context;

	trace->member = OTHER;
	trace->token_size = 0;
	return 1;
}

static int on_boolean(void *trace, int value)
{
	return on_nothing(trace);
}

static int on_number(void *context, const char *text, size_t size)
{
	struct trace *trace = context;

	if (trace->member < NR_VALUES) {
		struct bytes *value = &trace->values[trace->member];

		/* One byte past the limit is enough for a name to be refused. */
		value->size = 0;
		size = MIN(size, PROFILE_NAME_MAX + 1);
		*(char *)mempcpy(bytes_reserve(value, size + 1), text, size) = 0;
		value->size = size;
	}
	return on_nothing(trace);
}

static int on_string(void *trace, const unsigned char *text, size_t size)
{
	return on_number(trace, (const char *)text, size);
}

static int on_key(void *context, const unsigned char *key, size_t size)
{
	struct trace *trace = context;

	on_nothing(trace);
	if (trace->depth > IN_FILE &&
	    !(trace->depth == IN_ARGS ? trace->in_args : trace->in_events))
		return 1;
	for (enum trace_key i = 0; i < OTHER && trace->member == OTHER; i++) {
		if (members[i].depth == trace->depth && size && *members[i].key == (char)*key &&
		    strlen(members[i].key) == size && !memcmp(members[i].key, key, size))
			trace->member = i;
	}
	return 1;
}

static int on_open(void *context)
{
	struct trace *trace = context;

	if (++trace->depth > DEPTH_MAX)
		return !complain("%s is nested more than %d levels deep", trace->profile->name,
				 DEPTH_MAX);
	if (trace->depth == IN_EVENT - 1)
		trace->in_events = trace->member == EVENTS;
	if (trace->depth == IN_ARGS)
		trace->in_args = trace->member == ARGS;
	for (int i = 0; trace->depth == IN_EVENT && i < BASE_TIME; i++)
		trace->values[i].size = 0;
	return on_nothing(trace);
}

static int on_close(void *context)
{
	struct trace *trace = context;

	if (trace->depth-- == IN_EVENT && trace->in_events && end_event(trace))
		return 0;
	return on_nothing(trace);
}

static const yajl_callbacks callbacks = {
	.yajl_null = on_nothing, .yajl_boolean = on_boolean, .yajl_number = on_number,
	.yajl_string = on_string, .yajl_map_key = on_key,
	.yajl_start_map = on_open, .yajl_end_map = on_close,
	.yajl_start_array = on_open, .yajl_end_array = on_close,
};

static int bad_syntax(const struct trace *trace, yajl_handle parser, u64 offset)
{
	char *why = (char *)yajl_get_error(parser, 0, NULL, 0);

	why[strcspn(why, "\n")] = 0;
	complain(trace->nr_events ? "%s is damaged" MORE "at byte %llu of its JSON: %s" :
				    NOT_A_TRACE MORE "at byte %llu of its JSON: %s",
		 trace->profile->name, offset + yajl_get_bytes_consumed(parser), why);
	yajl_free_error(parser, (unsigned char *)why);
	return -1;
}

static int parse(struct trace *trace, gzFile file, yajl_handle parser)
{
	static const char bom[] = "\xef\xbb\xbf";
	const char *name = trace->profile->name;
	/* The parser scans a split token anew with each buffer, so they must not be small. */
	u8 *buffer __free(free) = xcalloc(1, TOKEN_MAX / 16);
	int size, code;

	for (u64 offset = 0; (size = gzread(file, buffer, TOKEN_MAX / 16)) > 0; offset += size) {
		yajl_status status;

		if (!offset && !memcmp(buffer, bom, strlen(bom)))
			memset(buffer, ' ', strlen(bom));
		if (!offset && (!memcmp(buffer, "SQLite", 6) || !memcmp(buffer, FILE_MAGIC, 6)))
			return complain("%s is compressed; unpack it with gunzip", name);
		trace->token_size += (size_t)size;
		status = yajl_parse(parser, buffer, (size_t)size);
		if (status != yajl_status_ok)
			return status == yajl_status_error ? bad_syntax(trace, parser, offset) : -1;
		if (trace->token_size > TOKEN_MAX)
			return complain("%s has a value of more than %d MiB", name,
					TOKEN_MAX >> 20);
	}
	gzerror(file, &code);
	if (code && code != Z_BUF_ERROR)
		return complain("cannot read %s: %s", name,
				code == Z_ERRNO ? strerror(errno) :
					"its compressed data is damaged");
	if (code || yajl_complete_parse(parser) != yajl_status_ok)
		return complain("%s is cut off after %llu events, or still being written", name,
				trace->nr_events);
	if (!trace->has_events)
		return complain(NOT_A_TRACE MORE "save one with export_chrome_trace()", name);
	if (trace->values[BASE_TIME].size &&
	    !parse_scaled(text_of(trace, BASE_TIME), 0, &trace->profile->wall_ns))
		return complain("%s is damaged: it has no valid '%s'", name,
				members[BASE_TIME].key);
	return 0;
}

int torch_import(struct gpu_profile *profile, const char *path)
{
	struct trace trace = { .profile = profile, .member = OTHER };
	yajl_handle parser = yajl_alloc(&callbacks, NULL, &trace);
	gzFile file = gzopen(path, "re");
	int err;

	/* PyTorch copies the bytes of a name as they are. */
	yajl_config(parser, yajl_dont_validate_strings, 1);
	err = file ? parse(&trace, file, parser) :
		     complain("cannot read %s: %s", profile->name, strerror(errno));
	gzclose(file);
	yajl_free(parser);
	for (int i = 0; i < NR_VALUES; i++)
		bytes_free(&trace.values[i]);
	return err;
}
