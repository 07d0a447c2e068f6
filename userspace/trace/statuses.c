// SPDX-License-Identifier: GPL-2.0
#include <fnmatch.h>

#include "base/bytes.h"
#include "base/memory.h"
#include "trace/statuses.h"
#include "trace/value.h"

#define LINUX(major, minor)	((major) << 8 | (minor))

/*
 * Some block statuses were renumbered, so they are named only in the releases that are known. Those
 * leave out 5.14, into which enterprise distributions have put a newer block layer.
 */
#define BLK(value, name)	{ value, "BLK_STS_" #name, 0, 0 }
#define BLK_NEW(value, name)	{ value, "BLK_STS_" #name, LINUX(6, 12), LINUX(7, 3) }
#define BLK_OLD(value, name)	{ value, "BLK_STS_" #name, LINUX(5, 10), LINUX(6, 1) }
#define LINUX_ENTERPRISE	LINUX(5, 14)

static const struct status_code block_codes[] = {
	BLK(0, OK), BLK(1, NOTSUPP), BLK(2, TIMEOUT), BLK(3, NOSPC), BLK(4, TRANSPORT),
	BLK(5, TARGET), BLK(7, MEDIUM), BLK(8, PROTECTION), BLK(9, RESOURCE), BLK(10, IOERR),
	BLK(11, DM_REQUEUE), BLK(12, AGAIN), BLK(13, DEV_RESOURCE),
	BLK_OLD(6, NEXUS), BLK_OLD(14, ZONE_RESOURCE), BLK_OLD(15, ZONE_OPEN_RESOURCE),
	BLK_OLD(16, ZONE_ACTIVE_RESOURCE), BLK_OLD(17, OFFLINE),
	BLK_NEW(6, RESV_CONFLICT), BLK_NEW(14, ZONE_OPEN_RESOURCE),
	BLK_NEW(15, ZONE_ACTIVE_RESOURCE), BLK_NEW(16, OFFLINE), BLK_NEW(17, DURATION_LIMIT),
	BLK_NEW(19, INVAL),
	{ 0 }
};

#define FAULT(value, name)	{ value, "VM_FAULT_" #name, 0, 0 }

static const struct status_code fault_codes[] = {
	FAULT(0x1, OOM), FAULT(0x2, SIGBUS), FAULT(0x4, MAJOR),
	{ 0x8, "VM_FAULT_WRITE", LINUX(5, 10), LINUX(6, 1) },
	FAULT(0x10, HWPOISON), FAULT(0x20, HWPOISON_LARGE), FAULT(0x40, SIGSEGV),
	FAULT(0x100, NOPAGE), FAULT(0x200, LOCKED), FAULT(0x400, RETRY), FAULT(0x800, FALLBACK),
	FAULT(0x1000, DONE_COW), FAULT(0x2000, NEEDDSYNC), FAULT(0x4000, COMPLETED),
	{ 0 }
};

#define AE(value, name)		{ value, "AE_" #name, 0, 0 }

static const struct status_code acpi_codes[] = {
	AE(0x0, OK), AE(0x1, ERROR), AE(0x2, NO_ACPI_TABLES), AE(0x3, NO_NAMESPACE),
	AE(0x4, NO_MEMORY), AE(0x5, NOT_FOUND), AE(0x6, NOT_EXIST), AE(0x7, ALREADY_EXISTS),
	AE(0x8, TYPE), AE(0x9, NULL_OBJECT), AE(0xa, NULL_ENTRY), AE(0xb, BUFFER_OVERFLOW),
	AE(0xc, STACK_OVERFLOW), AE(0xd, STACK_UNDERFLOW), AE(0xe, NOT_IMPLEMENTED),
	AE(0xf, SUPPORT), AE(0x10, LIMIT), AE(0x11, TIME), AE(0x12, ACQUIRE_DEADLOCK),
	AE(0x13, RELEASE_DEADLOCK), AE(0x14, NOT_ACQUIRED), AE(0x15, ALREADY_ACQUIRED),
	AE(0x16, NO_HARDWARE_RESPONSE), AE(0x17, NO_GLOBAL_LOCK), AE(0x18, ABORT_METHOD),
	AE(0x19, SAME_HANDLER), AE(0x1a, NO_HANDLER), AE(0x1b, OWNER_ID_LIMIT),
	AE(0x1c, NOT_CONFIGURED), AE(0x1d, ACCESS), AE(0x1e, IO_ERROR), AE(0x1f, NUMERIC_OVERFLOW),
	AE(0x20, HEX_OVERFLOW), AE(0x21, DECIMAL_OVERFLOW), AE(0x22, OCTAL_OVERFLOW),
	AE(0x23, END_OF_TABLE),
	AE(0x1001, BAD_PARAMETER), AE(0x1002, BAD_CHARACTER), AE(0x1003, BAD_PATHNAME),
	AE(0x1004, BAD_DATA), AE(0x1005, BAD_HEX_CONSTANT), AE(0x1006, BAD_OCTAL_CONSTANT),
	AE(0x1007, BAD_DECIMAL_CONSTANT), AE(0x1008, MISSING_ARGUMENTS), AE(0x1009, BAD_ADDRESS),
	AE(0x2001, BAD_SIGNATURE), AE(0x2002, BAD_HEADER), AE(0x2003, BAD_CHECKSUM),
	AE(0x2004, BAD_VALUE), AE(0x2005, INVALID_TABLE_LENGTH),
	AE(0x4001, CTRL_RETURN_VALUE), AE(0x4002, CTRL_PENDING), AE(0x4003, CTRL_TERMINATE),
	AE(0x4004, CTRL_TRUE), AE(0x4005, CTRL_FALSE), AE(0x4006, CTRL_DEPTH), AE(0x4007, CTRL_END),
	AE(0x4008, CTRL_TRANSFER), AE(0x4009, CTRL_BREAK), AE(0x400a, CTRL_CONTINUE),
	AE(0x400b, CTRL_PARSE_CONTINUE), AE(0x400c, CTRL_PARSE_PENDING),
	{ 0 }
};

#define ERS(value, name)	{ value, "PCI_ERS_RESULT_" #name, 0, 0 }

static const struct status_code recovery_codes[] = {
	ERS(1, NONE), ERS(2, CAN_RECOVER), ERS(3, NEED_RESET), ERS(4, DISCONNECT),
	ERS(5, RECOVERED), ERS(6, NO_AER_DRIVER),
	{ 0 }
};

#define EFI_FAILS		(1ULL << 63)
#define EFI(value, name)	{ EFI_FAILS | (value), "EFI_" #name, 0, 0 }

static const struct status_code efi_codes[] = {
	{ 0, "EFI_SUCCESS", 0, 0 },
	EFI(1, LOAD_ERROR), EFI(2, INVALID_PARAMETER), EFI(3, UNSUPPORTED), EFI(4, BAD_BUFFER_SIZE),
	EFI(5, BUFFER_TOO_SMALL), EFI(6, NOT_READY), EFI(7, DEVICE_ERROR), EFI(8, WRITE_PROTECTED),
	EFI(9, OUT_OF_RESOURCES), EFI(14, NOT_FOUND), EFI(15, ACCESS_DENIED), EFI(18, TIMEOUT),
	EFI(21, ABORTED), EFI(26, SECURITY_VIOLATION),
	{ 0 }
};

const struct status_type status_types[] = {
	{ "blk_status_t", block_codes, .failing_bits = ~0ULL,
	  .routine = "BLK_STS_@(RESOURCE|DEV_RESOURCE|ZONE_RESOURCE|AGAIN|DM_REQUEUE)" },
	/* The kernel's VM_FAULT_ERROR also has FALLBACK, which only asks for smaller pages. */
	{ "vm_fault_t", fault_codes, .is_flags = true, .failing_bits = 0x73 },
	/* The codes from 0x4000 up steer the interpreter. */
	{ "acpi_status", acpi_codes, .failing_bits = ~0ULL, .first_warning = 0x4000,
	  .routine = "AE_@(NOT_FOUND|NOT_EXIST|BUFFER_OVERFLOW|END_OF_TABLE)" },
	{ "efi_status_t", efi_codes, .failing_bits = EFI_FAILS,
	  .routine = "EFI_@(NOT_FOUND|BUFFER_TOO_SMALL)" },
	{ "pci_ers_result_t", recovery_codes, .failures = "*_@(DISCONNECT|NO_AER_DRIVER)" },
	{ "netdev_tx", .failures = "NETDEV_TX_BUSY", .routine = "*" },
	{ "dma_status", .failures = "DMA_ERROR" },
	{ "scsi_disposition", .failures = "FAILED" },
	/* IRQ_NONE is the usual answer on a shared line. */
	{ .name = "irqreturn" },
	{ "NV_STATUS", .failing_bits = ~0ULL, .first_warning = 0x10000,
	  .header = "/usr/src/nvidia*/{,*/}common/inc/nvstatuscodes.h",
	  .macro = "NV_STATUS_CODE", .header_names = "NV_ERR_*" },
	{ 0 }
};

const struct status_type *status_type_of(const struct type *type)
{
	if (!type || !type_is_scalar(type_plain(type)))
		return NULL;
	for (; type->kind == TYPE_TYPEDEF || type->kind == TYPE_CONST || type->kind == TYPE_ENUM;
	     type = type->target) {
		for (const struct status_type *row = status_types; type->name && row->name; row++) {
			if (*row->name == *type->name && !strcmp(row->name, type->name))
				return row;
		}
		if (type->kind == TYPE_ENUM)
			break;
	}
	return NULL;
}

static bool holds_in(const struct status_code *code, const char *release)
{
	unsigned long version;
	char *rest;

	if (!code->until)
		return true;
	version = strtoul(release, &rest, 10);
	version = *rest == '.' ? LINUX(version, strtoul(rest + 1, NULL, 10)) : 0;
	return version >= code->since && version <= code->until && version != LINUX_ENTERPRISE;
}

/* Bits without a name follow the others in hex. */
static const char *name_flags(const struct status_code *code, u64 number, const char *release,
			      char buffer[STATUS_NAME_MAX])
{
	int size = 0;

	for (; code->name && size < STATUS_NAME_MAX; code++) {
		if (!(number & code->value) || !holds_in(code, release))
			continue;
		size += snprintf(buffer + size, STATUS_NAME_MAX - size, "%s%s", size ? "|" : "",
				 code->name);
		number &= ~code->value;
	}
	if (number && size && size < STATUS_NAME_MAX)
		size += snprintf(buffer + size, STATUS_NAME_MAX - size, "|%#llx", number);
	return size && size < STATUS_NAME_MAX ? buffer : NULL;
}

const char *status_name(const struct type *type, u64 number, const char *release,
			char buffer[STATUS_NAME_MAX])
{
	const struct status_type *row = status_type_of(type);

	if (!row || !row->codes)
		return row ? value_enumerator(type_plain(type), number) : NULL;
	if (row->is_flags)
		return name_flags(row->codes, number, release, buffer);
	for (const struct status_code *code = row->codes; code->name; code++) {
		if (code->value == number && holds_in(code, release))
			return code->name;
	}
	return NULL;
}

bool status_fails(const struct type *type, u64 number)
{
	const struct status_type *row = status_type_of(type);
	char buffer[STATUS_NAME_MAX];

	if (row->failures)
		return !fnmatch(row->failures, status_name(type, number, "", buffer) ?: "",
				FNM_EXTMATCH);
	return (number & row->failing_bits) && (!row->first_warning || number < row->first_warning);
}

static void add_if_failure(struct bytes *text, const struct type *type, u64 value)
{
	if (status_fails(type, value))
		bytes_printf(text, "%s$retval:u%llu == %llu", text->size ? " || " : "",
			     8 * type_plain(type)->size, value);
}

char *status_condition(const struct type *type)
{
	const struct status_type *row = status_type_of(type);
	const struct type *plain = type_plain(type);
	struct bytes text = { 0 };
	u64 bits = 8 * plain->size;

	if (!row)
		return NULL;
	if (row->failures) {
		for (const struct status_code *code = row->codes; code && code->name; code++)
			add_if_failure(&text, type, code->value);
		for (u64 i = 0; plain->kind == TYPE_ENUM && i < plain->count; i++)
			add_if_failure(&text, type, plain->enumerators[i].value);
	} else if (row->failing_bits == ~0ULL) {
		bytes_printf(&text, "$retval:u%llu != 0", bits);
	} else if (row->failing_bits) {
		bytes_printf(&text, "$retval:u%llu & %#llx", bits, row->failing_bits);
	}
	if (row->first_warning)
		bytes_printf(&text, " && $retval:u%llu < %#x", bits, row->first_warning);
	return (char *)text.data;
}
