// SPDX-License-Identifier: GPL-2.0
/*
 * Makes a GPU profile of the input, as plain.h describes, and runs a verb on it. A database is
 * built from statements, since SQLite's own checks stop most changes to its pages.
 */
#include <ctype.h>
#include <fcntl.h>
#include <sqlite3.h>
#include <zlib.h>

#include "fuzz/reader.h"

static const char *const views[PROFILE_VIEWS][WORDS_MAX] = {
	{ "report" },
	{ "report", "--json" },
	{ "report", "--flat", "--from", "15us", "--to", "35us" },
	{ "report", "--width", "60", "-P", "7,40" },
	{ "profile" },
	{ "profile", "--json" },
	{ "profile", "--iterations", "step" },
	{ "profile", "--iterations", "step", "--json" },
	{ "profile", "--iterations", "ProfilerStep" },
	{ "export", "--format", "perfetto" },
	{ "export", "--format", "pftrace" },
	{ "export", "--format", "csv" },
	{ "export", "--format", "html" },
};

/* A statement may neither reach a file nor lift a limit. */
static int authorize(void *unused, int action, const char *a, const char *b, const char *c,
		     const char *d)
{
	return action == SQLITE_ATTACH || action == SQLITE_PRAGMA ? SQLITE_DENY : SQLITE_OK;
}

static int stop(void *unused)
{
	return 1;
}

static void build_database(struct bytes *file, const u8 *data, size_t size)
{
	char *text __free(free) = text_of(data, size), *rest = text;
	sqlite3_int64 length;
	const char *line;
	sqlite3 *db;
	u8 *pages;

	require(!sqlite3_open(":memory:", &db));
	require(!sqlite3_exec(db, "PRAGMA page_size = 512; PRAGMA max_page_count = 1024", NULL, NULL,
			      NULL));
	sqlite3_limit(db, SQLITE_LIMIT_LENGTH, 1 << 17);
	sqlite3_set_authorizer(db, authorize, NULL);
	sqlite3_progress_handler(db, 10000, stop, NULL);
	while ((line = strsep(&rest, "\n")))
		sqlite3_exec(db, line, NULL, NULL, NULL);
	sqlite3_set_authorizer(db, NULL, NULL);
	pages = sqlite3_serialize(db, "main", &length, 0);
	if (pages)
		bytes_add(file, pages, (size_t)length);
	sqlite3_free(pages);
	sqlite3_close(db);
}

static void gzip(struct bytes *file, const u8 *data, size_t size)
{
	z_stream stream = { .next_in = (u8 *)data, .avail_in = (uInt)size };

	require(!deflateInit2(&stream, 1, Z_DEFLATED, MAX_WBITS + 16, 1, Z_DEFAULT_STRATEGY));
	stream.avail_out = (uInt)deflateBound(&stream, size);
	stream.next_out = bytes_reserve(file, stream.avail_out);
	require(deflate(&stream, Z_FINISH) == Z_STREAM_END);
	file->size = stream.total_out;
	deflateEnd(&stream);
}

static void write_profile(const char *path, struct profile_head head, const u8 *data, size_t size)
{
	struct bytes file __cleanup(bytes_free) = { 0 };
	size_t at = head.at[0] << 8 | head.at[1];
	int fd = creat(path, 0600);

	bytes_reserve(&file, 1);
	if (head.form % PROFILE_FORMS == FORM_SQL)
		build_database(&file, data, size);
	else if (head.form % PROFILE_FORMS == FORM_GZIP)
		gzip(&file, data, size);
	else
		bytes_add(&file, data, size);
	if (file.size && head.damage == 1)
		file.size = at % file.size;
	else if (file.size)
		file.data[at % file.size] ^= head.damage;
	require(fd >= 0 && !write_all(fd, file.data, file.size) && !close(fd));
}

static void ignore_output(void *unused, const char *data, size_t size)
{
}

static void run_view(const char *const *words, char *recording, char *profile)
{
	char *argv[WORDS_MAX + 5] = { 0 };
	struct writer *out;
	int argc, status;

	for (argc = 0; words[argc]; argc++)
		argv[argc] = (char *)words[argc];
	out = writer_open_sink(strcmp(argv[argc - 1], "pftrace") ? check_output : ignore_output, NULL);
	if (recording) {
		argv[argc++] = "-i";
		argv[argc++] = recording;
	}
	argv[argc++] = "-i";
	argv[argc++] = profile;
	optind = 0;
	status = command_find(words[0])->run(argc, argv, out);
	require(status == EXIT_SUCCESS || status == EXIT_FAILURE);
	require(!writer_close(out));
}

/* Most changes to bytes only break the syntax, so two times in three this replaces a number. */
size_t LLVMFuzzerCustomMutator(u8 *data, size_t size, size_t max_size, unsigned int seed)
{
	static const char *const numbers[] = {
		"0", "1", "7", "40", "-1", "13", "20000", "-20000", "1e9", "4294967295", "null", "0.0004",
		"2000000000000000", "-2000000000000000", "4611686018427387", "-4611686018427387",
		"2000000000000000000", "-2000000000000000000", "4611686018427387903",
		"-4611686018427387903", "9223372036854775807", "-9223372036854775808",
	};
	const char *number = numbers[rand_r(&seed) % ARRAY_SIZE(numbers)];
	size_t start = rand_r(&seed) % (size + 1), end, length = strlen(number);

	while (start < size && (start < sizeof(struct profile_head) || !isdigit(data[start]) ||
				isdigit(data[start - 1])))
		start++;
	for (end = start; end < size && (isdigit(data[end]) || data[end] == '.');)
		end++;
	if (start == end || size + length > max_size || rand_r(&seed) % 3 == 0)
		return LLVMFuzzerMutate(data, size, max_size);
	memmove(data + start + length, data + end, size - end);
	memcpy(data + start, number, length);
	return size + length - (end - start);
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	char profile[PATH_SIZE], recording[PATH_SIZE];
	const u8 *end = data + size, *mark;
	struct profile_head head;
	int fd;

	if (size < sizeof(head))
		return 0;
	memcpy(&head, data, sizeof(head));
	data += sizeof(head);
	mark = memmem(data, (size_t)(end - data), PLAIN_MARK, PLAIN_MARK_SIZE) ?: end;
	/* SQLite follows the link in /proc, and so cannot open a file in memory. */
	snprintf(profile, sizeof(profile), "profile-%d", getpid());
	write_profile(profile, head, data, (size_t)(mark - data));
	fd = open_file(recording, mark, (size_t)(end - mark));
	run_view(views[head.view % PROFILE_VIEWS], mark < end ? recording : NULL, profile);
	close(fd);
	unlink(profile);
	return 0;
}
