// SPDX-License-Identifier: GPL-2.0
/* A profile beside a recording: their clocks, their threads, and iterations that span both. */
#include "base/bytes.h"
#include "base/memory.h"
#include "tests/gpu_files.h"

#define ROW_TID(pid, tid)	"(" #pid " << 24 | " #tid ")"

static const u32 ioctl_starts[] = { 100000, 350000, 420000, 800000, 910000 };

static union block block;

static int set_up(void **state)
{
	block_begin(&block, 0, MONOTONIC_NS);
	return 0;
}

static void call(u32 func, u32 from, u32 to)
{
	block_call(&block, from, func, 0, KFT_CALL_RETURNS, 0);
	block_exit(&block, to, func, 0, from, 0);
}

static void record_ioctls(u32 pid)
{
	block_task(&block, pid, pid, "train");
	for (size_t i = 0; i < ARRAY_SIZE(ioctl_starts); i++)
		call(FUNC_IOCTL, ioctl_starts[i], ioctl_starts[i] + 5000);
}

/* Process 7 makes those ioctls, by a clock that is @early_ns early, and a mark at 500 us. */
static void profile_ioctls(int early_ns)
{
	struct bytes sql = { 0 };

	bytes_printf(&sql,
		     NSYS_TABLES "INSERT INTO NVTX_EVENTS VALUES(%d, NULL, 34, 'm', NULL, %s);",
		     500000 - early_ns, ROW_TID(7, 7));
	for (size_t i = 0; i < ARRAY_SIZE(ioctl_starts); i++)
		bytes_printf(&sql, "INSERT INTO OSRT_API VALUES(%d, %d, " ROW_TID(7, 7) ", 3);",
			     (int)ioctl_starts[i] - 1000 - early_ns,
			     (int)ioctl_starts[i] + 6000 - early_ns);
	write_nsys("n.sqlite", (char *)sql.data);
	bytes_free(&sql);
}

static void shared_ioctls_correct_the_clock(void **state)
{
	record_ioctls(7);
	write_recording("r.kft", &block, NULL);
	profile_ioctls(-3000000);
	run_verb("report --json -i r.kft -i n.sqlite", 0);
	assert_contains(said, "n.sqlite agrees with the recording's clock to within 1.0 us, ");
	assert_contains(said, "moved by -3000.0 us\n         5 of 5 ioctls and ranges");
	assert_printed("'matched':5,'offset_ns':-3000000,'drift_ns':0,'error_ns':1000}");
	assert_printed("{'type':'marker','ts':500000,'cpu':null,'pid':7,'tid':7,'comm':'train'");
}

static void files_of_different_times_are_refused(void **state)
{
	record_ioctls(7);
	write_recording("r.kft", &block, NULL);
	write_nsys("n.sqlite", NSYS_TABLES
		   "UPDATE TARGET_INFO_SESSION_START_TIME SET utcEpochNs = utcEpochNs + 11000000");
	run_verb("report r.kft n.sqlite", EXIT_FAILURE);
	assert_contains(said, "n.sqlite and r.kft do not overlap in time\n"
			"         the first is from 2026-01-01 00:00:00.011 to");
	assert_contains(said, "the second from 2026-01-01 00:00:00.000 to 2026-01-01 00:00:00.010");
	assert_string_equal(printed, "");
	write_nsys("n.sqlite", NSYS_TABLES "DROP TABLE TARGET_INFO_SESSION_START_TIME");
	run_verb("report n.sqlite r.kft", EXIT_FAILURE);
	assert_contains(said, "does not say when it was made");
	run_verb("report --json n.sqlite", 0);
	assert_printed("'start_wall':null");
}

static void a_missing_or_empty_profile_is_not_passed_over(void **state)
{
	write_recording("r.kft", &block, NULL);
	run_verb("report -i none.sqlite -i r.kft", EXIT_FAILURE);
	assert_string_equal(said, "kftrace: cannot read none.sqlite: No such file or directory\n");
	write_text_file("empty.json", "");
	run_verb("report r.kft empty.json", EXIT_FAILURE);
	assert_contains(said, "empty.json is cut off after 0 events");
	write_text_file("empty.sqlite", "");
	run_verb("report -i empty.sqlite -i r.kft", EXIT_FAILURE);
	assert_contains(said, "nor an export of Nsight Systems");
}

#define STEP(pid, tid, ts, dur) \
	"{'ph': 'X', 'cat': 'user_annotation', 'name': 'ProfilerStep#1', 'pid': " #pid \
	", 'tid': " #tid ", 'ts': " #ts ", 'dur': " #dur "}"

static void listed_ids_match_a_thread_in_a_container(void **state)
{
	/* The host's own task 7 and another container's must not be taken for it. */
	block_task(&block, 7, 7, "kworker");
	call(FUNC_FAULT, 10, 20);
	block_task(&block, 501, 500, "train");
	call(FUNC_FAULT, 30, 40);
	write_recording("r.kft", &block, (const char *[]){
		"300 300 7 7", "301 300 8 7", "500 500 7 7", "501 500 8 7", "3", NULL
	});
	write_torch("t.json", STEP(7, 7, 0, 5) "," STEP(7, 8, 1, 5));
	run_verb("report --json r.kft t.json", 0);
	assert_contains(said, "its process 7 is 500 in the recording");
	assert_contains(said, "r.kft lacks up to 3 ids in containers");
	assert_contains(said, "by the wall clock alone, to an unknown error: it shares no ioctl");
	assert_printed("'ts':0,'cpu':null,'pid':500,'tid':500,'comm':null");
	assert_printed("'ts':1000,'cpu':null,'pid':500,'tid':501,'comm':'train'");
}

static void only_ioctls_tell_two_containers_apart(void **state)
{
	block_task(&block, 300, 300, "train");
	call(FUNC_IOCTL, 10, 9000);
	record_ioctls(500);
	write_recording("r.kft", &block, (const char *[]){ "300 300 7 7", "500 500 7 7", NULL });
	profile_ioctls(20000);
	run_verb("report r.kft n.sqlite", 0);
	assert_contains(said, "its process 7 is 500 in the recording");
	write_torch("t.json", STEP(7, 7, 0, 5));
	run_verb("report --json r.kft t.json", 0);
	assert_contains(said, "several containers have a process 7, so it is matched to none");
	assert_printed("'pid':7,'tid':7");
}

static void ioctls_match_a_thread_without_a_list_of_ids(void **state)
{
	block_task(&block, 7, 7, "kworker");
	call(FUNC_FAULT, 10, 20);
	record_ioctls(500);
	write_recording("r.kft", &block, NULL);
	profile_ioctls(20000);
	run_verb("report --json r.kft n.sqlite", 0);
	assert_printed("{'type':'marker','ts':500000,'cpu':null,'pid':500,'tid':500,'comm':'train'");
}

static void a_range_that_both_have_counts_once(void **state)
{
	block_marker(&block, 101000, "B|step");
	block_marker(&block, 299000, "E|step");
	write_recording("r.kft", &block, NULL);
	write_nsys("n.sqlite", NSYS_TABLES "INSERT INTO NVTX_EVENTS VALUES\n"
		   "(150000, 350000, 59, 'step', NULL, " ROW_TID(7, 8) "),\n"
		   "(160000, 170000, 59, 'other', NULL, " ROW_TID(7, 8) ")");
	run_verb("report --json r.kft n.sqlite", 0);
	assert_contains(said, "moved by -50.0 us");
	assert_int_equal(times_printed("|step"), 2);
	assert_int_equal(times_printed("|other"), 2);
}

#define WORK(pid, device, from, to, name) \
	"INSERT INTO CUPTI_ACTIVITY_KIND_KERNEL VALUES(" #from "," #to "," #device ", 7, NULL, " \
	ROW_TID(pid, 0) "," #name ");"
#define RANGE(pid, from, to) \
	"INSERT INTO NVTX_EVENTS VALUES(" #from "," #to ", 59, 'step', NULL, " ROW_TID(pid, pid) ");"
#define LASTS(ns) \
	"CREATE TABLE ANALYSIS_DETAILS(duration); INSERT INTO ANALYSIS_DETAILS VALUES(" #ns ");"

static void a_process_has_its_own_kernels_and_devices(void **state)
{
	write_nsys("n.sqlite", NSYS_TABLES RANGE(7, 0, 100) RANGE(9, 0, 200) WORK(7, 0, 10, 30, 1)
		   WORK(7, 0, 20, 40, 1) WORK(7, 0, 90, 150, 4) WORK(9, 1, 0, 50, 4)
		   WORK(9, 0, 50, 60, 4) WORK(7, 0, 300, 310, 1));
	run_verb("profile --json --iterations step n.sqlite", 0);
	assert_printed("'total_ns':100,'span_ns':50,'span_percent':50.000,'launches':3,'mean_ns':33,\n"
		       "'overhead_ns':50,");
	assert_printed("'spans':[{'name':'gemm','total_ns':40,'total_percent':40.000,'launches':2,\n"
		       "'mean_ns':20},{'name':'relu','total_ns':10,'total_percent':10.000,'launches':1,\n"
		       "'mean_ns':60}]");
	assert_printed("'devices':[{'device':0,'busy_ns':50,'busy_percent':50.000,'idle_ns':50,\n"
		       "'idle_percent':50.000,'gap_count':3,");
	/* Only one of the two iterations had this device, in the average too. */
	assert_int_equal(times_printed("{'device':1,'busy_ns':50,'busy_percent':25.000"), 2);
	assert_contains(said, "kernels that began in no range of their process: 1");
}

static void time_outside_the_profile_is_not_idle(void **state)
{
	block_marker(&block, 100, "B|step");
	block_marker(&block, 150, "S|matmul|20");
	block_marker(&block, 200, "E|step");
	block_marker(&block, 300, "B|step");
	block_marker(&block, 900, "E|step");
	write_recording("r.kft", &block, NULL);
	write_nsys("n.sqlite", NSYS_TABLES WORK(7, 0, 110, 200, 1) LASTS(400));
	run_verb("profile --json --iterations step r.kft n.sqlite", 0);
	assert_printed("'incomplete':true,'total_ns':600,'span_ns':0,'span_percent':0.000,'launches':0,\n"
		       "'mean_ns':null,'overhead_ns':null");
	assert_printed("'busy_ns':0,'busy_percent':0.000,'idle_ns':100,");
	assert_printed("'iterations':1,'min_ns':100,'max_ns':100,'bottleneck':'spans'");
	assert_contains(said, "since not all the files cover their time: 1");
	assert_contains(said, "spans left out, since the profile has the GPU's times: 1");
}

static void profiles_in_a_row_cover_their_own_iterations(void **state)
{
	record_ioctls(7);
	write_recording("r.kft", &block, NULL);
	write_nsys("a.sqlite", NSYS_TABLES RANGE(7, 0, 100) WORK(7, 0, 10, 30, 1) LASTS(200));
	write_nsys("b.sqlite", NSYS_TABLES RANGE(7, 0, 100) WORK(7, 0, 10, 70, 1) LASTS(200)
		   "UPDATE TARGET_INFO_SESSION_START_TIME SET utcEpochNs = utcEpochNs + 1000");
	run_verb("profile --json --iterations step r.kft a.sqlite b.sqlite", 0);
	assert_printed("'devices':[{'device':0,'file':'b.sqlite','busy_ns':60,");
	assert_printed("'iterations':2,'min_ns':100,'max_ns':100,'bottleneck':'overhead',\n"
		       "'total_ns':100,'span_ns':40,");
	assert_null(strstr(said, "both have"));
}

static void profiles_at_once_are_told_apart(void **state)
{
	write_nsys("a.sqlite", NSYS_TABLES RANGE(7, 0, 100) WORK(7, 0, 10, 30, 1));
	write_nsys("b.sqlite", NSYS_TABLES RANGE(9, 0, 100) WORK(9, 0, 10, 70, 1));
	run_verb("profile a.sqlite b.sqlite", 0);
	assert_contains(printed, "60 ns  100.0%                       GPU 0 of b.sqlite busy\n");
	run_verb("profile --iterations step a.sqlite b.sqlite", 0);
	assert_contains(printed, "70 ns  GPU 0 of a.sqlite: nothing seen");
	assert_string_equal(said, "");
	write_nsys("b.sqlite", NSYS_TABLES RANGE(7, 0, 100));
	run_verb("report a.sqlite b.sqlite", 0);
	assert_contains(said, "a.sqlite and b.sqlite both have a process 7");
}

static void overlapping_ranges_keep_their_own_ends(void **state)
{
	write_nsys("n.sqlite", NSYS_TABLES RANGE(7, 0, 100) RANGE(7, 70, 170));
	run_verb("profile --json --iterations step n.sqlite", 0);
	assert_printed("'iterations':1,'min_ns':100,'max_ns':100,");
	assert_contains(said, "ranges left out, since they hold another of that name: 1");
	run_verb("export --format perfetto n.sqlite", 0);
	assert_int_equal(times_printed("'name':'step','args':{'duration_ns':100}"), 2);
}

static void an_export_may_have_the_wall_clocks_times(void **state)
{
	record_ioctls(7);
	write_recording("r.kft", &block, NULL);
	write_nsys("n.sqlite", NSYS_TABLES
		   WORK(7, 0, 1767225600000000011, 1767225600000000031, 1) LASTS(200));
	run_verb("report --json r.kft n.sqlite", 0);
	assert_printed("{'type':'gpu','ts':10,");
	assert_printed("'name':'gemm','duration_ns':20,");
}

static void slower_than_keeps_the_slow_kernels(void **state)
{
	record_ioctls(7);
	write_recording("r.kft", &block, NULL);
	write_nsys("n.sqlite", NSYS_TABLES WORK(7, 0, 10, 30, 1) WORK(7, 0, 40, 90, 4));
	for (int i = 0; i < 2; i++) {
		run_verb(i ? "report --slower-than 20ns n.sqlite" :
			     "report --slower-than 20ns n.sqlite r.kft", 0);
		assert_contains(printed, "50 ns: relu");
		assert_null(strstr(printed, "gemm"));
	}
}

static void every_reader_takes_a_profile(void **state)
{
	static const char *const verbs[] = {
		"report", "report --open", "profile", "profile --json", "graph",
		"export --format folded", "export --format flame", "export --format html",
		"export --format csv", "export -o out.db", "export --format perfetto",
	};

	record_ioctls(7);
	write_recording("r.kft", &block, NULL);
	write_nsys("n.sqlite", NSYS_TABLES RANGE(7, 0, 100) WORK(7, 0, 10, 30, 1));
	for (size_t i = 0; i < ARRAY_SIZE(verbs); i++) {
		char *alone __free(free) = xasprintf("%s -i n.sqlite", verbs[i]);
		char *beside __free(free) = xasprintf("%s -i n.sqlite -i r.kft", verbs[i]);

		run_verb(alone, 0);
		run_verb(beside, 0);
		assert_contains(said, "n.sqlite is placed by the wall clock alone");
	}
	run_verb("errors r.kft n.sqlite", 0);
	run_verb("errors n.sqlite", EXIT_FAILURE);
	assert_contains(said, "add the recording that was made beside it");
	run_verb("profile r.kft n.sqlite", 0);
	assert_contains(printed, "my_ioctl\n");
	assert_contains(printed, "20 ns  100.0%         1      20 ns  kernels: gemm\n");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test_setup(shared_ioctls_correct_the_clock, set_up),
		cmocka_unit_test_setup(files_of_different_times_are_refused, set_up),
		cmocka_unit_test_setup(a_missing_or_empty_profile_is_not_passed_over, set_up),
		cmocka_unit_test_setup(listed_ids_match_a_thread_in_a_container, set_up),
		cmocka_unit_test_setup(only_ioctls_tell_two_containers_apart, set_up),
		cmocka_unit_test_setup(ioctls_match_a_thread_without_a_list_of_ids, set_up),
		cmocka_unit_test_setup(a_range_that_both_have_counts_once, set_up),
		cmocka_unit_test_setup(a_process_has_its_own_kernels_and_devices, set_up),
		cmocka_unit_test_setup(time_outside_the_profile_is_not_idle, set_up),
		cmocka_unit_test_setup(profiles_in_a_row_cover_their_own_iterations, set_up),
		cmocka_unit_test_setup(profiles_at_once_are_told_apart, set_up),
		cmocka_unit_test_setup(overlapping_ranges_keep_their_own_ends, set_up),
		cmocka_unit_test_setup(an_export_may_have_the_wall_clocks_times, set_up),
		cmocka_unit_test_setup(slower_than_keeps_the_slow_kernels, set_up),
		cmocka_unit_test_setup(every_reader_takes_a_profile, set_up),
	};

	return cmocka_run_group_tests_name("import_join", tests, gpu_files_set_up,
					   gpu_files_tear_down);
}
