// SPDX-License-Identifier: GPL-2.0
/*
 * Imports the SQLite export of Nsight Systems. Tables and columns come and go with its version and
 * its options, so each is looked up by name, and only what an event cannot do without is required.
 */
#include <sys/stat.h>

#include "base/message.h"
#include "import/gpu_profile.h"

enum column {
	START, END, GLOBAL_PID, GLOBAL_TID, DEVICE, STREAM, CORRELATION, BYTES, ADDRESS, FAULTS,
	NAME_ID, DEMANGLED_NAME, SHORT_NAME, TEXT, TEXT_ID, EVENT_TYPE, COPY_KIND, GRAPH_ID, EPOCH,
	DURATION, PID, CUDA_ID, GPU_ID, NAME, NR_COLUMNS,
};

static const char *const column_names[NR_COLUMNS] = {
	"start", "end", "globalPid", "globalTid", "deviceId", "streamId", "correlationId", "bytes",
	"address", "numberOfPageFaults", "nameId", "demangledName", "shortName", "text", "textId",
	"eventType", "copyKind", "graphId", "utcEpochNs", "duration", "pid", "cudaId", "gpuId",
	"name",
};

/* The values of eventType that are read. Those with NVTXT come from a text file of annotations. */
enum {
	NVTX_MARK = 34, NVTX_PUSH_POP = 59, NVTX_START_END = 60,
	NVTXT_MARK = 65, NVTXT_PUSH_POP = 70, NVTXT_START_END = 71,
};

struct export {
	struct gpu_profile *profile;
	sqlite3 *db;
	sqlite3_stmt *strings;
	const char *table;	/* the one that is being read */
	sqlite3_stmt *rows;
	int at[NR_COLUMNS];	/* where it has each column, or -1 */
	bool damaged;		/* its current row lacks something, and the user has been told */
	struct map gpus;	/* the number of a GPU plus 1, by pid and CUDA's number */
	struct map first_gpus;	/* the same, by CUDA's number alone */
	bool renumbered;	/* one CUDA number means different GPUs in different processes */
};

static int unreadable(const struct export *export)
{
	int code = sqlite3_errcode(export->db);

	return complain("cannot read %s: %s%s", export->profile->name,
			shown(sqlite3_errmsg(export->db)),
			code == SQLITE_CORRUPT || code == SQLITE_NOTADB ?
			MORE "it is damaged or cut off; export it again" : "");
}

static void lacks(struct export *export, enum column column, const char *what)
{
	if (!export->damaged)
		complain("%s is damaged, or of an unknown version: in %s, '%s' %s",
			 export->profile->name, export->table, column_names[column], what);
	export->damaged = true;
}

static bool has(const struct export *export, enum column column)
{
	return export->at[column] >= 0 &&
	       sqlite3_column_type(export->rows, export->at[column]) != SQLITE_NULL;
}

static s64 required(struct export *export, enum column column)
{
	if (!has(export, column))
		lacks(export, column, "is missing");
	else if (sqlite3_column_type(export->rows, export->at[column]) != SQLITE_INTEGER)
		lacks(export, column, "is not a whole number");
	else
		return sqlite3_column_int64(export->rows, export->at[column]);
	return 0;
}

static u64 optional(struct export *export, enum column column)
{
	return has(export, column) ? (u64)required(export, column) : GPU_UNKNOWN;
}

static void set_name(struct gpu_row *row, const char *name)
{
	row->name = name;
	row->name_size = strlen(name);
}

static void name_from(struct gpu_row *row, sqlite3_stmt *statement, int column)
{
	row->name = (const char *)sqlite3_column_text(statement, column);
	row->name_size = (size_t)sqlite3_column_bytes(statement, column);
}

/* Names @row by the string whose id is in @column. The name is valid until the next call. */
static void look_up_name(struct export *export, enum column column, struct gpu_row *row)
{
	if (export->strings) {
		sqlite3_reset(export->strings);
		sqlite3_bind_int64(export->strings, 1, required(export, column));
	}
	if (export->strings && sqlite3_step(export->strings) == SQLITE_ROW)
		name_from(row, export->strings, 0);
	else
		lacks(export, column, "names a string that is not in StringIds");
}

/* A global id has the thread in its lowest 24 bits, and the process in the next 24. */
static void read_task(struct export *export, struct gpu_row *row)
{
	bool of_thread = has(export, GLOBAL_TID);
	u64 id = optional(export, of_thread ? GLOBAL_TID : GLOBAL_PID);

	row->pid = id == GPU_UNKNOWN ? 0 : id >> 24 & 0xffffff;
	row->tid = of_thread ? id & 0xffffff : 0;
}

static struct gpu_row read_common(struct export *export, enum row_type type, bool has_end)
{
	struct gpu_row row = gpu_row_new(type);

	row.ns = required(export, START);
	if (has_end && (__builtin_sub_overflow(required(export, END), row.ns, &row.duration_ns) ||
			row.duration_ns == NEVER_ENDED))
		lacks(export, END, "is impossible");
	/* Times count from the session's start, but an export can have the wall clock's instead. */
	if (row.ns >= WALL_CLOCK_MIN)
		row.ns -= MAX(export->profile->wall_ns, 0);
	read_task(export, &row);
	row.detail.correlation = optional(export, CORRELATION);
	return row;
}

static int add(struct export *export, const struct gpu_row *row)
{
	return export->damaged ? -1 : profile_add(export->profile, row);
}

static u64 read_device(struct export *export, u32 pid)
{
	u32 device = (u32)required(export, DEVICE);
	size_t gpu = (size_t)map_get(&export->gpus, thread_key(pid, device));

	return export->renumbered && gpu ? gpu - 1 : device;
}

static struct gpu_row read_work(struct export *export, enum gpu_kind kind)
{
	struct gpu_row row = read_common(export, ROW_GPU, true);

	row.detail.kind = kind;
	row.detail.device = read_device(export, row.pid);
	row.detail.stream = optional(export, STREAM);
	row.detail.bytes = optional(export, BYTES);
	return row;
}

static int add_kernel(struct export *export)
{
	struct gpu_row row = read_work(export, GPU_KERNEL);

	look_up_name(export, has(export, DEMANGLED_NAME) ? DEMANGLED_NAME : SHORT_NAME, &row);
	return add(export, &row);
}

/* Unless it is told otherwise, the profiler times a CUDA graph as a whole, and not its kernels. */
static int add_graph(struct export *export)
{
	struct gpu_row row = read_work(export, GPU_KERNEL);
	char name[64];

	snprintf(name, sizeof(name), "CUDA graph %lld", (long long)required(export, GRAPH_ID));
	set_name(&row, name);
	return add(export, &row);
}

static int add_memcpy(struct export *export)
{
	static const char *const names[] = {
		"Memcpy", "Memcpy HtoD", "Memcpy DtoH", "Memcpy HtoA", "Memcpy AtoH", "Memcpy AtoA",
		"Memcpy AtoD", "Memcpy DtoA", "Memcpy DtoD", "Memcpy HtoH", "Memcpy PtoP",
		"Unified memcpy HtoD", "Unified memcpy DtoH", "Unified memcpy DtoD",
	};
	struct gpu_row row = read_work(export, GPU_MEMCPY);
	u64 kind = optional(export, COPY_KIND);

	set_name(&row, names[kind < ARRAY_SIZE(names) ? kind : 0]);
	return add(export, &row);
}

static int add_memset(struct export *export)
{
	struct gpu_row row = read_work(export, GPU_MEMSET);

	set_name(&row, "Memset");
	return add(export, &row);
}

/* The name of a call ends in the version of CUDA that brought it, as in cudaMalloc_v3020. */
static int add_api_call(struct export *export)
{
	struct gpu_row row = read_common(export, ROW_API, true);
	const char *version;

	look_up_name(export, NAME_ID, &row);
	version = row.name_size ? strrchr(row.name, '_') : NULL;
	if (version && version[1] == 'v' && strlen(version) >= strlen("_v3020") &&
	    !version[2 + strspn(version + 2, "0123456789")])
		row.name_size = (size_t)(version - row.name);
	return add(export, &row);
}

static int add_system_call(struct export *export)
{
	struct gpu_row row = read_common(export, ROW_IOCTL, true);

	look_up_name(export, NAME_ID, &row);
	return row.name_size && !strcmp(row.name, "ioctl") ? add(export, &row) : 0;
}

static int add_nvtx(struct export *export)
{
	s64 type = required(export, EVENT_TYPE);
	bool is_mark = type == NVTX_MARK || type == NVTXT_MARK, ended = has(export, END);
	struct gpu_row row;

	if (!is_mark && type != NVTX_PUSH_POP && type != NVTX_START_END && type != NVTXT_PUSH_POP &&
	    type != NVTXT_START_END)
		return 0;
	row = read_common(export, is_mark ? ROW_MARK : ROW_RANGE, ended && !is_mark);
	if (!is_mark && !ended)
		row.duration_ns = NEVER_ENDED;
	if (has(export, TEXT_ID))
		look_up_name(export, TEXT_ID, &row);
	else if (has(export, TEXT))
		name_from(&row, export->rows, export->at[TEXT]);
	return add(export, &row);
}

static int add_cpu_fault(struct export *export)
{
	struct gpu_row row = read_common(export, ROW_FAULT, false);

	row.detail.address = optional(export, ADDRESS);
	row.detail.faults = 1;
	set_name(&row, "CPU page fault");
	return add(export, &row);
}

static int add_gpu_fault(struct export *export)
{
	struct gpu_row row = read_common(export, ROW_FAULT, true);

	row.detail.device = read_device(export, row.pid);
	row.detail.address = optional(export, ADDRESS);
	row.detail.faults = optional(export, FAULTS);
	set_name(&row, "GPU page fault");
	return add(export, &row);
}

static int read_epoch(struct export *export)
{
	export->profile->wall_ns = required(export, EPOCH);
	return profile_add_span(export->profile, 0, 0);
}

static int read_duration(struct export *export)
{
	return has(export, DURATION) ?
	       profile_state_span(export->profile, 0, required(export, DURATION)) : 0;
}

/* With CUDA_VISIBLE_DEVICES, each process may call another GPU its device 0. */
static int read_gpu_number(struct export *export)
{
	size_t gpu, first;
	u32 device;

	if (!has(export, GPU_ID) || !has(export, PID))
		return 0;
	gpu = (size_t)(u16)required(export, GPU_ID) + 1;
	device = (u32)required(export, CUDA_ID);
	map_put(&export->gpus, thread_key((u32)required(export, PID), device), (void *)gpu);
	first = (size_t)map_get(&export->first_gpus, device);
	export->renumbered |= first && first != gpu;
	map_put(&export->first_gpus, device, (void *)gpu);
	return 0;
}

/* The table lists every thread of the machine, and only those with events are wanted. */
static int name_thread(struct export *export)
{
	struct profile_thread *thread;
	struct gpu_row row = { 0 };

	read_task(export, &row);
	thread = map_get(&export->profile->threads.by_key, thread_key(row.pid, row.tid));
	if (thread && has(export, NAME_ID))
		look_up_name(export, NAME_ID, &row);
	else if (thread && has(export, NAME))
		name_from(&row, export->rows, export->at[NAME]);
	if (thread && row.name_size)
		snprintf(thread->comm, sizeof(thread->comm), "%s", basename(row.name));
	return 0;
}

static const struct {
	const char *name;
	int (*read_row)(struct export *export);
} tables[] = {
	{ "TARGET_INFO_SESSION_START_TIME", read_epoch },
	{ "ANALYSIS_DETAILS", read_duration },
	{ "TARGET_INFO_CUDA_DEVICE", read_gpu_number },
	{ "CUPTI_ACTIVITY_KIND_KERNEL", add_kernel },
	{ "CUPTI_ACTIVITY_KIND_GRAPH_TRACE", add_graph },
	{ "CUPTI_ACTIVITY_KIND_MEMCPY", add_memcpy },
	{ "CUPTI_ACTIVITY_KIND_MEMSET", add_memset },
	{ "CUPTI_ACTIVITY_KIND_RUNTIME", add_api_call },
	{ "CUDA_UM_CPU_PAGE_FAULT_EVENTS", add_cpu_fault },
	{ "CUDA_UM_GPU_PAGE_FAULT_EVENTS", add_gpu_fault },
	{ "NVTX_EVENTS", add_nvtx },
	{ "OSRT_API", add_system_call },
	{ "PROCESSES", name_thread },
	{ "ThreadNames", name_thread },
};

/* This is false for a view, whose query could run for ever. */
static bool has_table(const struct export *export, const char *name)
{
	return !sqlite3_table_column_metadata(export->db, "main", name, NULL, NULL, NULL, NULL,
					      NULL, NULL);
}

static int read_table(struct export *export, int (*read_row)(struct export *export))
{
	char *query __free(free) = xasprintf("SELECT * FROM %s", export->table);
	int err = 0;

	if (sqlite3_prepare_v2(export->db, query, -1, &export->rows, NULL))
		return unreadable(export);
	memset(export->at, 0xff, sizeof(export->at));
	for (int i = 0; i < sqlite3_column_count(export->rows); i++) {
		int column = match_string(column_names, NR_COLUMNS,
					  sqlite3_column_name(export->rows, i));

		if (column >= 0)
			export->at[column] = i;
	}
	while (!err && sqlite3_step(export->rows) == SQLITE_ROW)
		err = read_row(export) || export->damaged ? -1 : 0;
	return sqlite3_finalize(export->rows) ? unreadable(export) : err;
}

static int is_not_ok(void *unused, int count, char **values, char **names)
{
	return !values[0] || strcmp(values[0], "ok");
}

/* SQLite takes the missing part of a last page for zeros, so that is checked here. */
static int check_whole(struct export *export, const char *path)
{
	int result = sqlite3_exec(export->db, "PRAGMA quick_check(1)", is_not_ok, NULL, NULL);
	sqlite3_stmt *query;
	struct stat status;
	bool whole;

	if ((result && result != SQLITE_ABORT) ||
	    sqlite3_prepare_v2(export->db, "PRAGMA page_size", -1, &query, NULL))
		return unreadable(export);
	whole = !result && sqlite3_step(query) == SQLITE_ROW && !stat(path, &status) &&
		status.st_size % sqlite3_column_int(query, 0) == 0;
	sqlite3_finalize(query);
	return whole ? 0 : complain("%s is damaged or cut off; export it again",
				    export->profile->name);
}

static int read_export(struct export *export, const char *path)
{
	bool has_strings;

	sqlite3_db_config(export->db, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, NULL);
	sqlite3_limit(export->db, SQLITE_LIMIT_LENGTH, 64 << 20);
	if (check_whole(export, path))
		return -1;
	has_strings = has_table(export, "StringIds");
	if (!has_strings && !has_table(export, tables[0].name))
		return complain("%s is not a kftrace recording, nor an export of Nsight Systems"
				MORE "make one with: nsys export --type sqlite FILE.nsys-rep",
				export->profile->name);
	/* One transaction spares each lookup of a string the locking of the file. */
	if (sqlite3_exec(export->db, "BEGIN", NULL, NULL, NULL) ||
	    (has_strings &&
	     sqlite3_prepare_v2(export->db, "SELECT value FROM StringIds WHERE id = ?",
					       -1, &export->strings, NULL)))
		return unreadable(export);
	for (size_t i = 0; i < ARRAY_SIZE(tables); i++) {
		export->table = tables[i].name;
		if (has_table(export, export->table) && read_table(export, tables[i].read_row))
			return -1;
	}
	return 0;
}

int nsys_import(struct gpu_profile *profile, const char *path)
{
	/* SQLite gives a meaning of its own to names such as ":memory:" and "file:x". */
	char *plain __free(free) = xasprintf("%s%s", *path == '/' ? "" : "./", path);
	struct export export = { .profile = profile };
	int err = sqlite3_open_v2(plain, &export.db, SQLITE_OPEN_READONLY | SQLITE_OPEN_NOMUTEX,
				  NULL) ? unreadable(&export) : read_export(&export, plain);

	sqlite3_finalize(export.strings);
	sqlite3_close(export.db);
	map_clear(&export.gpus, NULL);
	map_clear(&export.first_gpus, NULL);
	return err;
}
