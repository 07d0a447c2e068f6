/* SPDX-License-Identifier: GPL-2.0 */
/* Keeps a recording going for a moment after its workload, for the work that was handed off. */
#ifndef RECORD_LINGER_H
#define RECORD_LINGER_H

#include "control/settings.h"

/* Some hand-offs, such as the timer of a timeout, are not meant to run, so the wait is short. */
#define LINGER_MS	500

/* Whether to go on recording. Ask repeatedly once the workload is over. *@end_ns starts as 0. */
bool linger(const struct settings *wanted, u64 *end_ns);

#endif /* RECORD_LINGER_H */
