// SPDX-License-Identifier: GPL-2.0
/* Makes a .kft file of the input, as plain.h describes, and runs a verb on it. */
#include <sys/mman.h>
#include <unistd.h>

#include "base/file.h"
#include "commands/command.h"
#include "file/chunk.h"
#include "file/columns.h"
#include "fuzz/fuzz.h"
#include "fuzz/plain.h"

#define WORDS_MAX	8

static char path[32];

/* The other recording of "diff". It is the input without its middle third. */
static char other_path[32];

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

static void add_chunk(struct bytes *file, struct chunk_head head, const struct bytes *parts,
		      size_t count)
{
	static ZSTD_CCtx *zstd;
	static struct bytes packed;

	zstd = zstd ?: ZSTD_createCCtx();
	chunk_pack(zstd, head, parts, count, &packed);
	bytes_add(file, packed.data, packed.size);
}

static void add_block(struct bytes *file, struct chunk_head head, const struct bytes *contents)
{
	static struct packer packer;
	union {
		struct kft_block head;
		u8 bytes[KFT_BLOCK_SIZE];
	} block;
	struct bytes parts[NR_COLUMNS + 1];
	u32 sizes[NR_COLUMNS];

	if (contents->size < sizeof(block.head) || contents->size > sizeof(block))
		return;
	memcpy(&block, contents->data, contents->size);
	block.head.used = (u16)contents->size;
	pack_block(&packer, &block);
	pack_parts(&packer, sizes, parts);
	head.kind = CHUNK_BLOCKS;
	add_chunk(file, head, parts, ARRAY_SIZE(parts));
	pack_restart(&packer);
}

static void add_part(struct bytes *file, const u8 *data, size_t size, u64 *events)
{
	struct chunk_head head;
	struct plain_head part;
	struct bytes contents;

	if (size < sizeof(part))
		return;
	memcpy(&part, data, sizeof(part));
	contents = (struct bytes){ (u8 *)data + sizeof(part), size - sizeof(part), 0 };
	head = (struct chunk_head){
		.kind = part.kind,
		.cpu = part.cpu,
		.events_before = events[part.cpu] + part.missing,
		.events = part.events,
	};
	events[part.cpu] = head.events_before + head.events;
	if (part.kind == PLAIN_BYTES)
		bytes_add(file, contents.data, contents.size);
	else if (part.kind == PLAIN_BLOCK)
		add_block(file, head, &contents);
	else
		add_chunk(file, head, &contents, 1);
}

static void write_file(int fd, const u8 *data, size_t size)
{
	const u8 *at = memmem(data, size, PLAIN_MARK, PLAIN_MARK_SIZE), *end = data + size;
	struct file_head head = { .version = FILE_VERSION };
	struct bytes file = { 0 };
	u64 events[256] = { 0 };

	memcpy(head.magic, FILE_MAGIC, sizeof(head.magic));
	bytes_add(&file, &head, sizeof(head));
	while (at) {
		const u8 *start = at + PLAIN_MARK_SIZE;

		at = memmem(start, (size_t)(end - start), PLAIN_MARK, PLAIN_MARK_SIZE);
		add_part(&file, start, (size_t)((at ?: end) - start), events);
	}
	require(!write_all(fd, file.data, file.size));
	bytes_free(&file);
}

static void check_output(void *unused, const char *data, size_t size)
{
	require_harmless(data, size);
}

static bool is_diff(const char *const *words)
{
	return !strcmp(words[0], "diff");
}

static int open_file(char name[sizeof(path)], const u8 *data, size_t size)
{
	int fd = memfd_create("recording", 0);

	require(fd >= 0);
	snprintf(name, sizeof(path), "/proc/self/fd/%d", fd);
	write_file(fd, data, size);
	return fd;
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
