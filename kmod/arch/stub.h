/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What kftrace_stub.ko offers to kftrace.ko.
 *
 * To see a call return, kftrace wraps it: the ftrace callback resumes at the stub instead of
 * the function's body. The stub makes a frame, copies the stack arguments, calls the body, and
 * then calls kftrace's handler. The stub's frame is an ordinary one, so every unwinder still works.
 *
 * A task can sleep in a wrapped call for as long as it likes, and will return into the stub.
 * So the stub has a module of its own, which stays until the last such call has returned.
 */
#ifndef KFT_ARCH_STUB_H
#define KFT_ARCH_STUB_H

#include <linux/types.h>

/* The bytes that the stub takes on the stack, besides the arguments that it copies. */
#define KFT_STUB_FRAME	16

/*
 * Runs when a wrapped call has returned, in that call's context. @frame leads to the stub's frame,
 * in a way that kft_stub_frame_addr() and kft_stub_result() know.
 */
typedef void kft_stub_handler_t(const unsigned long *frame);

struct kft_stub {
	const void *entry;		/* where kft_wrap() sends a call */
	const void *return_address;	/* where a wrapped function returns to */

	/* From now on @handler is called, even for calls that an earlier user has wrapped. */
	void (*connect)(kft_stub_handler_t *handler);

	/*
	 * Waits until the handler is no longer running, and then calls @balance. That must
	 * give the number of calls that the user has wrapped, less those that it has seen end.
	 * No call may be wrapped any more.
	 */
	void (*disconnect)(long (*balance)(void));

	/* No fewer than the calls that were open at connect(). */
	long (*inherited)(void);
};

/* An older stub may still be loaded, so any change to this interface needs a new name. */
extern struct kft_stub kft_stub_v1;

#endif /* KFT_ARCH_STUB_H */
