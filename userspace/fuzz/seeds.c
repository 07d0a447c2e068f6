// SPDX-License-Identifier: GPL-2.0
/*
 * seeds FILE...: writes first inputs for fuzz_file to file/, for fuzz_block to block/, and for
 * fuzz_profile to profile/. A file is a recording, or a profile whose name ends in .json or .sql.
 */
#include <fcntl.h>
#include <unistd.h>

#include "base/file.h"
#include "file/chunk.h"
#include "file/columns.h"
#include "fuzz/fuzz.h"
#include "fuzz/plain.h"
#include "tests/steps.h"
#include "trace/metadata.h"

static void save(const char *directory, const void *data, size_t size)
{
	static unsigned int count;
	char *path = xasprintf("%s/%u", directory, count++);
	int fd = creat(path, 0600);

	require(fd >= 0 && !write_all(fd, data, size) && !close(fd));
	free(path);
}

static void add_part(struct bytes *plain, struct plain_head head, const void *data, size_t size)
{
	bytes_add(plain, PLAIN_MARK, PLAIN_MARK_SIZE);
	bytes_add(plain, &head, sizeof(head));
	bytes_add(plain, data, size);
}

static void add_block(struct bytes *plain, const union block *block)
{
	struct plain_head head = { PLAIN_BLOCK, (u8)block->head.cpu, 0, (u8)block->head.events };

	add_part(plain, head, block->bytes, block->head.used);
	save("block", block->bytes, block->head.used);
}

static void add_blocks(struct bytes *plain, const struct bytes *contents)
{
	struct unpacker unpacker = { 0 };
	union block block;

	require(unpack_start(&unpacker, contents->data, contents->size));
	while (unpack_block(&unpacker, block.bytes) > 0)
		add_block(plain, &block);
	unpack_free(&unpacker);
}

/*
 * Adds a block with what the recordings lack: ranges, a failure, an interrupt, a trigger and gaps.
 */
static void add_rare_events(struct bytes *plain)
{
	union block block;
	u32 at;

	block_begin(&block, 5, 1000);
	block.head.overwritten = 2;
	for (at = 0; at < 3000; at += 1000) {
		block_marker(&block, at, "B|step");
		block_call(&block, at + 10, 0x100, 0, KFT_CALL_RETURNS, 1);
		block_call(&block, at + 20, 0x200, 1, KFT_CALL_RETURNS, 2);
		block_exit(&block, at + 30, 0x200, 1, at + 20, (u64)-EINVAL);
		block_exit(&block, at + 40 + at / 8, 0x100, 0, at + 10, (u64)-EINVAL);
		block_marker(&block, at + 500, "S|copy|70");
		block_marker(&block, at + 600, "E|step");
	}
	RECORD(&block, KFT_REC_ENTRY, KFT_STATE_HARDIRQ, STAMP(at, 9), 0x300, 0x108, WIDE(3));
	RECORD(&block, KFT_REC_STACK, 0, FRAME(0x108, 1), FRAME(0x208, KFT_FRAME_INTERRUPTED));
	RECORD(&block, KFT_REC_LOST, 1 << KFT_LOST_FULL, WIDE(4));
	RECORD(&block, KFT_REC_TRIGGER, 0, STAMP(at + 10, 0), 0x100, 4, 0x6e726177);
	RECORD(&block, KFT_REC_REGS, 0, WIDE(3), WIDE(1), WIDE(2));
	add_block(plain, &block);
}

static void add_tracepoint(struct bytes *plain)
{
	static const char formats[] =
		"string ffffffff81000100 constant\0"
		"event 9 a:b\nname: b\nID: 1\nformat:\n"
		"\tfield:unsigned short common_type;\toffset:0;\tsize:2;\tsigned:0;\n\n"
		"\tfield:const char * s;\toffset:8;\tsize:8;\tsigned:0;\n"
		"\tfield:__data_loc char[] t;\toffset:16;\tsize:4;\tsigned:0;\n"
		"\tfield:u16 u[2];\toffset:20;\tsize:4;\tsigned:0;\n\n"
		"print fmt: \"%s %s %d\", REC->s, __get_str(t), REC->u[1]\n";
	union block block;

	add_part(plain, (struct plain_head){ .kind = CHUNK_FORMATS }, formats, sizeof(formats));
	block_begin(&block, 6, 1000);
	RECORD(&block, KFT_REC_TRACEPOINT, 0, STAMP(1, 0), 0, 28, 9, 8, WIDE(TEXT_BASE + 0x100),
	       4 << 16 | 24, 0x20001, 0x636261);
	RECORD(&block, KFT_REC_LOG, 0, STAMP(2, 0), 1, 3, 0x636261);
	add_block(plain, &block);
}

/* Adds a request that sleeps while its work runs, re-arms itself, is joined and is cancelled. */
static void add_request(struct bytes *plain)
{
	struct kft_handoff step = { .via = KFT_VIA_LINK, .depth = 1, .id = 1, .object = 5 };
	union block block;
	u32 at = 10;

	block_begin(&block, 0, 1000);
	block_call(&block, at, 0x100, 0, KFT_CALL_RETURNS, 1);
	block_add_handoff(&block, ++at, 0, 0x200, step, "disk");
	block_add_sched(&block, ++at, 0, (struct kft_sched){ .what = KFT_SCHED_SLEEP, .tid = 8 });
	block_task(&block, 9, 9, "worker");
	for (step.depth = 0; step.id < 6; step.id++) {
		struct kft_handoff again = { .via = step.via, .depth = 1, .id = step.id + 1,
					     .parent = step.id, .object = step.object };

		step.what = KFT_HANDOFF_START;
		block_add_handoff(&block, ++at, 0, 0x200, step, "disk");
		block_call(&block, ++at, 0x200, 0, KFT_CALL_RETURNS, 2);
		block_add_handoff(&block, at, 0, 0x200, again, "disk");
		block_exit(&block, at + 1, 0x200, 0, at, (u64)-EIO);
		step.what = KFT_HANDOFF_END;
		block_add_handoff(&block, ++at, 0, 0x200, step, "disk");
	}
	block_add_sched(&block, ++at, 0, (struct kft_sched){ .what = KFT_SCHED_WAKE, .tid = 8 });
	RECORD(&block, KFT_REC_STACK, 0, FRAME(0x208, 1));
	block_add_sched(&block, ++at, 0, (struct kft_sched){ .what = KFT_SCHED_RUN, .tid = 8 });
	block_task(&block, 8, 7, "cat");
	step.depth = 1;
	step.what = KFT_HANDOFF_JOIN;
	block_add_handoff(&block, ++at, 0, 0x200, step, "disk");
	step.what = KFT_HANDOFF_CANCEL;
	block_add_handoff(&block, ++at, 0, 0x200, step, "disk");
	block_exit(&block, ++at, 0x100, 0, 10, (u64)-EIO);
	add_block(plain, &block);
}

/* Saves a recording that was made with --follow, once for each view. */
static void save_request(void)
{
	struct bytes header = { 0 }, plain = { 0 };

	metadata_add(&header, "setting:options/graph", "1\n");
	metadata_add(&header, "setting:filter", "+sched\n+follow\n");
	bytes_add(&plain, "", 1);
	add_part(&plain, (struct plain_head){ .kind = CHUNK_HEADER }, header.data, header.size);
	add_request(&plain);
	for (; plain.data[0] < PLAIN_VIEWS; plain.data[0]++)
		save("file", plain.data, plain.size);
	bytes_free(&header);
	bytes_free(&plain);
}

/* Saves the recording as plain blocks once for each view, and as columns for the first view. */
static void unwrap(FILE *file, ZSTD_DCtx *zstd)
{
	struct bytes stored = { 0 }, contents = { 0 }, blocks = { 0 }, columns = { 0 };
	struct chunk_head head;

	bytes_add(&blocks, "", 1);
	bytes_add(&columns, "", 1);
	require(!fseek(file, sizeof(struct file_head), SEEK_SET));
	while (fread(&head, sizeof(head), 1, file) == 1) {
		struct plain_head part = { (u8)head.kind, (u8)head.cpu, 0, (u8)head.events };

		require(chunk_head_is_sound(&head));
		require(fread(bytes_reserve(&stored, head.stored_size), head.stored_size, 1, file));
		require(chunk_unpack(zstd, &head, stored.data, &contents));
		add_part(&columns, part, contents.data, contents.size);
		if (head.kind == CHUNK_BLOCKS)
			add_blocks(&blocks, &contents);
		else
			add_part(&blocks, part, contents.data, contents.size);
	}
	add_rare_events(&blocks);
	add_tracepoint(&blocks);
	save("file", columns.data, columns.size);
	for (; blocks.data[0] < PLAIN_VIEWS; blocks.data[0]++)
		save("file", blocks.data, blocks.size);
	bytes_free(&stored);
	bytes_free(&contents);
	bytes_free(&blocks);
	bytes_free(&columns);
}

/* Adds a recording that shares the profiles' ioctls and ranges, in which 40 is the pid 7. */
static void add_companion(struct bytes *plain)
{
	static const char names[] = "image 0 vmlinux 0 0 0 -\nffffffff81000100 10 t an_ioctl\n";
	static const char header[] = "start_ns\0001000\0start_wall_ns\0001700000000000000000\0"
				     "setting:options/graph\0001";
	static const char trailer[] = "end_ns\00099000\0nspid\0008 7 41 40\0nspid\0007 7 40 40\0"
				      "nspid\00020 20 40 40";
	union block block;

	add_part(plain, (struct plain_head){ .kind = CHUNK_HEADER }, header, sizeof(header));
	add_part(plain, (struct plain_head){ .kind = CHUNK_NAMES }, names, strlen(names));
	block_begin(&block, 0, 1000);
	for (u32 at = 10000; at < 50000; at += 10000) {
		block_marker(&block, at + 100, "B|step");
		block_call(&block, at + 1200, 0x100, 0, KFT_CALL_RETURNS, 1);
		block_exit(&block, at + 1800, 0x100, 0, at + 1200, 0);
		block_marker(&block, at + 8900, "E|step");
	}
	add_block(plain, &block);
	add_part(plain, (struct plain_head){ .kind = CHUNK_TRAILER }, trailer, sizeof(trailer));
}

/* Saves the profile once for each view, both alone and beside a recording. */
static void save_profile(FILE *file, enum profile_form form)
{
	struct bytes plain = { 0 };
	struct profile_head *head;
	size_t alone;
	char *text;

	require(!read_all(fileno(file), &text));
	bytes_add(&plain, &(struct profile_head){ .form = form }, sizeof(*head));
	bytes_add(&plain, text, strlen(text));
	alone = plain.size;
	add_companion(&plain);
	for (head = (void *)plain.data; head->view < PROFILE_VIEWS; head->view++) {
		if (form != FORM_SQL)
			head->form = head->view % 2 ? FORM_GZIP : FORM_AS_IS;
		save("profile", plain.data, alone);
		save("profile", plain.data, plain.size);
	}
	bytes_free(&plain);
	free(text);
}

int main(int argc, char **argv)
{
	ZSTD_DCtx *zstd = ZSTD_createDCtx();
	int i;

	for (i = 1; i < argc; i++) {
		FILE *file = fopen(argv[i], "rb");

		require(file);
		if (glob_match("*.json", argv[i]))
			save_profile(file, FORM_AS_IS);
		else if (glob_match("*.sql", argv[i]))
			save_profile(file, FORM_SQL);
		else
			unwrap(file, zstd);
		fclose(file);
	}
	save_request();
	ZSTD_freeDCtx(zstd);
	return EXIT_SUCCESS;
}
