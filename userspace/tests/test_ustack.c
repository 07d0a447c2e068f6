// SPDX-License-Identifier: GPL-2.0
/* Unwinding a copy of this program's own stack, and storing and showing the frames. */
#include <fcntl.h>
#include <sys/stat.h>
#include <ucontext.h>

#include "base/array.h"
#include "base/clock.h"
#include "tests/blocks.h"
#include "tests/test.h"
#include "unwind/demangle.h"
#include "unwind/unwinder.h"
#include "views/ustack.h"

#define SECRET		"not for the file"
#define PIECE		1000
#define FIRST_FILE	(KFT_USER_VDSO + 1)

static char paths[64][256];
static union block blocks[16];
static size_t nr_blocks;
static struct unwinder unwinder;
static struct source source;
static struct bytes chunk;
static s64 mtime_shift;

static int open_file(struct kft_user_file *file)
{
	int fd = open(paths[file->number], O_RDONLY);
	struct stat status;

	snprintf(file->path, sizeof(file->path), "%s", paths[file->number]);
	assert_int_equal(fstat(fd, &status), 0);
	file->size = status.st_size;
	file->mtime_ns = status.st_mtim.tv_sec * NS_PER_SECOND + status.st_mtim.tv_nsec;
	file->mtime_ns += mtime_shift;
	return fd;
}

static int set_up(void **state)
{
	memset(&unwinder, 0, sizeof(unwinder));
	unwinder.walk.objects.open_file = open_file;
	mtime_shift = 0;
	nr_blocks = 0;
	return 0;
}

static int tear_down(void **state)
{
	unwinder_free(&unwinder);
	ustacks_free(&source.ustacks);
	bytes_free(&chunk);
	return 0;
}

static union block *block_with_room(size_t size)
{
	if (!nr_blocks || blocks[nr_blocks - 1].head.used + size + 64 > KFT_BLOCK_SIZE) {
		assert_true(nr_blocks < ARRAY_SIZE(blocks));
		block_begin(&blocks[nr_blocks], 0, 1000 * (nr_blocks + 1));
		blocks[nr_blocks].head.version = KFT_BLOCK_VERSION_2;
		blocks[nr_blocks++].head.read_ns = NS_PER_SECOND;
	}
	return &blocks[nr_blocks - 1];
}

static void add_event(u8 type, const void *head, size_t head_size, const void *rest, size_t size)
{
	u8 body[KFT_RECORD_MAX] = { 0 };

	memcpy(mempcpy(body + 4, head, head_size), rest, size);
	block_add(block_with_room(head_size + size), type, 0, body, 4 + head_size + size);
}

/* Adds the mappings of code, and returns the end of the stack. */
static u64 add_maps(bool add)
{
	FILE *file = fopen("/proc/self/maps", "r");
	struct kft_user_map map = { .file = FIRST_FILE };
	char line[512], mode[5];
	u64 stack_end = 0;

	while (fgets(line, sizeof(line), file)) {
		if (sscanf(line, "%llx-%llx %4s %llx %*s %*s %255s", &map.start, &map.end, mode,
			   &map.offset, paths[map.file]) != 5)
			continue;
		if (!strcmp(paths[map.file], "[stack]"))
			stack_end = map.end;
		if (add && mode[2] == 'x' && *paths[map.file] == '/') {
			add_event(KFT_REC_USER_MAP, &map, sizeof(map), "", 0);
			map.file++;
		}
	}
	fclose(file);
	return stack_end;
}

/* Writes the events that the module would for this function's stack, and then a call. */
static __attribute__((noipa, no_sanitize_address)) void inner(u32 size)
{
	struct kft_user_stack stack = { .code_mask = (1ULL << 48) - 1 };
	u64 regs[USER_REGS_MAX], end = add_maps(false), piece[PIECE / sizeof(u64)];
	unsigned int count = 0;
	ucontext_t context;

	/* cppcheck-suppress getcontextCalled ; it is there to read the registers */
	getcontext(&context);
#ifdef __x86_64__
	static const int order[] = {
		REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI, REG_RBP, REG_RSP, REG_R8,
		REG_R9, REG_R10, REG_R11, REG_R12, REG_R13, REG_R14, REG_R15, REG_RIP
	};

	for (; count < ARRAY_SIZE(order); count++)
		regs[count] = context.uc_mcontext.gregs[order[count]];
	stack.start = context.uc_mcontext.gregs[REG_RSP];
#else
	for (; count < 31; count++)
		regs[count] = context.uc_mcontext.regs[count];
	regs[count++] = stack.start = context.uc_mcontext.sp;
	regs[count++] = context.uc_mcontext.pc;
#endif
	stack.size = MIN(size, end - stack.start);
	stack.flags = stack.size < end - stack.start ? KFT_USER_CUT : 0;
	add_event(KFT_REC_USER_REGS, &stack, sizeof(stack), regs, count * sizeof(u64));
	add_maps(true);
	for (u64 at = stack.start; at < stack.start + stack.size; at += PIECE) {
		size = MIN(PIECE, stack.start + stack.size - at);
		/* The barrier keeps this from becoming a memcpy(), which ASan would check. */
		for (size_t i = 0; i < size / sizeof(u64); i++) {
			piece[i] = ((u64 *)at)[i];
			asm volatile("" : : : "memory");
		}
		add_event(KFT_REC_USER_BYTES, &at, sizeof(at), piece, size);
	}
	block_call(block_with_room(128), 5, 0x100, 0, 0, 0);
	RECORD(&blocks[nr_blocks - 1], KFT_REC_USTACK, KFT_USTACK_COPIED, KFT_USTACK_LOST);
}

static __attribute__((noipa, no_sanitize_address)) void outer(u32 size)
{
	char secrets[2 * KFT_BLOCK_SIZE];

	for (size_t at = 0; at < sizeof(secrets); at += strlen(SECRET))
		memcpy(secrets + at, SECRET, strlen(SECRET));
	inner(size);
	asm volatile("" : : "r" (secrets) : "memory");
}

/* Filters the blocks in place, and returns their events, of which there must be @count. */
static const struct kft_event *filter(size_t count)
{
	static struct kft_event events[4];
	struct kft_decoder decoder = { 0 };
	size_t found = 0, counted = 0;
	int got;

	for (union block *block = blocks; block < blocks + nr_blocks; block++) {
		memmove(block, unwinder_filter(&unwinder, block->bytes, &source.ustacks, &chunk),
			sizeof(*block));
		assert_null(memmem(block, sizeof(*block), SECRET, strlen(SECRET)));
		assert_int_equal(kft_decoder_load(&decoder, block, sizeof(*block)), 0);
		counted += block->head.events - block->head.skip + !!block->head.overwritten;
		while ((got = kft_decode(&decoder, &events[found])) > 0)
			assert_true(++found < ARRAY_SIZE(events));
		assert_int_equal(got, 0);
	}
	assert_int_equal(found, count);
	assert_int_equal(counted, count);
	return events;
}

static const char *text_of(u32 ustack)
{
	static char text[4096];
	struct writer out = writer_on(text, sizeof(text));

	put_ustack(&out, &source, &(struct kft_event){ .ustack = ustack });
	put_char(&out, '\0');
	return text;
}

static void whole_stack(void **state)
{
	const struct user_frame *frame;
	const struct kft_event *events;
	union block *last;
	u16 offset;

	outer(KFT_USER_STACK_MAX);
	assert_true(nr_blocks > 2);
	assert_non_null(memmem(&blocks[1], sizeof(blocks[1]), SECRET, strlen(SECRET)));
	/* A reference to a kernel stack must follow that stack when the records move. */
	last = &blocks[nr_blocks - 1];
	offset = RECORD(last, KFT_REC_STACK, 0, FRAME(0x208, 1));
	block_call(last, 6, 0x300, 1, 0, 0);
	block_add(last, KFT_REC_STACK_REF, offset, "", 0);

	events = filter(2);
	assert_int_equal(last->head.version, KFT_BLOCK_VERSION);
	assert_int_equal(kft_event_frame(&events[1], 0).address, TEXT_BASE + 0x208);
	assert_int_equal(events[1].ustack, 0);
	assert_int_equal(ustacks_end(&source.ustacks, events->ustack), USTACK_WHOLE);
	frame = ustacks_frame(&source.ustacks, events->ustack);
	assert_string_equal(frame->func, "inner");
	assert_string_equal(basename(frame->object), "test_ustack");
	assert_string_equal(frame->caller->func, "outer");
	assert_string_equal(frame->caller->caller->func, "whole_stack");
	assert_contains(text_of(events->ustack), " => main [test_ustack+0x");
}

static void cut_stack(void **state)
{
	const struct user_frame *frame;

	outer(2 * KFT_BLOCK_SIZE);
	frame = ustacks_frame(&source.ustacks, filter(1)->ustack);
	assert_int_equal(frame->depth, 2);
	assert_string_equal(frame->caller->func, "outer");
	assert_contains(text_of(frame->number), "]\n => ... (user stack cut)\n");
}

static void changed_file(void **state)
{
	mtime_shift = 1;
	outer(KFT_USER_STACK_MAX);
	messages_begin();
	assert_int_equal(filter(1)->ustack, USTACK_BROKEN);
	assert_contains(messages_end(), "test_ustack, which has been overwritten");
}

/* The gap ends where the copy goes on, although no event is left in that block. */
static void overwritten_start(void **state)
{
	const struct kft_event *events;

	outer(KFT_USER_STACK_MAX);
	blocks[1].head.overwritten = 9;
	events = filter(2);
	assert_int_equal(events[0].until_ns, 2000);
	assert_string_equal(text_of(events[1].ustack), " => (user stack lost)\n");
}

/* A block that is read twice has the end of the copy again. */
static void block_read_again(void **state)
{
	const struct kft_event *events;
	union block *again;

	outer(KFT_USER_STACK_MAX);
	again = &blocks[nr_blocks];
	*again = blocks[nr_blocks++ - 1];
	again->head.skip = again->head.events;
	block_marker(again, 9, "later");
	events = filter(2);
	assert_int_equal(ustacks_end(&source.ustacks, events[0].ustack), USTACK_WHOLE);
	assert_int_equal(events[1].type, KFT_REC_MARKER);
}

static void stored_frames(void **state)
{
	struct ustacks written = { 0 };
	u32 first = ustacks_add(&written, USTACK_CUT, NULL, "/a\n/b\033", 16, &chunk);
	size_t first_size = chunk.size;
	u32 second = ustacks_add(&written, first, "f\"", "/c", 32, &chunk);
	char text[256] = "";
	struct writer out = writer_on(text, sizeof(text));
	struct json json = json_fragment(&out);

	ustacks_free(&written);
	*bytes_reserve(&chunk, 1) = '\0';
	assert_true(ustacks_load(&source.ustacks, &chunk));
	assert_string_equal(text_of(second),
			    " => f\" [c+0x20]\n => ?? [b\\x1b+0x10]\n => ... (user stack cut)\n");
	json_ustack(&json, &source, &(struct kft_event){ .ustack = second });
	assert_contains(text, "[{\"func\":\"f\\\"\",\"object\":\"/c\",\"offset\":32},{\"func\":null,");
	assert_contains(text, "\"offset\":16}],\"ustack_cut\":true");
	assert_false(ustacks_load(&source.ustacks, &chunk));

	/* The caller was in a chunk that is damaged. */
	ustacks_free(&source.ustacks);
	assert_true(ustacks_load(&source.ustacks, &(struct bytes){
		.data = chunk.data + first_size, .size = chunk.size - first_size }));
	assert_string_equal(text_of(second), " => f\" [c+0x20]\n => (user stack lost)\n");
	assert_string_equal(text_of(first), " => (user stack lost)\n");

	while (--chunk.size) {
		chunk.data[chunk.size] = '\0';
		ustacks_free(&source.ustacks);
		assert_int_equal(ustacks_load(&source.ustacks, &chunk), chunk.size == first_size);
	}
}

static void demangled_names(void **state)
{
	static const char *const names[][2] = {
		{ "_ZNSt6vectorIiSaIiEE9push_backERKi",
		  "std::vector<int, std::allocator<int> >::push_back(int const&)" },
		{ "_ZN3std2io5stdio6_print17h1234567890abcdefE", "std::io::stdio::_print" },
		{ "_Z3fo", "_Z3fo" },
		{ "main", "main" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		demangle(&chunk, names[i][0]);
		assert_string_equal((char *)chunk.data, names[i][1]);
	}
}

/* Each parameter is a pair of the one before, so the whole name has over 2^30 bytes. */
static void endless_name(void **state)
{
	static const char digits[] = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ";
	struct bytes symbol __cleanup(bytes_free) = { 0 };

	bytes_printf(&symbol, "_Z1f1PIiiE");
	for (size_t i = 0; i < strlen(digits); i++)
		bytes_printf(&symbol, "S_IS%c_S%c_E", digits[i], digits[i]);
	demangle(&chunk, (char *)symbol.data);
	assert_memory_equal(chunk.data, "f(P<int, int>, P<P<int, int>, ", 30);
	assert_string_equal((char *)chunk.data + 4096, "...");
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(whole_stack),
		TEST(cut_stack),
		TEST(changed_file),
		TEST(overwritten_start),
		TEST(block_read_again),
		TEST(stored_frames),
		TEST(demangled_names),
		TEST(endless_name),
	};

	return cmocka_run_group_tests_name("ustack", tests, NULL, NULL);
}
