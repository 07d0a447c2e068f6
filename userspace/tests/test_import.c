// SPDX-License-Identifier: GPL-2.0
/* The importers of PyTorch's traces and of Nsight Systems' exports, through "report". */
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include "base/file.h"
#include "base/memory.h"
#include "tests/gpu_files.h"

#define KERNEL(ts, dur) \
	"{'ph': 'X', 'cat': 'kernel', 'name': 'gemm', 'pid': 1, 'tid': 9, 'ts': " ts ", 'dur': " dur \
	", 'args': {'grid': [1, {'device': 5}], 'device': 1, 'stream': 9, 'correlation': 4}}"
#define LAUNCH \
	"{'args': {'correlation': 4}, 'ph': 'X', 'cat': 'cuda_runtime', 'name': 'cudaLaunchKernel'," \
	" 'pid': 7, 'tid': 8, 'ts': 0, 'dur': 2.5}"

static void refuses(const char *path, const char *message)
{
	char *words __free(free) = xasprintf("report --json -i %s", path);

	run_verb(words, EXIT_FAILURE);
	assert_contains(said, message);
	assert_string_equal(printed, "");
}

static void a_kernel_has_its_launcher_and_exact_times(void **state)
{
	write_torch("t.json", KERNEL("4203669603771.647", "6.881") "," LAUNCH ",\n"
		    "{'ph': 'M', 'name': 'thread_name', 'pid': 7, 'tid': 8,\n"
		    " 'args': {'name': 'thread 8 (pt_main)'}}");
	run_verb("report --json t.json", 0);
	assert_printed("'start_wall':'2026-01-01T00:00:00.000000001Z','start_monotonic_ns':null");
	assert_printed("{'type':'api','ts':0,'cpu':null,'pid':7,'tid':8,'comm':'pt_main','flags':null,\n"
		       "'name':'cudaLaunchKernel','duration_ns':2500,'correlation':4,'launched':1}\n"
		       "{'type':'gpu','ts':4203669603771647,'cpu':null,'pid':7,'tid':8,\n"
		       "'comm':'pt_main','flags':null,'kind':'kernel','name':'gemm','duration_ns':6881,\n"
		       "'device':1,'correlation':4,'stream':9,'bytes':null,'launch_ts':0}\n");
	assert_string_equal(said, "");
}

static void every_spelling_of_a_time_is_exact(void **state)
{
	static const char *const times[][2] = {
		{ "1767225600000000.001", "1767225600000000001" }, { "1.5e3", "1500000" },
		{ "1e-03", "1" }, { "0.0004", "0" }, { "0.0005", "1" }, { "12.3456", "12346" },
		{ "17672256E+8", "1767225600000000000" }, { "'77'", "77000" }, { "1e-999", "0" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(times); i++) {
		char *events __free(free) = xasprintf(KERNEL("0", "%s"), times[i][0]);
		char *wanted __free(free) = xasprintf("'duration_ns':%s,", times[i][1]);

		write_torch("t.json", events);
		run_verb("report --json t.json", 0);
		assert_printed(wanted);
		assert_printed("'pid':null,'tid':null,'comm':null");
	}
}

static void an_old_trace_has_other_categories_and_no_base(void **state)
{
	write_text_file("t.json", "\xef\xbb\xbf\r\n{\"traceEvents\": [\r\n"
			"{\"ph\": \"X\", \"cat\": \"Kernel\", \"name\": \"k\\n\xff\", \"pid\": 0,\n"
			" \"tid\": \"stream 7\", \"ts\": 1767225600000002, \"dur\": 1},\r\n"
			"{\"ph\": \"X\", \"cat\": \"Operator\", \"name\": \"ProfilerStep#3\",\n"
			" \"pid\": 7, \"tid\": \"8\", \"ts\": 1767225600000000, \"dur\": 5}]}\r\n");
	run_verb("report t.json", 0);
	assert_contains(printed,
			"<...>-8       [---] -----     0.000000: tracing_mark_write: B|Pro");
	assert_contains(printed, "0.000002: GPU 0, 1.00 us: k\\x0a\\xff\n");
	run_verb("report --json t.json", 0);
	assert_printed("'start_wall':'2026-01-01T00:00:00.000000000Z'");
}

static void ranges_that_share_a_time_nest(void **state)
{
	static const char *const order[] = {
		"B|open", "B|relu", "B|first", " B|mark", "E|first", "B|last", "E|last", "E|relu",
		"B|next", "E|next", "B|(unnamed)", "E|(unnamed)",
	};
	const char *at;

	write_nsys("n.sqlite", NSYS_TABLES "INSERT INTO NVTX_EVENTS VALUES\n"
		   "(20, 30, 59, 'next', NULL, 7), (10, 20, 59, 'last', NULL, 7),\n"
		   "(0, 10, 59, 'first', NULL, 7), (0, 20, 60, NULL, 4, 7), (30, 30, 59, '', NULL, 7),\n"
		   "(0, NULL, 59, 'open', NULL, 7), (5, NULL, 34, 'B|mark', NULL, 7),\n"
		   "(5, NULL, 75, 'a domain', NULL, 7)");
	run_verb("report n.sqlite", 0);
	at = printed;
	for (size_t i = 0; i < ARRAY_SIZE(order); i++) {
		at = strstr(at, "write: ") + strlen("write: ");
		assert_memory_equal(at, order[i], strlen(order[i]));
	}
	assert_int_equal(times_printed("write: "), ARRAY_SIZE(order));
}

static void an_export_gives_each_kind_of_work(void **state)
{
	write_nsys("n.sqlite", NSYS_TABLES
		   "CREATE TABLE CUPTI_ACTIVITY_KIND_MEMCPY(start, end, deviceId, bytes, copyKind);\n"
		   "CREATE TABLE CUPTI_ACTIVITY_KIND_MEMSET(start, end, deviceId, bytes);\n"
		   "CREATE TABLE CUPTI_ACTIVITY_KIND_GRAPH_TRACE(start, end, deviceId, graphId);\n"
		   "CREATE TABLE CUDA_UM_CPU_PAGE_FAULT_EVENTS(start, globalPid, address);\n"
		   "CREATE TABLE CUDA_UM_GPU_PAGE_FAULT_EVENTS(start, end, globalPid, deviceId, address,\n"
		   " numberOfPageFaults);\n"
		   "INSERT INTO CUPTI_ACTIVITY_KIND_MEMCPY VALUES(1, 3, 0, 4200595456, 11);\n"
		   "INSERT INTO CUPTI_ACTIVITY_KIND_MEMSET VALUES(2, 5, 1, 4);\n"
		   "INSERT INTO CUPTI_ACTIVITY_KIND_GRAPH_TRACE VALUES(3, 7, 0, 12);\n"
		   "INSERT INTO CUDA_UM_CPU_PAGE_FAULT_EVENTS VALUES(4, 7 << 24, 4096);\n"
		   "INSERT INTO CUDA_UM_GPU_PAGE_FAULT_EVENTS VALUES(5, 9, 7 << 24, 1, 8192, 30);\n"
		   "INSERT INTO OSRT_API VALUES(6, 7, 8, 3);");
	run_verb("report --json n.sqlite", 0);
	assert_printed("'kind':'memcpy','name':'Unified memcpy HtoD','duration_ns':2,'device':0,\n"
		       "'correlation':null,'stream':null,'bytes':4200595456,'launch_ts':null}");
	assert_printed("'kind':'memset','name':'Memset','duration_ns':3,'device':1,");
	assert_printed("'kind':'kernel','name':'CUDA graph 12','duration_ns':4,");
	assert_printed("'pid':7,'tid':null,'comm':null,'flags':null,'kind':'cpu','name':'CPU page fault',\n"
		       "'duration_ns':0,'device':null,'address':'0x1000','count':1}");
	assert_printed("'duration_ns':4,'device':1,'address':'0x2000','count':30}");
	assert_int_equal(times_printed("\n"), 6);
}

static void processes_share_correlations_and_device_numbers(void **state)
{
	write_nsys("n.sqlite", NSYS_TABLES
		   "CREATE TABLE TARGET_INFO_CUDA_DEVICE(gpuId, cudaId, pid);\n"
		   "INSERT INTO TARGET_INFO_CUDA_DEVICE VALUES(2, 0, 7), (5, 0, 9);\n"
		   "INSERT INTO CUPTI_ACTIVITY_KIND_RUNTIME VALUES(1, 9, 1 << 48 | 7 << 24 | 8, 4, 2),\n"
		   " (2, 8, 1 << 48 | 7 << 24 | 8, 4, 5), (3, 4, 1 << 48 | 9 << 24 | 9, 4, 2);\n"
		   "INSERT INTO CUPTI_ACTIVITY_KIND_KERNEL VALUES(10, 11, 0, 7, 4, 1 << 48 | 9 << 24, 4),\n"
		   " (12, 13, 0, 7, 4, 1 << 48 | 7 << 24, 1), (14, 15, 0, 7, 4, 1 << 48 | 7 << 24, 1)");
	run_verb("report --json n.sqlite", 0);
	assert_printed("'name':'cudaLaunchKernel','duration_ns':8,'correlation':4,'launched':2}");
	assert_printed("'name':'poll','duration_ns':6,'correlation':4,'launched':0}");
	assert_printed("'pid':9,'tid':9,'comm':null,'flags':null,'kind':'kernel','name':'relu',\n"
		       "'duration_ns':1,'device':5,'correlation':4,'stream':7,'bytes':null,'launch_ts':3}");
	assert_int_equal(times_printed("'device':2,'correlation':4,'stream':7,'bytes':null,\n"
				       "'launch_ts':1}"), 2);
}

static void names_past_the_memory_for_them_are_whole(void **state)
{
	write_nsys("n.sqlite", NSYS_TABLES "WITH n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n\n"
		   " WHERE i < 300) INSERT INTO NVTX_EVENTS SELECT i, NULL, 34,\n"
		   " hex(zeroblob(30000)) || '<' || i || '>', NULL, 7 FROM n");
	run_verb("report --json --from 299ns n.sqlite", 0);
	assert_printed("0000<299>");
	assert_printed("0000<300>");
	assert_in_range(strlen(printed), 120000, 121000);
}

/* Cuts the file at every @step bytes. No such part may pass for the whole. */
static void refuses_each_start(const char *path, off_t step)
{
	char *words __free(free) = xasprintf("report %s", path);
	struct stat status;

	run_verb(words, 0);
	stat(path, &status);
	for (off_t size = status.st_size - 1; size > 20; size -= step) {
		assert_int_equal(truncate(path, size), 0);
		refuses(path, "cut off");
	}
}

static void a_cut_file_is_refused(void **state)
{
	char *text __free(free) = NULL;
	gzFile packed = gzopen("t.json.gz", "w");

	write_torch("t.json", KERNEL("1", "2") "," LAUNCH);
	assert_int_equal(file_read("t.json", &text), 0);
	gzputs(packed, text);
	gzclose(packed);
	refuses_each_start("t.json", 3);
	refuses_each_start("t.json.gz", 3);
	write_nsys("n.sqlite", NSYS_TABLES);
	refuses_each_start("n.sqlite", 1365);
}

static void damage_is_named(void **state)
{
	char deep[1100] = "";

	write_torch("t.json", KERNEL("1", "2") ",," LAUNCH);
	refuses("t.json", "t.json is damaged\n         at byte ");
	write_torch("t.json", LAUNCH "," KERNEL("'soon'", "2"));
	refuses("t.json", "event 2 has no valid 'ts'");
	write_torch("t.json", KERNEL("1", "null"));
	refuses("t.json", "event 1 has no valid 'dur'");
	write_torch("t.json", KERNEL("1e30", "1"));
	refuses("t.json", "no valid 'ts'");
	write_torch("t.json", memset(deep, '[', sizeof(deep) - 1));
	refuses("t.json", "nested more than 1000 levels");
	write_nsys("n.sqlite", NSYS_TABLES
		   "INSERT INTO CUPTI_ACTIVITY_KIND_KERNEL VALUES(1, 2, 0, 0, 0, 0, 99)");
	refuses("n.sqlite", "'demangledName' names a string that is not in StringIds");
	write_nsys("n.sqlite", NSYS_TABLES "INSERT INTO OSRT_API VALUES(1.5, 2, 7, 3)");
	refuses("n.sqlite", "in OSRT_API, 'start' is not a whole number");
	write_nsys("n.sqlite", NSYS_TABLES
		   "INSERT INTO NVTX_EVENTS VALUES(1, 2, 59, hex(zeroblob(40000)), NULL, 7)");
	refuses("n.sqlite", "a name of 80000 bytes, and the limit is 65000");
	write_torch("t.json", KERNEL("1", "-2") "," LAUNCH);
	run_verb("report --json t.json", 0);
	assert_contains(said, "events left out, since they end before they begin: 1");
	assert_int_equal(times_printed("'type':'gpu'"), 0);
}

static void another_kind_of_file_gets_a_way_out(void **state)
{
	write_text_file("it's.nsys-rep", "NVIDIA Tegra Profiler Report 2022");
	refuses("it's.nsys-rep",
		"nsys export --type sqlite -o $'it\\x27s.sqlite' $'it\\x27s.nsys-rep'");
	write_text_file("a.nsys-rep", "of a later version");
	refuses("a.nsys-rep", "nsys export --type sqlite -o a.sqlite a.nsys-rep");
	write_text_file("x", "\3757zXZ");
	refuses("x", "unpack it with unxz");
	write_text_file("x", "\xff\xfe{");
	refuses("x", "UTF-16");
	write_text_file("x", "{\"type\":\"header\"}\n{\"type\":\"entry\"}\n");
	refuses("x", "is not a kftrace recording, nor a trace of PyTorch's profiler");
	write_torch("x", "{'ph': 'X', 'cat': 'call', 'name': 'f', 'ts': 1, 'dur': 1}");
	refuses("x", "save one with export_chrome_trace()");
	write_nsys("x", "CREATE TABLE calls(func)");
	refuses("x", "nor an export of Nsight Systems");
	write_nsys("x", NSYS_TABLES);
	refuses("x -i ./x", "./x is given twice");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_kernel_has_its_launcher_and_exact_times),
		cmocka_unit_test(every_spelling_of_a_time_is_exact),
		cmocka_unit_test(an_old_trace_has_other_categories_and_no_base),
		cmocka_unit_test(ranges_that_share_a_time_nest),
		cmocka_unit_test(an_export_gives_each_kind_of_work),
		cmocka_unit_test(processes_share_correlations_and_device_numbers),
		cmocka_unit_test(names_past_the_memory_for_them_are_whole),
		cmocka_unit_test(a_cut_file_is_refused),
		cmocka_unit_test(damage_is_named),
		cmocka_unit_test(another_kind_of_file_gets_a_way_out),
	};

	return cmocka_run_group_tests_name("import", tests, gpu_files_set_up, gpu_files_tear_down);
}
