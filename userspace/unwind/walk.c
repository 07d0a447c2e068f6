// SPDX-License-Identifier: GPL-2.0
#include "unwind/walk.h"

#define THREAD	1	/* libdwfl wants a process with a thread */

/* libdwfl sees every pointer to code as an imaginary address: see objects.h. */
static u64 translate(struct user_walk *walk, u64 word)
{
	const struct stack_copy *copy = walk->copy;
	u64 address = word & copy->head.code_mask;

	for (size_t i = 0; i < copy->nr_maps; i++)
		if (address >= copy->maps[i].start && address < copy->maps[i].end)
			return objects_translate(&walk->objects, &copy->maps[i], address) ?: word;
	return word;
}

static pid_t next_thread(Dwfl *dwfl, void *walk, void **thread_data)
{
	if (*thread_data)
		return 0;
	*thread_data = walk;
	return THREAD;
}

static bool get_thread(Dwfl *dwfl, pid_t tid, void *walk, void **thread_data)
{
	*thread_data = walk;
	return true;
}

static bool memory_read(Dwfl *dwfl, Dwarf_Addr address, Dwarf_Word *word, void *data)
{
	struct user_walk *walk = data;
	const struct stack_copy *copy = walk->copy;
	u64 offset = address - copy->head.start;

	if (offset >= copy->head.size) {
		walk->read_beyond |= address >= copy->head.start;
		return false;
	}
	if (offset % sizeof(u64) || !copy->has_word[offset / sizeof(u64)])
		return false;
	*word = translate(walk, copy->words[offset / sizeof(u64)]);
	return true;
}

static bool set_initial_registers(Dwfl_Thread *thread, void *data)
{
	struct user_walk *walk = data;
	unsigned int last = walk->copy->nr_regs - 1;
	Dwarf_Word regs[USER_REGS_MAX];

	for (unsigned int i = 0; i <= last; i++)
		regs[i] = translate(walk, walk->copy->regs[i]);
	dwfl_thread_state_register_pc(thread, regs[last]);
	/* On x86-64 the program counter has the next number, and the CFI of a PLT reads it. */
	return dwfl_thread_state_registers(thread, 0, last + 1, regs);
}

static const Dwfl_Thread_Callbacks callbacks = {
	.next_thread = next_thread,
	.get_thread = get_thread,
	.memory_read = memory_read,
	.set_initial_registers = set_initial_registers,
};

static int take_frame(Dwfl_Frame *frame, void *data)
{
	struct user_walk *walk = data;
	bool is_return = walk->count && !walk->frames[walk->count - 1]->is_signal_frame;
	const struct user_place *place = NULL;
	Dwarf_Addr address;

	if (dwfl_frame_pc(frame, &address, NULL))
		place = objects_place(&walk->objects, address, is_return);
	/* If the walk stops here, it is not for want of a longer copy. */
	walk->read_beyond &= place && place->has_cfi;
	if (!place)
		return DWARF_CB_ABORT;
	walk->frames[walk->count++] = place;
	/* Without CFI, libdwfl would follow frame pointers, which may skip or invent callers. */
	return place->has_cfi && !place->is_outermost && walk->count < USTACK_FRAMES_MAX ?
	       DWARF_CB_OK : DWARF_CB_ABORT;
}

enum ustack_end walk_stack(struct user_walk *walk, const struct stack_copy *copy)
{
	u64 counter = copy->regs[copy->nr_regs - 1];

	walk->copy = copy;
	walk->count = 0;
	walk->read_beyond = false;
	/* libdwfl learns the architecture from the first object. */
	if (translate(walk, counter) == counter)
		return USTACK_BROKEN;
	if (!walk->attached)
		walk->attached = dwfl_attach_state(walk->objects.dwfl, NULL, THREAD, &callbacks,
						   walk);
	/* Its result does not tell a stack's end from a return address that it could not read. */
	if (walk->attached)
		dwfl_getthread_frames(walk->objects.dwfl, THREAD, take_frame, walk);
	if (walk->count && walk->frames[walk->count - 1]->is_outermost)
		return USTACK_WHOLE;
	if (walk->count == USTACK_FRAMES_MAX ||
	    (walk->read_beyond && copy->head.flags & KFT_USER_CUT))
		return USTACK_CUT;
	return USTACK_BROKEN;
}
