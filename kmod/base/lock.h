/* SPDX-License-Identifier: GPL-2.0 */
/* The lock of the configuration, and the wait that lets lockless readers finish. */
#ifndef KFT_BASE_LOCK_H
#define KFT_BASE_LOCK_H

#include <linux/mutex.h>
#include <linux/rcupdate.h>

/*
 * Guards the configuration, the images, the site table and the hooks. A module
 * cannot finish loading or unloading while it is held. It is taken before
 * kft_images_lock and every lock of ftrace and kprobes.
 */
extern struct mutex kft_config_lock;

/*
 * Code that runs at a traced call takes none of our locks; it only has preemption off.
 * This waits until all such code that is running now has finished, so that what it may
 * have been reading can be freed. It may take cpus_read_lock().
 */
void kft_wait_for_writers(void);

#endif /* KFT_BASE_LOCK_H */
