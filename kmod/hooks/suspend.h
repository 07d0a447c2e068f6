/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Tracing across suspend to RAM and hibernation.
 *
 * Devices are suspended and resumed under the tracer like any other code. Only the core of a
 * sleep is left out, where one CPU runs with interrupts off and the kernel's clock is stopped.
 * There are two reasons. Some calls there never return or return twice, which would send an
 * outer hooked call to the wrong address. Hibernation also copies memory page by page there,
 * so a ring or a scope that changed meanwhile would be restored half old and half new.
 */
#ifndef KFT_HOOKS_SUSPEND_H
#define KFT_HOOKS_SUSPEND_H

void kft_suspend_init(void);
void kft_suspend_exit(void);

#endif /* KFT_HOOKS_SUSPEND_H */
