// SPDX-License-Identifier: GPL-2.0
/*
 * Takes the place of nvidia.ko, so that nvidia-uvm loads on a machine with no
 * GPU and runs its CPU paths. Opening a session succeeds; whatever would need
 * a GPU is refused. No function reads its arguments, so none declares them.
 */
#include <linux/module.h>

#define NV_OK			0x00
#define NV_ERR_NOT_SUPPORTED	0x56

#define STANDIN(name, status)		\
	u32 name(void);			\
	u32 name(void)			\
	{				\
		return status;		\
	}				\
	EXPORT_SYMBOL(name)

/* One STANDIN() for each function that nvidia-uvm calls; uvm.sh writes it. */
#include "imports.h"

MODULE_DESCRIPTION("Stand-in for nvidia.ko beneath nvidia-uvm");
MODULE_LICENSE("GPL");
