// SPDX-License-Identifier: GPL-2.0
/* Writing a .kft file and reading it back, whole, cut off or damaged. */
#include <unistd.h>

#include "base/memory.h"
#include "file/reader.h"
#include "file/recording.h"
#include "tests/blocks.h"
#include "tests/test.h"
#include "trace/event.h"
#include "trace/metadata.h"

#define CHUNKS		3

static struct output output = { .path = "scratch" };
static size_t ends[CHUNKS], file_size;
static const char *modules;

struct outcome {
	int cuts;
	char text[256];		/* a word for each event */
	const char *messages;
	int status;
};

static char *read_names(const char *file)
{
	if (!strcmp(file, "names/modules"))
		return xstrdup(modules);
	if (!strcmp(file, "names/layouts"))
		return xstrdup("1 x:u8\n");
	return xstrdup("image 0 vmlinux 0 0 0 -\n"
		       "ffffffff81000000 10 t a\n"
		       "ffffffff81000010 10 t unused\n");
}

/* Three chunks of one event each. The last two are in modules that had one address in turn. */
static int write_file(void **state)
{
	static const char *const loaded[CHUNKS] = {
		"",
		"image 1 one 150 0 0 -\nffffffff81000100 10 t b\n",
		"image 1 one 150 0 250 -\nffffffff81000100 10 t b\n"
		"image 2 two 260 0 0 -\nffffffff81000100 10 t c\n",
	};
	struct bytes header = { 0 };
	struct recording recording;
	union block block;
	u32 i;

	output.fd = scratch_open();
	metadata_add(&header, "host", "box");
	assert_int_equal(recording_start(&recording, &output, read_names, NULL), 0);
	assert_int_equal(recording_add_chunk(&recording, CHUNK_HEADER, &header), 0);
	assert_int_equal(recording_add_chunk(&recording, 999, &header), 0);
	for (i = 0; i < CHUNKS; i++) {
		modules = loaded[i];
		block_begin(&block, 1, 100 * (i + 1));
		block.head.names = i;
		RECORD(&block, KFT_REC_ENTRY, 0, STAMP(0, 0), i ? 0x100 : 0, 0x8);
		assert_int_equal(recording_add_blocks(&recording, block.bytes, sizeof(block)), 0);
		assert_int_equal(recording_flush(&recording), 0);
		ends[i] = recording.size;
	}
	assert_int_equal(recording_finish(&recording, "lost 4\n"), 0);
	assert_int_equal(used_symbols_calls(&recording.used_symbols, "b [one]"), 1);
	file_size = recording.size;
	recording_free(&recording);
	bytes_free(&header);
	return 0;
}

static int close_file(void **state)
{
	return close(output.fd);
}

static struct source *open_file(void)
{
	char path[32];

	snprintf(path, sizeof(path), "/proc/self/fd/%d", output.fd);
	return reader_open(path);
}

static struct outcome read_file(void)
{
	struct outcome outcome = { .status = -1 };
	const struct kft_event *event;
	char *at = outcome.text;
	struct source *source;

	messages_begin();
	source = open_file();
	while (source && (event = source_next(source))) {
		const struct symbol *symbol = symbols_find(source->symbols, event->func, event->ns);

		if (event->causes == GAP_CUT)
			outcome.cuts += !event->count;
		else if (event->causes == GAP_DAMAGED)
			at += sprintf(at, "%llu", event->count);
		else
			at += sprintf(at, "%s", symbol ? symbol->name : "?");
	}
	if (source)
		outcome.status = source_close(source);
	outcome.messages = messages_end();
	return outcome;
}

static void flip(size_t offset)
{
	u8 byte;

	assert_int_equal(pread(output.fd, &byte, 1, (off_t)offset), 1);
	byte ^= 0x42;
	assert_int_equal(pwrite(output.fd, &byte, 1, (off_t)offset), 1);
}

static void file_reads_back(void **state)
{
	struct outcome outcome = read_file();
	struct source *source = open_file();

	assert_string_equal(outcome.text, "abc");
	assert_string_equal(outcome.messages, "");
	assert_string_equal(source->info.machine.nodename, "box");
	assert_string_equal((char *)source->layouts.data, "1 x:u8\n");
	assert_int_equal(stats_number(metadata_get(&source->trailer, "stats"), "lost"), 4);
	assert_null(symbols_find(source->symbols, TEXT_BASE + 0x10, 100));
	assert_int_equal(source_close(source), 0);
}

static void file_cut_anywhere_has_its_names(void **state)
{
	size_t size;

	for (size = file_size - 1; size; size--) {
		size_t whole = (size >= ends[0]) + (size >= ends[1]) + (size >= ends[2]);
		struct outcome outcome;

		assert_int_equal(ftruncate(output.fd, (off_t)size), 0);
		outcome = read_file();
		assert_contains(outcome.messages, "cut off");
		assert_int_equal(strlen(outcome.text), whole);
		assert_memory_equal(outcome.text, "abc", whole);
		assert_int_equal(outcome.cuts, !!whole);
	}
}

static void file_damage_is_named_and_never_misread(void **state)
{
	size_t offset;

	flip(ends[1] - 1);
	assert_string_equal(read_file().text, "a1c");
	assert_contains(read_file().messages, "(events of CPU 1) is damaged");
	flip(ends[1] - 1);

	for (offset = sizeof(struct file_head); offset < file_size; offset++) {
		struct outcome outcome;

		flip(offset);
		outcome = read_file();
		flip(offset);
		if (!strcmp(outcome.text, "abc"))
			continue;
		assert_int_equal(outcome.status, -1);
		assert_contains(outcome.messages, "is damaged");
		assert_non_null(strchr("a?1", outcome.text[0]));
		assert_non_null(strchr("b?1", outcome.text[1]));
		assert_non_null(strchr("c?1", outcome.text[2]));
	}
}

static void file_of_another_kind_is_refused(void **state)
{
	flip(offsetof(struct file_head, version));
	assert_contains(read_file().messages, "has format version 67");
	flip(0);
	assert_contains(read_file().messages, "is not a kftrace recording");
}

#define FILE_TEST(test)	cmocka_unit_test_setup_teardown(test, write_file, close_file)

int main(void)
{
	const struct CMUnitTest tests[] = {
		FILE_TEST(file_reads_back),
		FILE_TEST(file_cut_anywhere_has_its_names),
		FILE_TEST(file_damage_is_named_and_never_misread),
		FILE_TEST(file_of_another_kind_is_refused),
	};

	return cmocka_run_group_tests_name("file", tests, NULL, NULL);
}
