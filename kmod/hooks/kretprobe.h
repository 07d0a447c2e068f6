/* SPDX-License-Identifier: GPL-2.0 */
/* The kretprobe that sees the returns of the calls that are not wrapped. All of this may sleep. */
#ifndef KFT_HOOKS_KRETPROBE_H
#define KFT_HOOKS_KRETPROBE_H

#ifdef CONFIG_KRETPROBES

int kft_kretprobe_start(unsigned int threads);

/* Makes room for a few open calls of each of @threads, if memory allows. */
void kft_kretprobe_reserve(unsigned int threads);

/* No probe may be hooking a call. Calls that are still open will return unseen. */
void kft_kretprobe_stop(void);

#else

static inline int kft_kretprobe_start(unsigned int threads)
{
	return 0;
}

static inline void kft_kretprobe_reserve(unsigned int threads) { }
static inline void kft_kretprobe_stop(void) { }

#endif

#endif /* KFT_HOOKS_KRETPROBE_H */
