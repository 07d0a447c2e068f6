/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Tracing across suspend to RAM and hibernation.
 *
 * Devices are suspended and resumed under the tracer like any other code. Only the
 * core of a sleep is left out, where one CPU runs with interrupts off and the kernel's
 * clock stands. Calls there never return, or return twice, which would send an outer
 * hooked call to the wrong address. And hibernation copies memory page by page there,
 * so a ring or a pool of return hooks that changed meanwhile would come back torn.
 */
#ifndef KFT_SUSPEND_H
#define KFT_SUSPEND_H

void kft_suspend_init(void);
void kft_suspend_exit(void);

#endif /* KFT_SUSPEND_H */
