// SPDX-License-Identifier: GPL-2.0
/*
 * Takes the place of nvidia.ko, so that nvidia-uvm loads on a machine with no
 * GPU and runs its CPU paths. Opening a session succeeds; whatever would need
 * a GPU is refused. No function reads its arguments, so none declares them.
 */
#include <linux/module.h>

#define NV_OK			0x00
#define NV_ERR_NOT_SUPPORTED	0x56

static u32 succeed(void)
{
	return NV_OK;
}

static u32 refuse(void)
{
	return NV_ERR_NOT_SUPPORTED;
}

/* Exports each function that nvidia-uvm calls as an alias of one of the two. */
#include "imports.h"

MODULE_DESCRIPTION("Stand-in for nvidia.ko beneath nvidia-uvm");
MODULE_LICENSE("GPL");
