// SPDX-License-Identifier: GPL-2.0
/*
 * The arrows, the states and the GPU's rows of a timeline, where events are missing or do not fit.
 * The host case export-perfetto has the Perfetto UI read both formats.
 */
#include "commands/select.h"
#include "tests/steps.h"
#include "tests/test.h"
#include "views/perfetto.h"
#include "views/perfetto_format.h"

#define EVENTS_MAX	80

#define SLICE(tid, from, length, category, name) \
	"\"tid\":" #tid ",\"ts\":" #from ",\"dur\":" #length ",\"cat\":\"" category "\",\"name\":\"" name "\""
#define ARROW(phase, tid, ts)	"\"" phase "\",\"pid\":7,\"tid\":" #tid ",\"ts\":" #ts ",\"cat\":\"flow\""

static const char names[] = "image 0 vmlinux 0 0 0 -\nffffffff81000000 10 t a\n";

static union block blocks[2];
static struct kft_event events[EVENTS_MAX];
static struct gpu_detail details[EVENTS_MAX];
static size_t nr_events;
static struct selection selection;
static struct bytes output;

static int begin(void **state)
{
	block_begin(&blocks[0], 0, 0);
	block_begin(&blocks[1], 1, 0);
	block_task(&blocks[1], 9, 7, "dog");
	block_marker(&blocks[1], 0, "start");
	nr_events = 0;
	selection_free(&selection);
	selection = (struct selection){ 0 };
	return 0;
}

static void write_format(const struct perfetto_format *format)
{
	struct source *source = blocks_source(blocks, ARRAY_SIZE(blocks), names);
	struct perfetto timeline = { .format = format, .out = writer_open_bytes(&output) };

	output.size = 0;
	source->info.graph = true;
	source->info.sched = true;
	events_add_stream(source, events, nr_events);
	timeline.zero_ns = source_wall_start_ns(source);
	perfetto_add(&timeline, source, &selection);
	perfetto_finish(&timeline);
	put_char(timeline.out, '\0');
	assert_int_equal(writer_close(timeline.out), 0);
	source_close(source);
}

/*
 * Returns the JSON, with the states added as the slices that pftrace has for a second recording.
 * That format is written too, for the sanitizers.
 */
static const char *export(void)
{
	struct perfetto_format with_states = perfetto_json;

	with_states.has_states = true;
	write_format(&perfetto_pftrace);
	write_format(&perfetto_json);
	assert_null(strstr((const char *)output.data, "\"state\""));
	write_format(&with_states);
	return (const char *)output.data;
}

static int count(const char *text, const char *part)
{
	int found = 0;

	for (; (text = strstr(text, part)); text++)
		found++;
	return found;
}

static void enter(u32 ticks)
{
	block_call(blocks, ticks, 0, 0, KFT_CALL_RETURNS, 1);
}

static void sched(u32 cpu, u32 ticks, enum kft_sched_what what)
{
	block_add_sched(&blocks[cpu], ticks, 0, (struct kft_sched){ .what = what, .tid = 8 });
}

static void step(u32 cpu, u32 ticks, enum kft_handoff_what what, u64 id)
{
	block_add_handoff(&blocks[cpu], ticks, 0, 0,
			  (struct kft_handoff){ .what = what, .depth = !cpu, .id = id }, "");
}

/* Adds an event of a profile, of thread 8 and without any detail. */
static struct kft_event *add(u16 type, u64 ns, u64 duration_ns, const char *text)
{
	memset(&details[nr_events], 0xff, sizeof(*details));
	details[nr_events].profile = 0;
	events[nr_events] = (struct kft_event){
		.type = type, .ns = ns, .duration_ns = duration_ns, .cpu = CPU_UNKNOWN, .pid = 7,
		.tid = 8, .comm = UNKNOWN_COMM, .text = text, .text_size = strlen(text),
		.body = (const u8 *)&details[nr_events], .body_size = sizeof(*details),
	};
	return &events[nr_events++];
}

static struct gpu_detail *add_kernel(u64 ns, u64 duration_ns)
{
	struct gpu_detail *detail = &details[nr_events];

	add(EVENT_GPU, ns, duration_ns, "k");
	detail->kind = GPU_KERNEL;
	detail->device = 2;
	detail->stream = 5;
	return detail;
}

static void sleep_is_woken_by_another_thread(void **state)
{
	const char *text;

	enter(10);
	sched(0, 20, KFT_SCHED_SLEEP);
	sched(1, 50, KFT_SCHED_WAKE);
	sched(0, 70, KFT_SCHED_RUN);
	block_exit(blocks, 100, 0, 0, 10, 0);
	text = export();
	assert_contains(text, SLICE(10000000, 0.010, 0.010, "state", "Running"));
	assert_contains(text, SLICE(10000000, 0.021, 0.029, "state", "Sleeping"));
	assert_contains(text, SLICE(10000000, 0.051, 0.019, "state", "Runnable"));
	assert_contains(text, SLICE(10000000, 0.071, 0.029, "state", "Running"));
	assert_contains(text, "\"cat-8 (state)\"");
	assert_contains(text, ARROW("s", 9, 0.050));
	assert_contains(text, ARROW("f", 8, 0.070));

	assert_int_equal(select_option(&selection, SELECT_COMM, "dog"), 0);
	text = export();
	assert_int_equal(count(text, "\"state\"") + count(text, "\"flow\""), 0);
}

static void no_state_is_claimed_across_a_gap(void **state)
{
	const char *text;

	enter(10);
	sched(0, 20, KFT_SCHED_SLEEP);
	sched(1, 30, KFT_SCHED_WAKE);
	RECORD(&blocks[1], KFT_REC_LOST, 1 << KFT_LOST_NESTED, WIDE(3));
	blocks[1].head.lost_end = 3;
	block_marker(&blocks[1], 60, "after");
	sched(0, 70, KFT_SCHED_RUN);
	block_exit(blocks, 100, 0, 0, 10, 0);
	text = export();
	assert_contains(text, SLICE(10000002, 0.010, 0.010, "state", "Running"));
	assert_contains(text, SLICE(10000002, 0.070, 0.030, "state", "Running"));
	assert_int_equal(count(text, "\"state\""), 2);
	assert_int_equal(count(text, "\"flow\""), 0);
}

static void hang_lasts_to_the_end_of_the_trace(void **state)
{
	enter(10);
	block_add_sched(blocks, 20, 0, (struct kft_sched){
		.what = KFT_SCHED_SLEEP, .flags = KFT_SLEEP_UNINTERRUPTIBLE, .tid = 8,
	});
	block_marker(&blocks[1], 900, "last");
	assert_contains(export(), SLICE(10000000, 0.021, 0.879, "state", "Uninterruptible Sleep"));
}

static void task_that_may_have_exited_is_not_asleep(void **state)
{
	enter(10);
	sched(0, 20, KFT_SCHED_SLEEP);
	block_marker(&blocks[1], 900, "last");
	assert_contains(export(), SLICE(10000000, 0.010, 0.010, "state", "Running"));
	assert_int_equal(count(export(), "\"state\""), 1);
}

static void arrows_have_two_ends_and_point_forward(void **state)
{
	const char *text;

	enter(10);
	step(1, 19, KFT_HANDOFF_START, 1);
	step(0, 20, KFT_HANDOFF_QUEUE, 1);
	step(1, 25, KFT_HANDOFF_END, 1);
	step(0, 30, KFT_HANDOFF_QUEUE, 2);
	step(1, 40, KFT_HANDOFF_START, 3);
	text = export();
	assert_contains(text, ARROW("s", 8, 0.019));
	assert_contains(text, ARROW("f", 9, 0.019));
	assert_int_equal(count(text, "\"flow\""), 2);
	assert_int_equal(count(text, "\"queue_lost\":true"), 1);
}

static void slice_begins_after_its_parent(void **state)
{
	const char *text;

	enter(10);
	block_call(blocks, 10, 0, 1, KFT_CALL_RETURNS, 1);
	block_exit(blocks, 20, 0, 1, 10, 0);
	block_exit(blocks, 30, 0, 0, 10, 0);
	text = export();
	assert_contains(text, SLICE(8, 0.010, 0.020, "call", "a"));
	assert_contains(text, SLICE(8, 0.011, 0.009, "call", "a"));
}

static void api_calls_that_do_not_nest_keep_their_times(void **state)
{
	const char *text;

	add(EVENT_API, 5, 20, "holds");
	enter(10);
	block_exit(blocks, 20, 0, 0, 10, 0);
	add(EVENT_API, 22, 10, "crosses");
	add(EVENT_API, 40, 15, "ends inside");
	enter(50);
	block_exit(blocks, 60, 0, 0, 50, 0);
	text = export();
	assert_contains(text, SLICE(8, 0.005, 0.020, "api", "holds"));
	assert_contains(text, SLICE(8, 0.010, 0.010, "call", "a"));
	assert_contains(text, SLICE(8, 0.050, 0.010, "call", "a"));
	assert_contains(text, SLICE(10000001, 0.022, 0.010, "api", "crosses"));
	assert_contains(text, SLICE(10000001, 0.040, 0.015, "api", "ends inside"));
	assert_contains(text, "\"cat-8 (overlapping)\"");
}

static void any_number_of_kernels_can_overlap(void **state)
{
	const char *text;

	for (int i = 0; i < EVENTS_MAX; i++)
		add_kernel(i, 1000);
	text = export();
	assert_int_equal(count(text, "\"dur\":1.000,\"cat\":\"gpu\""), EVENTS_MAX);
	assert_int_equal(count(text, "\"stream 5 (overlapping)\""), EVENTS_MAX - 1);
	assert_contains(text, "\"box: GPU 2\"");
}

static void each_process_has_its_own_streams(void **state)
{
	const char *text;

	add_kernel(10, 5);
	add_kernel(11, 5);
	events[1].pid = 70;
	add_kernel(15, 5);
	events[2].pid = 0;
	text = export();
	assert_contains(text, SLICE(10000001, 0.016, 0.004, "gpu", "k"));
	assert_contains(text, "\"stream 5 of process 70\"");
	assert_int_equal(count(text, "\"stream 5"), 2);
}

static void launch_that_is_not_selected_has_no_arrow(void **state)
{
	struct gpu_detail *kernel;

	add(EVENT_API, 10, 5, "launch");
	details[0].correlation = 4;
	details[0].launched = 1;
	kernel = add_kernel(20, 100);
	kernel->correlation = 4;
	kernel->launch_ns = 10;
	assert_contains(export(), ARROW("s", 8, 0.010));
	assert_int_equal(count(export(), "\"flow\""), 2);
	assert_int_equal(select_option(&selection, SELECT_SLOWER, "50ns"), 0);
	assert_int_equal(count(export(), "\"flow\""), 0);
	assert_int_equal(count(export(), "\"cat\":\"gpu\""), 1);
}

static void outer_call_of_a_launch_has_the_arrow(void **state)
{
	struct gpu_detail *kernel;

	add(EVENT_API, 10, 80, "runtime");
	add(EVENT_API, 10, 5, "driver");
	kernel = add_kernel(20, 100);
	kernel->launch_ns = 10;
	kernel->correlation = 4;
	for (int i = 0; i < 2; i++) {
		details[i].correlation = 4;
		details[i].launched = 1;
	}
	assert_contains(export(), ARROW("s", 8, 0.010));
	assert_int_equal(count(export(), "\"flow\""), 2);
	assert_int_equal(select_option(&selection, SELECT_SLOWER, "50ns"), 0);
	assert_contains(export(), ARROW("s", 8, 0.010));
	assert_int_equal(count(export(), "\"flow\""), 2);
}

static void faults_need_neither_a_cpu_nor_a_thread(void **state)
{
	struct kft_event *fault = add(EVENT_FAULT, 10, 0, "CPU fault");
	const char *text;

	fault->pid = 0;
	fault->tid = 0;
	add(EVENT_FAULT, 20, 30, "GPU fault");
	details[1].device = 0;
	text = export();
	assert_contains(text, "\"ts\":0.010,\"s\":\"t\",\"cat\":\"fault\",\"name\":\"CPU fault\"");
	assert_contains(text, SLICE(10000003, 0.020, 0.030, "fault", "GPU fault"));
	assert_contains(text, "\"unknown thread\"");
	assert_contains(text, "\"box: unknown process\"");
	assert_null(strstr(text, "4294967295"));
	assert_null(strstr(text, "idle"));
}

static void ranges_of_a_profile_nest_unless_they_cross(void **state)
{
	static const char *const markers[] = { "B|a", "B|b", "B|c", "E|b", "E|c", "E|a" };
	const char *text;

	for (size_t i = 0; i < ARRAY_SIZE(markers); i++)
		add(KFT_REC_MARKER, 10 * (i + 1), 0, markers[i]);
	text = export();
	assert_contains(text, SLICE(10000000, 0.010, 0.050, "range", "a"));
	assert_contains(text, SLICE(10000001, 0.020, 0.020, "range", "b"));
	assert_contains(text, SLICE(10000000, 0.030, 0.020, "range", "c"));
	assert_contains(text, "\"<...>-8 (ranges)\"");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test_setup(sleep_is_woken_by_another_thread, begin),
		cmocka_unit_test_setup(no_state_is_claimed_across_a_gap, begin),
		cmocka_unit_test_setup(hang_lasts_to_the_end_of_the_trace, begin),
		cmocka_unit_test_setup(task_that_may_have_exited_is_not_asleep, begin),
		cmocka_unit_test_setup(arrows_have_two_ends_and_point_forward, begin),
		cmocka_unit_test_setup(slice_begins_after_its_parent, begin),
		cmocka_unit_test_setup(api_calls_that_do_not_nest_keep_their_times, begin),
		cmocka_unit_test_setup(any_number_of_kernels_can_overlap, begin),
		cmocka_unit_test_setup(each_process_has_its_own_streams, begin),
		cmocka_unit_test_setup(launch_that_is_not_selected_has_no_arrow, begin),
		cmocka_unit_test_setup(outer_call_of_a_launch_has_the_arrow, begin),
		cmocka_unit_test_setup(faults_need_neither_a_cpu_nor_a_thread, begin),
		cmocka_unit_test_setup(ranges_of_a_profile_nest_unless_they_cross, begin),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
