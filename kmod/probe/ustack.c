// SPDX-License-Identifier: GPL-2.0
/*
 * The unwinder must know which file was mapped at each return address. Only it can tell which
 * words those are, so the mapping of every word that points into code is recorded. A function
 * cannot be unmapped while it is on the stack, which makes this exact without following mmap().
 */
#include "arch/nofault.h"
#include "user_files.h"
#include "ustack.h"

#define PIECE_MAX	1000	/* bytes of the stack in one event */
#define SEEN_RANGES	16

DEFINE_STATIC_KEY_FALSE(kft_ustack_on);

struct stack_copy {
	const struct kft_writer *writer;
	bool failed;		/* an event was lost, so the rest would be of no use */
	unsigned int nr_seen;
	struct kft_range seen[SEEN_RANGES];	/* the mappings and gaps last looked up */
};

/* Begins an event, and returns where the @size bytes after its stamp go, or NULL. */
static u32 *begin_event(struct stack_copy *copy, u8 type, u32 size)
{
	struct kft_reservation res;

	size += KFT_EVENT_HEAD_SIZE;
	copy->failed = copy->failed || !kft_reserve(copy->writer, size, &res);
	return copy->failed ? NULL : kft_put_event_head(copy->writer, &res, type, size, 0);
}

static void look_up(unsigned long address, struct kft_mapping *mapping)
{
	struct kft_read_guard guard = kft_reads_begin();

	kft_find_mapping(address, mapping);
	/* A gap may be the work of another thread that was rearranging the tree just then. */
	if (!mapping->is_mapped && rwsem_is_locked(&current->mm->mmap_lock))
		kft_find_mapping(address, mapping);
	kft_reads_end(guard);
}

static noinline void note_mapping(struct stack_copy *copy, unsigned long address)
{
	struct kft_mapping mapping;
	u64 file;
	u32 *at;

	look_up(address, &mapping);
	copy->seen[copy->nr_seen++ % SEEN_RANGES] =
		(struct kft_range){ mapping.start, mapping.end - mapping.start };
	if (!mapping.is_code)
		return;
	file = kft_user_file_number(&mapping, address);
	at = begin_event(copy, KFT_REC_USER_MAP, sizeof(struct kft_user_map));
	if (!at)
		return;
	at = kft_put64(kft_put64(at, mapping.start), mapping.end);
	kft_put64(kft_put64(at, mapping.file ? mapping.pgoff << PAGE_SHIFT : 0), file);
}

static __always_inline void note_word(struct stack_copy *copy, unsigned long word)
{
	unsigned long address = word & KFT_USER_CODE_MASK;
	unsigned int i;

	if (address < PAGE_SIZE || !kft_may_be_user_code(word))
		return;
	for (i = 0; i < SEEN_RANGES; i++)
		if (address - copy->seen[i].start < copy->seen[i].size)
			return;
	note_mapping(copy, address);
}

/* Where the stack that holds @sp ends, or ULONG_MAX if that is not known. */
static unsigned long stack_end(unsigned long sp)
{
	unsigned long first_sp = READ_ONCE(current->mm->start_stack);
	struct kft_mapping mapping;

	look_up(sp, &mapping);
	/* A fault that grows the stack has its pointer below the mapping. */
	if (!mapping.is_mapped)
		look_up(mapping.end, &mapping);
	if (!mapping.is_mapped)
		return ULONG_MAX;
	/* Above the main thread's first frame are only its arguments and environment. */
	return first_sp >= sp && first_sp < mapping.end ? first_sp : mapping.end;
}

static void copy_registers(struct stack_copy *copy, const struct pt_regs *regs,
			   const struct kft_user_stack *stack)
{
	u32 *at = begin_event(copy, KFT_REC_USER_REGS,
			      sizeof(*stack) + KFT_USER_REGS * sizeof(u64));
	unsigned int n;

	if (!at)
		return;
	memcpy(at, stack, sizeof(*stack));
	at += sizeof(*stack) / sizeof(*at);
	for (n = 0; n < KFT_USER_REGS; n++)
		at = kft_put64(at, kft_user_reg(regs, n));
	/* The program counter comes first, since its file matters most. */
	while (n--)
		note_word(copy, kft_user_reg(regs, n));
}

/* The piece lies within one page. */
static void copy_piece(struct stack_copy *copy, unsigned long address, u32 size)
{
	u32 *words = kft_scratch(copy->writer)->values, *at, i;
	struct kft_read_guard guard = kft_reads_begin();
	int err = kft_read_nofault(words, address, size);

	kft_reads_end(guard);
	at = err ? NULL : begin_event(copy, KFT_REC_USER_BYTES, sizeof(u64) + size);
	if (!at)
		return;
	memcpy(kft_put64(at, address), words, size);
	for (i = 0; i < size / sizeof(u32); i += 2)
		note_word(copy, words[i] | (u64)words[i + 1] << 32);
}

/* Whether the task has registers from user space, and the memory that goes with them. */
static bool has_user_stack(struct pt_regs *regs)
{
	/* Inside execve, the memory becomes the new program's before the registers do. */
	return current->mm && !(current->flags & (PF_KTHREAD | PF_IO_WORKER | PF_USER_WORKER)) &&
	       user_mode(regs) && kft_user_is_64_bit(regs) && !current->in_execve &&
	       user_stack_pointer(regs) - PAGE_SIZE < TASK_SIZE_MAX - PAGE_SIZE;
}

void kft_ustack_copy(struct kft_writer *writer, u32 size)
{
	struct pt_regs *regs = task_pt_regs(current);
	struct kft_user_stack stack = { .code_mask = KFT_USER_CODE_MASK };
	struct stack_copy copy = { writer };
	unsigned long sp, end, at, next;

	if (!has_user_stack(regs))
		return;
	sp = ALIGN_DOWN(user_stack_pointer(regs), sizeof(u64));
	end = ALIGN_DOWN(stack_end(sp), sizeof(u64));
	stack.start = sp - KFT_USER_RED_ZONE;
	if (end - stack.start > size) {
		end = stack.start + size;
		stack.flags = KFT_USER_CUT;
	}
	stack.size = end - stack.start;

	copy_registers(&copy, regs, &stack);
	for (at = stack.start; at < end && !copy.failed; at = next) {
		next = min3(at + PIECE_MAX, PAGE_ALIGN(at + 1), end);
		copy_piece(&copy, at, next - at);
	}
	writer->state |= KFT_WRITER_USTACK | (copy.failed ? 0 : KFT_WRITER_USTACK_COPIED);
}
