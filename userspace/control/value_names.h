/* SPDX-License-Identifier: GPL-2.0 */
/* Names for values from the running module, and from the headers that kftrace was built with. */
#ifndef CONTROL_VALUE_NAMES_H
#define CONTROL_VALUE_NAMES_H

#include "trace/value_names.h"

/* The module stays in use until the result is released. */
struct live_names *live_names_open(void);

#endif /* CONTROL_VALUE_NAMES_H */
