# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034 # the harness's other files read these variables
# Makes a guest of the user's own kernel. Its name is "host" for the installed kernel, or "build"
# for the one in the directory OWN_BUILD. Nothing is fetched from a mirror, and nothing is written
# to the kernel's directory.

OWN_BUILD=${OWN_BUILD:-}

# host_image RELEASE: prints the path of that installed kernel's image.
host_image() {
	local image

	for image in "/boot/vmlinuz-$1" "/lib/modules/$1/vmlinuz"; do
		[[ ! -e $image ]] || { echo "$image"; return; }
	done
	return 1
}

# Prints the release of the running kernel. If that is not installed, as in a container, it prints
# the newest one that is.
host_release() {
	local release

	for release in "$(uname -r)" $(find /lib/modules/ -mindepth 1 -maxdepth 1 -printf '%f\n' \
				       2>/dev/null | sort -rV); do
		! host_image "$release" >/dev/null || { echo "$release"; return; }
	done
	die "KERNEL=host: no kernel is installed in /boot; install one with its headers," \
		"or name a kernel build directory"
}

own_select() {
	KERNEL_KIND=own
	if [[ $KERNEL == host ]]; then
		OWN_RELEASE=$(host_release)
		need_headers "$OWN_RELEASE"
		OWN_TREE=$(realpath "/lib/modules/$OWN_RELEASE/build")
		KERNEL_SHARES=("$(realpath /lib/modules)")
	else
		OWN_TREE=$OWN_BUILD
		[[ -f $OWN_TREE/.config && -f $OWN_TREE/Module.symvers ]] ||
			die "'$OWN_TREE' holds no built kernel: it needs .config and Module.symvers;" \
				"run 'make' there first"
		OWN_RELEASE=$(<"$OWN_TREE/include/config/kernel.release")
		KERNEL_SHARES=("$OWN_TREE")
	fi
	! grep -qx CONFIG_ARM64=y "$OWN_TREE/.config" || GUEST_ARCH=arm64
	KERNEL_DIR=$CACHE/kernel/$KERNEL-$(digest "$OWN_TREE" "$OWN_RELEASE")
}

# Lays out lib/modules as "make modules_install" would, but with links to the built modules.
own_link_modules() {
	local tree=lib/modules/$OWN_RELEASE module

	mkdir -p "$tree/kernel"
	cp "$OWN_TREE"/modules.{order,builtin*} "$tree"
	sed 's/\.o$/.ko/' "$tree/modules.order" | while read -r module; do
		echo "$OWN_TREE/$module"
	done | xargs -rd '\n' ln -sft "$tree/kernel"
	depmod -b . "$OWN_RELEASE"
}

# Links the kernel's image, tree and modules into the current directory. Every run does this anew,
# since the user may have rebuilt the kernel.
own_link() {
	local image=$OWN_TREE/arch/x86/boot/bzImage

	[[ $GUEST_ARCH == amd64 ]] || image=$OWN_TREE/arch/arm64/boot/Image
	[[ $KERNEL != host ]] || image=$(host_image "$OWN_RELEASE")
	[[ -e $image ]] || die "$image does not exist; run 'make' in $OWN_TREE first"
	[[ -r $image ]] || die "only root may read $image; run: sudo chmod a+r $image"

	rm -rf build lib vmlinuz
	ln -s "$OWN_TREE" build
	link_image "$image"
	if [[ $KERNEL == host ]]; then
		ln -s /lib lib
	else
		own_link_modules
	fi
}

# Ends the run if the kernel lacks an option that the harness needs in every guest.
own_check() {
	local option missing=() console=SERIAL_8250_CONSOLE

	[[ $GUEST_ARCH == amd64 ]] || console=SERIAL_AMBA_PL011_CONSOLE
	for option in MODULES MODULE_UNLOAD BLK_DEV_INITRD BINFMT_ELF BINFMT_SCRIPT PROC_FS DEVTMPFS \
		UNIX98_PTYS PRINTK "$console" VIRTIO_PCI NET_9P_VIRTIO 9P_FS; do
		kernel_config "$option=[ym]" || missing+=("CONFIG_$option")
	done
	((${#missing[@]} == 0)) || die "to be a guest, $OWN_RELEASE needs: ${missing[*]}"
}

own_fetch() {
	need_compiler "$OWN_TREE"
	if [[ ${OWN_LINKED:-} != "$KERNEL_DIR" ]]; then
		say "the guest's kernel is $OWN_RELEASE, from $OWN_TREE"
		locked "$KERNEL_DIR" own_link
		OWN_LINKED=$KERNEL_DIR
	fi
	own_check
	TOOLCHAIN='' CROSS=${CROSS_COMPILE:-}
	! kernel_config CC_IS_CLANG=y || KERNEL_LLVM=${LLVM:-1}
}
