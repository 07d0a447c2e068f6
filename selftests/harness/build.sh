# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Builds the checkout for the selected kernel, outside the checkout, and packs
# the products into an initramfs. Each build_PART runs in that part's build
# directory and copies its products under $STAGE, the root of the guest.

PARTS=(kmod fixtures programs cli)
# STRICT makes warnings errors. It also turns off the kernel-doc check of W=1, which finds nothing
# to check here and takes a third of the build's time.
STRICT=(W=1 KCFLAGS=-Werror cmd_checkdoc=)

# link_sources DIR PATH...: links these sources of DIR into the current directory. kbuild writes its
# objects beside a module's sources, and the links keep them out of the checkout.
link_sources() {
	local here=$PWD

	find . -xtype l -delete
	(cd "$1" && find "${@:2}" \( -name '*.[chS]' -o -name Kbuild -o -name '*.mk' \) \
		! -name '*.mod.c' ! -name probed.h -printf '%p\0') |
		while read -rd '' file; do
			[[ -L $file ]] && continue
			mkdir -p "$(dirname "$file")"
			ln -s "$1/$file" "$here/$file"
		done
}

link_kmod_sources() {
	link_sources "$TOP" . \( -path ./userspace -o -path ./selftests \
		-o -path ./.git \) -prune -o
}

# build_modules ARG...: builds the modules in the current directory, and copies them to the guest.
# Only those in modules.order are copied, which leaves out a stale module whose source is gone.
build_modules() {
	kbuild -s M="$PWD" "$@" modules
	sed 's/\.o$/.ko/' modules.order | xargs -rd '\n' cp -t "$STAGE/modules"
}

build_kmod() {
	local build=$KERNEL_DIR/build options=()

	link_kmod_sources
	[[ $KERNEL_KIND == own ]] || options+=("${STRICT[@]}")
	if [[ $KERNEL == "$KUNIT_KERNEL" ]]; then
		kunit_prepare
		cp "$KUNIT_DIR/kunit.ko" "$STAGE/modules"
		options+=(KFTRACE_KUNIT=1 KBUILD_EXTRA_SYMBOLS="$KUNIT_DIR/Module.symvers")
	elif has_kunit; then
		options+=(KFTRACE_KUNIT=1)
	fi
	build_modules "${options[@]}"
	[[ $KERNEL_KIND == source ]] || return 0
	# Under lockdown only a signed module loads. We built this kernel, so we have its key.
	mkdir "$STAGE/modules/signed"
	"$build/scripts/sign-file" sha256 "$build"/certs/signing_key.{pem,x509} kftrace.ko \
		"$STAGE/modules/signed/kftrace.ko"
}

# Generates prototypes.c. If it comes out the same, the old file stays, so that it is not compiled
# again.
generate_prototypes() {
	need python3
	python3 "$SELFTESTS/fixtures/prototypes.py" "${KFTRACE_SEED:-1}" prototypes.new \
		"$STAGE/modules/prototypes.json"
	cmp -s prototypes.new prototypes.c || mv prototypes.new prototypes.c
}

# Gives the guest the other forms of debug information that the command reads: compressed modules,
# and a module with BTF but no DWARF.
stage_debug_info() {
	need xz-utils zstd pahole
	mkdir "$STAGE"/modules/{xz,zstd,btf}
	xz -0 <typed.ko >"$STAGE/modules/xz/typed.ko.xz"
	zstd -q <typed.ko >"$STAGE/modules/zstd/typed.ko.zst"
	pahole --btf_encode_detached=prototypes.btf prototypes.ko
	"${CROSS}objcopy" --strip-debug --remove-section=.BTF --add-section .BTF=prototypes.btf \
		prototypes.ko "$STAGE/modules/btf/prototypes.ko"
}

# Builds the tutorial's driver as a reader of the tutorial would, without any flags of ours.
build_example() {
	link_sources "$TOP/Documentation" example
	(cd example && build_modules)
}

build_fixtures() {
	link_sources "$SELFTESTS/fixtures" .
	generate_prototypes
	build_modules KCFLAGS=-g
	stage_debug_info
	build_example
}

build_programs() {
	make -s -j"$(nproc)" -f "$HARNESS/programs.mk" SRC="$SELFTESTS/programs" \
		TOP="$TOP" CC="$ROOTFS_CC" SYSROOT="$SYSROOT" DESTDIR="$STAGE/usr/local/bin"
}

build_cli() {
	make -s -j"$(nproc)" -C "$TOP/userspace" O="$PWD" CC="$ROOTFS_CC" SYSROOT="$SYSROOT"
	cp kftrace "$STAGE/usr/local/bin"
	install -Dt "$STAGE/usr/local/lib/kftrace" libkftrace-nvtx.so
}

# build_part PART: builds it in a directory that is named after the kernel or the guest root that it
# is built for, so that builds for different guests never mix.
build_part() {
	local dir

	case $1 in
	kmod)		dir=${KERNEL_DIR##*/}/kmod ;;
	fixtures)	dir=${KERNEL_DIR##*/}/fixtures ;;
	programs)	dir=${ROOTFS##*/}/programs ;;
	cli)		dir=${ROOTFS##*/}/cli; [[ $SYSROOT ]] || dir=host/cli ;;
	esac
	locked "$WORK/$dir" "build_$1" >&2
}

# Copies the modules that the guest must load before it can mount the host's directories over 9p.
stage_boot_modules() {
	local release module count=10

	mkdir -p "$STAGE"/{boot,usr/lib}
	[[ $KERNEL_KIND != source ]] || return 0
	# The host kernel's modules need no link, because the guest mounts them at this same path.
	[[ $KERNEL == host ]] || ln -s "$KERNEL_DIR/lib/modules" "$STAGE/usr/lib/modules"
	release=("$KERNEL_DIR"/lib/modules/*)
	[[ $KERNEL_KIND != own ]] || release=("$OWN_RELEASE")
	modprobe -C /dev/null -d "$KERNEL_DIR" -S "${release[0]##*/}" \
		--show-depends -a virtio_pci 9pnet_virtio 9p |
		awk '$1 == "insmod" && !seen[$2]++ { print $2 }' |
		while read -r module; do
			cp "$module" "$STAGE/boot/$((count++))-${module##*/}"
		done
}

# build_initramfs DIR DRIVER...: write DIR/initramfs, with all of PARTS.
# It is a snapshot, so a running guest does not see later edits or builds.
build_initramfs() {
	local STAGE=$1/stage name

	mkdir -p "$STAGE"/{modules,usr/local/bin}
	for name in "${PARTS[@]}"; do
		build_part "$name"
	done
	for name in "${@:2}"; do
		driver_prepare "$name"
		find "$DRIVER_DIR" -maxdepth 1 -name '*.ko' -exec ln -s -t "$STAGE/modules" {} +
		mkdir -p "$STAGE/drivers"
		ln -s "$DRIVER_DIR/src" "$STAGE/drivers/$name"
	done
	stage_boot_modules
	[[ $SYSROOT ]] || copy_libraries "$STAGE" "$STAGE"/usr/local/bin/*
	cp -r "$SELFTESTS" "$STAGE/selftests"
	ln -s selftests/harness/guest/init "$STAGE/init"
	chmod -R a+rX "$STAGE"
	{
		cat "$ROOTFS/root.cpio"
		(cd "$STAGE" && find . | cpio_create)
	} >"$1/initramfs"
}
