// SPDX-License-Identifier: GPL-2.0
/*
 * bpf-attach fentry|fexit|fmod_ret [MODULE:]FUNCTION COMMAND...
 *
 * Runs COMMAND while a BPF program is attached to FUNCTION. The program calls the helper
 * bpf_get_numa_node_id(), and returns 0. COMMAND inherits the program's descriptor, so while the
 * sysctl kernel.bpf_stats_enabled is 1, its fdinfo shows how often the program has run.
 */
#include <err.h>
#include <fcntl.h>
#include <linux/bpf.h>
#include <linux/btf.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#define BTF_MAX		(32 << 20)

/* A module's BTF numbers its types and its strings from where the kernel's BTF ends. */
struct btf_base {
	uint32_t types, strings;
};

static int bpf(int command, union bpf_attr *attr)
{
	return syscall(SYS_bpf, command, attr, sizeof(*attr));
}

static const struct btf_header *read_btf(const char *image)
{
	char *bytes = malloc(BTF_MAX), path[128];
	FILE *file;

	snprintf(path, sizeof(path), "/sys/kernel/btf/%s", image);
	file = fopen(path, "r");
	if (!bytes || !file || !fread(bytes, 1, BTF_MAX, file))
		err(1, "%s", path);
	fclose(file);
	return (void *)bytes;
}

static size_t type_size(const struct btf_type *type)
{
	/* How many bytes follow a type of each kind: once, and for each of its members. */
	static const uint8_t tails[][2] = {
		[BTF_KIND_INT] = { 4, 0 }, [BTF_KIND_ARRAY] = { 12, 0 },
		[BTF_KIND_STRUCT] = { 0, 12 }, [BTF_KIND_UNION] = { 0, 12 },
		[BTF_KIND_ENUM] = { 0, 8 }, [BTF_KIND_FUNC_PROTO] = { 0, 8 },
		[BTF_KIND_VAR] = { 4, 0 }, [BTF_KIND_DATASEC] = { 0, 12 },
		[17] = { 4, 0 }, [19] = { 0, 12 },	/* DECL_TAG and ENUM64 */
	};
	unsigned int kind = type->info >> 24 & 0x7f;

	if (kind >= sizeof(tails) / sizeof(*tails))
		errx(1, "the BTF has a type of the unknown kind %u", kind);
	return sizeof(*type) + tails[kind][0] + tails[kind][1] * BTF_INFO_VLEN(type->info);
}

/* Returns the function's type id. If it is not found, returns 0 and moves @base past this BTF. */
static uint32_t find_function(const char *image, const char *name, struct btf_base *base)
{
	const struct btf_header *btf = read_btf(image);
	const char *at = (char *)btf + btf->hdr_len + btf->type_off, *end = at + btf->type_len;
	const char *strings = (char *)btf + btf->hdr_len + btf->str_off;

	for (; at < end; at += type_size((void *)at)) {
		const struct btf_type *type = (void *)at;

		base->types++;
		if (BTF_INFO_KIND(type->info) == BTF_KIND_FUNC && type->name_off >= base->strings &&
		    !strcmp(strings + type->name_off - base->strings, name))
			return base->types;
	}
	base->strings += btf->str_len;
	return 0;
}

static int open_module_btf(const char *module)
{
	union bpf_attr next = {};

	for (; !bpf(BPF_BTF_GET_NEXT_ID, &next); next.start_id = next.next_id) {
		char name[64] = "";
		struct bpf_btf_info info = { .name = (uintptr_t)name, .name_len = sizeof(name) };
		union bpf_attr attr = {};
		int fd;

		attr.btf_id = next.next_id;
		fd = bpf(BPF_BTF_GET_FD_BY_ID, &attr);
		attr.info.bpf_fd = fd;
		attr.info.info_len = sizeof(info);
		attr.info.info = (uintptr_t)&info;
		if (!bpf(BPF_OBJ_GET_INFO_BY_FD, &attr) && !strcmp(name, module))
			return fd;
		close(fd);
	}
	errx(1, "the kernel has no BTF of %s", module);
}

static void set_target(union bpf_attr *load, char *target)
{
	char *module = strchr(target, ':') ? strsep(&target, ":") : NULL;
	struct btf_base base = {};

	load->attach_btf_id = find_function("vmlinux", module ? "" : target, &base);
	if (module) {
		load->attach_btf_id = find_function(module, target, &base);
		load->attach_btf_obj_fd = open_module_btf(module);
	}
	if (!load->attach_btf_id)
		errx(1, "the BTF has no function %s", target);
}

int main(int argc, char **argv)
{
	static const struct bpf_insn program[] = {
		{ .code = BPF_JMP | BPF_CALL, .imm = BPF_FUNC_get_numa_node_id },
		{ .code = BPF_ALU64 | BPF_MOV | BPF_K, .dst_reg = BPF_REG_0 },
		{ .code = BPF_JMP | BPF_EXIT },
	};
	static union bpf_attr load, attach;
	int fd;

	if (argc < 4)
		errx(2, "usage: bpf-attach fentry|fexit|fmod_ret [MODULE:]FUNCTION COMMAND...");
	load.prog_type = BPF_PROG_TYPE_TRACING;
	load.expected_attach_type = !strcmp(argv[1], "fentry") ? BPF_TRACE_FENTRY :
				    !strcmp(argv[1], "fexit") ? BPF_TRACE_FEXIT : BPF_MODIFY_RETURN;
	load.insns = (uintptr_t)program;
	load.insn_cnt = sizeof(program) / sizeof(*program);
	load.license = (uintptr_t)"GPL";
	set_target(&load, argv[2]);
	fd = bpf(BPF_PROG_LOAD, &load);
	if (fd < 0 || fcntl(fd, F_SETFD, 0))
		err(1, "loading the program");
	attach.raw_tracepoint.prog_fd = fd;
	fd = bpf(BPF_RAW_TRACEPOINT_OPEN, &attach);
	/* COMMAND inherits the descriptor, so the program stays attached until it exits. */
	if (fd < 0 || fcntl(fd, F_SETFD, 0))
		err(1, "attaching the program");
	execvp(argv[3], argv + 3);
	err(1, "%s", argv[3]);
}
