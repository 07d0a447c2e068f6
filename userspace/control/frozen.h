/* SPDX-License-Identifier: GPL-2.0 */
/* Tells the user of the trigger that froze the ring. */
#ifndef CONTROL_FROZEN_H
#define CONTROL_FROZEN_H

/* @frozen is what the file of that name holds: nothing, unless a trigger has fired. */
void frozen_tell(const char *frozen);

#endif /* CONTROL_FROZEN_H */
