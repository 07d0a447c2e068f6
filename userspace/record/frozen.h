/* SPDX-License-Identifier: GPL-2.0 */
/* Tells the user of the trigger that froze the ring. */
#ifndef RECORD_FROZEN_H
#define RECORD_FROZEN_H

/* @frozen is what the file of that name holds: nothing, unless a trigger has fired. */
void frozen_tell(const char *frozen);

#endif /* RECORD_FROZEN_H */
