// SPDX-License-Identifier: GPL-2.0
#include "base/message.h"
#include "import/gpu_profile.h"
#include "trace/marker.h"

/* Names are kept in memory, and stand in a row as a number, until they take this many bytes. */
#define INTERNED_MAX	(16 << 20)

#define NO_NAME		"(unnamed)"

/* The columns of both tables. */
enum {
	NS, TYPE, DURATION, PID, TID, NAME, CORRELATION, KIND, DEVICE, STREAM, BYTES, ADDRESS,
	FAULTS, LAUNCH_NS, LAUNCHED,
};

static const char schema[] =
	"PRAGMA journal_mode = OFF; PRAGMA temp_store = FILE; PRAGMA cache_size = -8000;\n"
	"CREATE TABLE rows(ns, type, duration, pid, tid, name, correlation, kind, device, stream,\n"
	" bytes, address, faults); BEGIN";

/*
 * A correlation is unique only within its process, and PyTorch does not say which process a kernel
 * is of. A call of the runtime can share its correlation with the driver's call inside it, so the
 * first one counts. Among rows with one time and type, outer ones begin first and end last.
 */
#define SORT_SQL \
	"CREATE TABLE launches(correlation, pid, ns, tid, PRIMARY KEY(correlation, pid))" \
	" WITHOUT ROWID;" \
	"INSERT OR IGNORE INTO launches SELECT correlation, pid, ns, tid FROM rows" \
	" WHERE type = %1$d AND correlation NOT NULL ORDER BY 1, 2, 3;" \
	"CREATE INDEX work ON rows(correlation, pid) WHERE type = %2$d;" \
	"CREATE TABLE sorted AS SELECT r.ns, type, duration, ifnull(l.pid, r.pid)," \
	" ifnull(l.tid, r.tid), name, r.correlation, kind, device, stream, bytes, address," \
	" faults, l.ns, CASE WHEN type = %1$d THEN" \
	"  (SELECT count(*) FROM rows w, launches f WHERE w.type = %2$d AND" \
	"   w.correlation = r.correlation AND (w.pid = r.pid OR w.pid = 0) AND" \
	"   f.correlation = r.correlation AND f.pid = r.pid AND f.ns = r.ns) END" \
	" FROM rows r LEFT JOIN launches l ON type = %2$d AND l.correlation = r.correlation AND" \
	"  l.pid = CASE WHEN r.pid THEN r.pid ELSE (SELECT CASE count(*) WHEN 1 THEN min(pid) END" \
	"   FROM launches WHERE correlation = r.correlation) END" \
	" ORDER BY r.ns, type, CASE type WHEN %3$d THEN duration ELSE -duration END;" \
	"COMMIT"

struct profile_stream {
	struct stream stream;	/* first, so that a callback can cast to this struct */
	struct gpu_profile *profile;
	struct source *source;
	sqlite3_stmt *rows;
	struct kft_event event;
	struct gpu_detail detail;
	struct bytes text;
};

struct gpu_row gpu_row_new(enum row_type type)
{
	struct gpu_row row = { .type = type };

	memset(&row.detail, 0xff, sizeof(row.detail));
	return row;
}

static int failed(const struct gpu_profile *profile)
{
	return complain("cannot sort the events of %s in a temporary file: %s" MORE
			"set TMPDIR to a directory with more room", profile->name,
			sqlite3_errmsg(profile->db));
}

struct gpu_profile *profile_new(const char *path)
{
	struct gpu_profile *profile = xcalloc(1, sizeof(*profile));

	profile->name = xstrdup(shown(path));
	profile->first_ns = INT64_MAX;
	profile->last_ns = INT64_MIN;
	if (!sqlite3_open_v2("", &profile->db,
			     SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX,
			     NULL) &&
	    !sqlite3_exec(profile->db, schema, NULL, NULL, NULL) &&
	    !sqlite3_prepare_v2(profile->db, "INSERT INTO rows VALUES(?,?,?,?,?,?,?,?,?,?,?,?,?)",
				-1, &profile->insert, NULL))
		return profile;
	failed(profile);
	profile_free(profile);
	return NULL;
}

static bool free_thread(void *thread, void *unused)
{
	free(((struct profile_thread *)thread)->anchors.all);
	free(thread);
	return true;
}

void profile_free(struct gpu_profile *profile)
{
	sqlite3_finalize(profile->insert);
	sqlite3_close(profile->db);
	ordered_sweep(&profile->threads, free_thread, NULL);
	intern_free(&profile->names);
	free(profile->correction.knots);
	free(profile->name);
	free(profile);
}

struct profile_thread *profile_thread(struct gpu_profile *profile, u32 pid, u32 tid)
{
	struct profile_thread *thread = map_get(&profile->threads.by_key, thread_key(pid, tid));

	if (thread)
		return thread;
	if (profile->threads.count == PROFILE_THREADS_MAX) {
		complain("%s has more than %d threads", profile->name, PROFILE_THREADS_MAX);
		return NULL;
	}
	thread = xcalloc(1, sizeof(*thread));
	*thread = (struct profile_thread){
		.pid = pid, .tid = tid, .host_pid = pid, .host_tid = tid,
	};
	ordered_add(&profile->threads, thread_key(pid, tid), thread);
	return thread;
}

int profile_add_span(struct gpu_profile *profile, s64 ns, s64 duration_ns)
{
	if (ns <= -PROFILE_TIME_LIMIT || ns >= PROFILE_TIME_LIMIT || duration_ns < 0 ||
	    duration_ns >= PROFILE_TIME_LIMIT - ns)
		return complain("%s is damaged: an event has an impossible time", profile->name);
	profile->first_ns = MIN(profile->first_ns, ns);
	profile->last_ns = MAX(profile->last_ns, ns + duration_ns);
	return 0;
}

int profile_state_span(struct gpu_profile *profile, s64 ns, s64 duration_ns)
{
	profile->states_span = true;
	return profile_add_span(profile, ns, duration_ns);
}

static void bind_detail(sqlite3_stmt *insert, int column, u64 value)
{
	if (value == GPU_UNKNOWN)
		sqlite3_bind_null(insert, column + 1);
	else
		sqlite3_bind_int64(insert, column + 1, (s64)value);
}

static int insert_row(struct gpu_profile *profile, const struct gpu_row *row, enum row_type type,
		      s64 ns)
{
	sqlite3_stmt *insert = profile->insert;

	sqlite3_bind_int64(insert, NS + 1, ns);
	sqlite3_bind_int(insert, TYPE + 1, type);
	/* This sorts a range without an end before all that it holds. */
	sqlite3_bind_int64(insert, DURATION + 1,
			   row->duration_ns == NEVER_ENDED ? INT64_MAX : row->duration_ns);
	sqlite3_step(insert);
	return sqlite3_reset(insert) ? failed(profile) : 0;
}

int profile_add(struct gpu_profile *profile, const struct gpu_row *row)
{
	const char *name = row->name_size ? row->name : NO_NAME;
	size_t size = row->name_size ?: strlen(NO_NAME);
	bool ended = row->duration_ns != NEVER_ENDED;
	sqlite3_stmt *insert = profile->insert;

	/* Real profilers write a few such events, when a GPU's clock is corrected. */
	if (ended && row->duration_ns < 0) {
		profile->backwards++;
		return 0;
	}
	if (size > PROFILE_NAME_MAX)
		return complain("%s has a name of %zu bytes, and the limit is %d", profile->name,
				size, PROFILE_NAME_MAX);
	if (profile_add_span(profile, row->ns, ended ? row->duration_ns : 0) ||
	    !profile_thread(profile, row->pid, row->tid))
		return -1;
	if (profile->names.items.size < INTERNED_MAX)
		sqlite3_bind_int64(insert, NAME + 1, intern(&profile->names, name, size));
	else
		sqlite3_bind_blob(insert, NAME + 1, name, (int)size, SQLITE_STATIC);
	sqlite3_bind_int64(insert, PID + 1, row->pid);
	sqlite3_bind_int64(insert, TID + 1, row->tid);
	bind_detail(insert, CORRELATION, row->detail.correlation);
	bind_detail(insert, KIND, row->detail.kind);
	bind_detail(insert, DEVICE, row->detail.device);
	bind_detail(insert, STREAM, row->detail.stream);
	bind_detail(insert, BYTES, row->detail.bytes);
	bind_detail(insert, ADDRESS, row->detail.address);
	bind_detail(insert, FAULTS, row->detail.faults);
	if (insert_row(profile, row, row->type, row->ns))
		return -1;
	if (row->type != ROW_RANGE || !ended)
		return 0;
	return insert_row(profile, row, row->duration_ns ? ROW_END : ROW_EMPTY_END,
			  row->ns + row->duration_ns);
}

int profile_finish(struct gpu_profile *profile)
{
	char *sort __free(free) = xasprintf(SORT_SQL, ROW_API, ROW_GPU, ROW_END);
	__int128 first = (__int128)profile->wall_ns + profile->first_ns;
	__int128 last = (__int128)profile->wall_ns + profile->last_ns;

	if (profile->backwards)
		complain("%s: events left out, since they end before they begin: %llu",
			 profile->name, profile->backwards);
	if (profile->first_ns > profile->last_ns) {
		profile->first_ns = 0;
		profile->last_ns = 0;
	} else if (profile->wall_ns < 0 || last >= PROFILE_TIME_LIMIT ||
		   last - first >= PROFILE_TIME_LIMIT / 2) {
		return complain("%s is damaged: its times are not of this century", profile->name);
	}
	return sqlite3_exec(profile->db, sort, NULL, NULL, NULL) ? failed(profile) : 0;
}

static u64 detail_at(sqlite3_stmt *rows, int column)
{
	return sqlite3_column_type(rows, column) == SQLITE_NULL ?
	       GPU_UNKNOWN : (u64)sqlite3_column_int64(rows, column);
}

/* Reads all but the details. */
static struct gpu_row read_row(const struct gpu_profile *profile, sqlite3_stmt *rows)
{
	struct gpu_row row = gpu_row_new((enum row_type)sqlite3_column_int(rows, TYPE));

	row.ns = sqlite3_column_int64(rows, NS);
	row.duration_ns = sqlite3_column_int64(rows, DURATION);
	if (row.duration_ns == INT64_MAX)
		row.duration_ns = NEVER_ENDED;
	row.pid = (u32)sqlite3_column_int64(rows, PID);
	row.tid = (u32)sqlite3_column_int64(rows, TID);
	if (sqlite3_column_type(rows, NAME) == SQLITE_INTEGER) {
		const struct interned *name =
			interned(&profile->names, (u32)sqlite3_column_int(rows, NAME));

		row.name = (const char *)name->data;
		row.name_size = name->size;
	} else {
		row.name = sqlite3_column_blob(rows, NAME);
		row.name_size = (size_t)sqlite3_column_bytes(rows, NAME);
	}
	return row;
}

int profile_visit_anchors(struct gpu_profile *profile,
			  void (*visit)(void *context, const struct gpu_row *row),
			  void *context)
{
	sqlite3_stmt *rows;

	if (sqlite3_prepare_v2(profile->db, "SELECT * FROM sorted WHERE type IN (?, ?)", -1, &rows,
			       NULL))
		return failed(profile);
	sqlite3_bind_int(rows, 1, ROW_RANGE);
	sqlite3_bind_int(rows, 2, ROW_IOCTL);
	while (sqlite3_step(rows) == SQLITE_ROW) {
		struct gpu_row row = read_row(profile, rows);

		if (row.duration_ns != NEVER_ENDED)
			visit(context, &row);
	}
	return sqlite3_finalize(rows) ? failed(profile) : 0;
}

/* Whether the recording has this marker too, as it does after "record --nvtx". */
static bool is_recorded(const struct gpu_profile *profile, const struct profile_thread *thread,
			const struct gpu_row *row)
{
	u64 ns = profile_time(profile, row->ns);

	return thread->recorded &&
	       map_get(thread->recorded, marker_key(row->name, row->name_size)) &&
	       ns >= profile->recorded.first_ns && ns <= profile->recorded.last_ns;
}

static void make_marker(struct profile_stream *stream, const struct gpu_row *row)
{
	/* A blank keeps a mark from being taken for the end of a range or for a span. */
	const char *prefix = row->type == ROW_RANGE ? "B|" : row->type != ROW_MARK ? "E|" :
			     marker_parse(row->name, row->name_size).kind != MARKER_TEXT ? " " : "";

	stream->text.size = 0;
	bytes_printf(&stream->text, "%s", prefix);
	bytes_add(&stream->text, row->name, row->name_size);
	stream->event.type = KFT_REC_MARKER;
	stream->event.count = (u64)(row->ns - (row->type == ROW_END ? row->duration_ns : 0));
	stream->event.text = (const char *)stream->text.data;
	stream->event.text_size = (u16)stream->text.size;
}

static void make_work(struct profile_stream *stream, const struct gpu_row *row)
{
	sqlite3_stmt *rows = stream->rows;
	struct kft_event *event = &stream->event;

	stream->detail = (struct gpu_detail){
		.kind = detail_at(rows, KIND), .device = detail_at(rows, DEVICE),
		.stream = detail_at(rows, STREAM), .bytes = detail_at(rows, BYTES),
		.correlation = detail_at(rows, CORRELATION), .launch_ns = GPU_UNKNOWN,
		.launched = detail_at(rows, LAUNCHED), .address = detail_at(rows, ADDRESS),
		.faults = detail_at(rows, FAULTS), .profile = stream->profile->index,
	};
	if (sqlite3_column_type(rows, LAUNCH_NS) != SQLITE_NULL)
		stream->detail.launch_ns =
			profile_time(stream->profile, sqlite3_column_int64(rows, LAUNCH_NS));
	event->type = row->type == ROW_GPU ? EVENT_GPU : row->type == ROW_API ? EVENT_API :
										EVENT_FAULT;
	event->duration_ns = (u64)row->duration_ns;
	event->text = row->name;
	event->text_size = (u16)row->name_size;
	event->body = (const u8 *)&stream->detail;
	event->body_size = sizeof(stream->detail);
}

static const struct kft_event *next_event(struct stream *base)
{
	static const char unknown[KFT_COMM_LEN] = UNKNOWN_COMM;
	struct profile_stream *stream = (struct profile_stream *)base;
	struct gpu_profile *profile = stream->profile;
	int result;

	while ((result = sqlite3_step(stream->rows)) == SQLITE_ROW) {
		struct gpu_row row = read_row(profile, stream->rows);
		bool is_work = row.type >= ROW_API && row.type <= ROW_FAULT;
		const struct profile_thread *thread =
			map_get(&profile->threads.by_key, thread_key(row.pid, row.tid));

		if (row.type == ROW_IOCTL || (!is_work && is_recorded(profile, thread, &row)))
			continue;
		stream->event = (struct kft_event){
			.ns = profile_time(profile, row.ns), .cpu = CPU_UNKNOWN,
			.pid = thread->host_pid, .tid = thread->host_tid,
		};
		memcpy(stream->event.comm, *thread->comm ? thread->comm : unknown, KFT_COMM_LEN);
		if (is_work)
			make_work(stream, &row);
		else
			make_marker(stream, &row);
		return &stream->event;
	}
	if (result != SQLITE_DONE)
		stream->source->incomplete |= !!failed(profile);
	return NULL;
}

static void release_stream(void *base)
{
	struct profile_stream *stream = base;

	sqlite3_finalize(stream->rows);
	bytes_free(&stream->text);
	free(stream);
}

void profile_join(struct gpu_profile *profile, struct source *source)
{
	struct profile_stream *stream = xcalloc(1, sizeof(*stream));

	stream->stream = (struct stream){ .next = next_event, .release = release_stream };
	stream->profile = profile;
	stream->source = source;
	/* If this fails, so does the first step, which says why. */
	sqlite3_prepare_v2(profile->db, "SELECT * FROM sorted ORDER BY rowid", -1, &stream->rows,
			   NULL);
	source_add_stream(source, &stream->stream);
}
