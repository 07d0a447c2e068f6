/* SPDX-License-Identifier: GPL-2.0 */
/* One recorder at a time. A claim ends with its process, however that ends. */
#ifndef CONTROL_CLAIM_H
#define CONTROL_CLAIM_H

/* Returns a descriptor to keep open, or -1 after naming the recorder that has the module. */
int claim_module(void);

#endif /* CONTROL_CLAIM_H */
