// SPDX-License-Identifier: GPL-2.0
/* kexec-file KERNEL COMMAND_LINE: starts that kernel in place of this one, with no initramfs. */
#include <err.h>
#include <fcntl.h>
#include <linux/kexec.h>
#include <linux/reboot.h>
#include <string.h>
#include <sys/reboot.h>
#include <sys/syscall.h>
#include <unistd.h>

int main(int argc, char **argv)
{
	int kernel;

	if (argc != 3)
		errx(2, "usage: kexec-file KERNEL COMMAND_LINE");
	kernel = open(argv[1], O_RDONLY);
	if (kernel < 0 || syscall(SYS_kexec_file_load, kernel, -1, strlen(argv[2]) + 1, argv[2],
				  KEXEC_FILE_NO_INITRAMFS))
		err(1, "cannot load %s", argv[1]);
	reboot(LINUX_REBOOT_CMD_KEXEC);
	err(1, "cannot start %s", argv[1]);
}
