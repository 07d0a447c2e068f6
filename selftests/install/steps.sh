# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# The steps of ./run that happen inside a root, before and after it is booted.
. "$(dirname "$0")/../harness/lib.sh"

HERE=$(realpath "$(dirname "$0")/..")
CLONE=/root/kftrace

apt_install() {
	apt-get -qy --no-install-recommends install "$@"
}

# Prints the release of the root's only kernel. uname would give the host's.
release() {
	ls /lib/modules
}

assert_gone() {
	assert_eq "$(find /etc /usr /var/lib/dkms -name '*kftrace*')" '' 'left behind'
	assert_no_match "$(cat /lib/modules/*/modules.dep)" kftrace
}

add_kernel() {
	# vpoll-dkms runs modprobe, which must not reach the host's kernel.
	assert_no_match "$(setpriv --dump)" sys_module
	mkdir -p /etc/initramfs-tools/conf.d /usr/share/initramfs-tools/modules.d
	echo MODULES=list >/etc/initramfs-tools/conf.d/9p
	printf '%s\n' virtio_pci 9pnet_virtio 9p >/usr/share/initramfs-tools/modules.d/9p
	apt-get -q update
	apt_install linux-image-amd64 linux-headers-amd64 vpoll-dkms man-db bash-completion libc6-dev
	gcc-12 -o /usr/local/bin/vpoll-events "$HERE/programs/vpoll-events.c"
}

make_install() {
	local kdir stage='/tmp/a stage'

	kdir=/lib/modules/$(release)/build
	make -C "$CLONE" -j"$(nproc)" install KDIR="$kdir" DESTDIR="$stage" PREFIX=/opt/k
	test -x "$stage/opt/k/bin/kftrace"
	assert_eq "$(find "$stage/lib" -type f | sort)" \
		"$(printf '%s\n' "$stage/lib/modules/$(release)"/updates/kftrace{,_stub}.ko)"
	assert_gone
	make -C "$CLONE" uninstall DESTDIR="$stage" PREFIX=/opt/k
	assert_eq "$(find "$stage" ! -type d)" ''

	make -C "$CLONE" install KDIR="$kdir"
}

# Runs the tutorial's build commands. A fake uname makes the root's kernel seem to be the running
# one.
tutorial_build() {
	mkdir /tmp/bin
	printf '#!/bin/sh\nexec "$@"\n' >/tmp/bin/sudo
	printf '#!/bin/sh\n[ "$*" = -r ] && exec echo %s\nexec /usr/bin/uname "$@"\n' "$(release)" \
		>/tmp/bin/uname
	chmod +x /tmp/bin/*
	cd "$CLONE" || exit
	rm kftrace{,_stub}.ko /usr/local/bin/kftrace
	awk '/^```$/ { inside = 0 } inside; /^```sh$/ { inside = 1 }' Documentation/tutorial.md |
		PATH=/tmp/bin:$PATH bash -ex
	assert_eq "$(modinfo -F name Documentation/example/{basket,kftrace}.ko | xargs)" 'basket kftrace'
	rm -r /tmp/bin
}

make_uninstall() {
	make -C "$CLONE" uninstall
	assert_gone
}

make_deb() {
	make -C "$CLONE" deb
	assert_eq "$(git -C "$CLONE" status --porcelain)" ''
}

# DKMS accepts a checkout as it is. If the kernel lacks an option that kftrace needs, the log of the
# failed build names it.
dkms_refusal() {
	local module

	cp -a "/usr/src/linux-headers-$(release)" /usr/src/lacking
	sed -i '/CONFIG_DEBUG_FS /d' /usr/src/lacking/include/generated/autoconf.h
	dkms add "$CLONE"
	module=$(dkms status kftrace | cut -d : -f 1)
	assert_fails dkms build "$module" -k "$(release)" --kernelsourcedir /usr/src/lacking
	assert_match "$(<"/var/lib/dkms/$module/build/make.log")" 'kftrace needs CONFIG_DEBUG_FS'
	dkms remove "$module" --all
	rm -r /usr/src/lacking /usr/src/kftrace-*
	assert_gone
}

install_packages() {
	local version

	apt_install "$HERE"/*.deb
	version=$(kftrace --version | cut -d ' ' -f 2)
	assert_eq "$(dpkg-query -Wf '${Version} ' kftrace kftrace-dkms)" "$version $version "
	assert_match "$(dkms status kftrace)" "^kftrace/$version, $(release), .*: installed"
}

purge_packages() {
	apt-get -qy purge kftrace kftrace-dkms
	assert_gone
}

"$1"
