/* SPDX-License-Identifier: GPL-2.0 */
/* What we use of NVTX's binary interface, which is the same in its versions 2 and 3. */
#ifndef NVTX_ABI_H
#define NVTX_ABI_H

#include <stddef.h>
#include <stdint.h>

#define EXPORTED	__attribute__((visibility("default")))

enum { TABLE_CALLBACKS = 1 };
enum { MODULE_CORE = 1, MODULE_CORE2 = 5 };
enum { MESSAGE_BYTES = 1, MESSAGE_WIDE, MESSAGE_REGISTERED };

struct callbacks {
	size_t size;
	int (*get_slots)(int module, void ****slots, unsigned int *count);
};

struct attributes {
	uint16_t version, size;
	uint32_t category, color_type, color, payload_type, reserved;
	uint64_t payload;
	int32_t message_type;
	const void *message;
};

EXPORTED int InitializeInjectionNvtx2(const void *(*get_table)(uint32_t id));
EXPORTED int InitializeInjectionNvtxExtension(void *module);

#endif /* NVTX_ABI_H */
