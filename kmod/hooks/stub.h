/* SPDX-License-Identifier: GPL-2.0 */
/* Connects to kftrace_stub.ko, through which calls are wrapped. */
#ifndef KFT_HOOKS_STUB_H
#define KFT_HOOKS_STUB_H

#include <linux/types.h>

/* Returns true if the stub is loaded and was not connected before. It needs kft_config_lock. */
bool kft_stub_connect(void);

/* No call may be wrapped any more. This does not wait for those that are open. */
void kft_stub_disconnect(void);

/*
 * Tells the fast paths whether a return address can be the stub's. It must be called with
 * @wraps before a table that wraps is published, and should be called again after it has gone.
 * It needs kft_config_lock.
 */
void kft_stub_expect(bool wraps);

/* Notes that @count wrapped calls will never return, because their task is exiting. */
void kft_stub_abandon(unsigned int count);

#endif /* KFT_HOOKS_STUB_H */
