// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <ftw.h>
#include <sqlite3.h>
#include <unistd.h>

#include "base/file.h"
#include "commands/command.h"
#include "file/recording.h"
#include "tests/gpu_files.h"

const char *printed, *said;

static char directory[32];

int gpu_files_set_up(void **state)
{
	snprintf(directory, sizeof(directory), "/tmp/kftrace-test-XXXXXX");
	return mkdtemp(directory) ? chdir(directory) : -1;
}

static int remove_one(const char *path, const struct stat *status, int type, struct FTW *where)
{
	return remove(path);
}

int gpu_files_tear_down(void **state)
{
	return nftw(directory, remove_one, 4, FTW_DEPTH | FTW_PHYS);
}

void write_text_file(const char *path, const char *text)
{
	int fd = creat(path, 0600);

	assert_int_equal(write_all(fd, text, strlen(text)), 0);
	close(fd);
}

static char *with_double_quotes(char *text)
{
	char *to = text;

	for (const char *at = text; *at; at++) {
		if (*at != '\n' || to == text || to[-1] != ',')
			*to++ = *at == '\'' ? '"' : *at;
	}
	*to = 0;
	return text;
}

void write_torch(const char *path, const char *events)
{
	char *text __free(free) =
		xasprintf("{'traceEvents': [%s], 'baseTimeNanoseconds': %s}", events,
					    NUMBER_TEXT(WALL_NS));

	write_text_file(path, with_double_quotes(text));
}

int times_printed(const char *json)
{
	char *wanted __free(free) = with_double_quotes(xstrdup(json));
	int count = 0;

	for (const char *at = printed; (at = strstr(at, wanted)); at++)
		count++;
	return count;
}

void assert_printed(const char *json)
{
	if (!times_printed(json))
		fail_msg("no %s in:\n%s", json, printed);
}

void write_nsys(const char *path, const char *sql)
{
	sqlite3 *db;

	unlink(path);
	assert_int_equal(sqlite3_open(path, &db), SQLITE_OK);
	if (sqlite3_exec(db, "PRAGMA synchronous = OFF", NULL, NULL, NULL) ||
	    sqlite3_exec(db, sql, NULL, NULL, NULL))
		fail_msg("%s", sqlite3_errmsg(db));
	sqlite3_close(db);
}

static char *read_names(const char *file)
{
	return xstrdup(strcmp(file, "names/kernel") ? "" :
		       "image 0 vmlinux 0 0 0 -\n"
		       "ffffffff81000000 10 t my_ioctl\n"
		       "ffffffff81000010 10 t my_fault\n");
}

void write_recording(const char *path, union block *block, const char *const *ids)
{
	struct output output = { .fd = creat(path, 0600), .path = path };
	struct bytes header = { 0 }, trailer = { 0 };
	struct recording recording;

	metadata_add_number(&header, "start_ns", MONOTONIC_NS);
	metadata_add_number(&header, "start_wall_ns", WALL_NS);
	metadata_add(&header, "setting:options/graph", "1");
	metadata_add_number(&trailer, "end_ns", MONOTONIC_NS + 10000000);
	for (; ids && *ids; ids++)
		metadata_add(&trailer, strchr(*ids, ' ') ? METADATA_NSPID : METADATA_NSPID_LOST,
			     *ids);
	assert_int_equal(recording_start(&recording, &output, read_names, NULL), 0);
	assert_int_equal(recording_add_chunk(&recording, CHUNK_HEADER, &header), 0);
	assert_int_equal(recording_add_blocks(&recording, block->bytes, sizeof(*block)), 0);
	assert_int_equal(recording_flush(&recording), 0);
	assert_int_equal(recording_add_chunk(&recording, CHUNK_TRAILER, &trailer), 0);
	recording_free(&recording);
	bytes_free(&header);
	bytes_free(&trailer);
	close(output.fd);
}

void run_verb(const char *words, int status)
{
	char *copy __free(free) = xstrdup(words), *rest = copy, *argv[32] = { NULL };
	static char *text;
	int fd = scratch_open(), argc = 0, result;
	struct writer *out = writer_open(fd);

	while (rest)
		argv[argc++] = strsep(&rest, " ");
	optind = 0;
	messages_begin();
	result = command_find(argv[0])->run(argc, argv, out);
	said = messages_end();
	writer_close(out);
	free(text);
	text = scratch_close(fd);
	printed = text;
	if (result != status)
		fail_msg("'%s' gave %d:\n%s", words, result, said);
}
