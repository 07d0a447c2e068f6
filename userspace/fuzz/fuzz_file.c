// SPDX-License-Identifier: GPL-2.0
/* Makes a .kft file of the input, as plain.h describes, and runs a verb on it. */
#include "fuzz/reader.h"

static char path[PATH_SIZE];

/* The other recording of "diff". It is the input without its middle third. */
static char other_path[PATH_SIZE];

/* The verbs that an input can pick. The function names are those in selftests/recordings. */
static const char *const views[PLAIN_VIEWS][WORDS_MAX] = {
	{ "report" },
	{ "report", "--json" },
	{ "report", "--flat" },
	{ "report", "--raw", "--no-fold", "--time" },
	{ "report", "-g", "*a*", "--slower-than", "1us", "--from", "1us" },
	{ "profile" },
	{ "profile", "--json" },
	{ "profile", "--hist", "fx_a" },
	{ "profile", "--slowest", "2", "ty_submit" },
	{ "profile", "--diff", path },
	{ "profile", "--iterations", "step" },
	{ "errors", "--all" },
	{ "errors", "--json" },
	{ "graph" },
	{ "graph", "--json" },
	{ "graph", "--format", "dot" },
	{ "export", "--format", "perfetto" },
	{ "export", "--format", "folded" },
	{ "export", "--format", "flame" },
	{ "export", "--format", "html" },
	{ "export", "--format", "csv" },
	{ "profile", "--pair", "*a*:$retval => *:arg1" },
	{ "profile", "--json", "--pair", "*a*:arg1 => *b*:arg1" },
	{ "report", "--fold", "--width", "60" },
	{ "diff", "--all", other_path },
	{ "diff", "--json", "--loops", other_path },
	{ "export", "--format", "pftrace", "-o", "/dev/null" },
};

static bool is_diff(const char *const *words)
{
	return !strcmp(words[0], "diff");
}

static int open_other_file(const u8 *data, size_t size)
{
	struct bytes ends __cleanup(bytes_free) = { 0 };

	bytes_reserve(&ends, size);
	bytes_add(&ends, data, size / 3);
	bytes_add(&ends, data + size - size / 3, size / 3);
	return open_file(other_path, ends.data, ends.size);
}

static void run_view(const char *const *words)
{
	struct writer *out = writer_open_sink(check_output, NULL);
	char *argv[WORDS_MAX + 2] = { 0 };
	int argc, status;

	for (argc = 0; words[argc]; argc++)
		argv[argc] = (char *)words[argc];
	if (!is_diff(words))
		argv[argc++] = "-i";
	argv[argc++] = path;
	optind = 0;
	status = command_find(words[0])->run(argc, argv, out);
	require(status == EXIT_SUCCESS || status == EXIT_FAILURE ||
		(status == EXIT_PARTED && is_diff(words)));
	require(!writer_close(out));
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	const char *const *words;
	int fd, other;

	if (!size)
		return 0;
	words = views[data[0] % PLAIN_VIEWS];
	fd = open_file(path, data + 1, size - 1);
	other = is_diff(words) ? open_other_file(data + 1, size - 1) : -1;
	run_view(words);
	if (other >= 0)
		close(other);
	close(fd);
	return 0;
}
