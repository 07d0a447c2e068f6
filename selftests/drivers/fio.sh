# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# fio is a workload and no driver. Debian's build is fetched with the libraries that it loads.

driver_build() {
	local path=$PWD/root/usr/lib/x86_64-linux-gnu

	mkdir root src
	(cd root && unpack_root "$GUEST_ARCH" fio)
	cp root/usr/bin/fio src
	"$path/ld-linux-x86-64.so.2" --inhibit-cache --list \
		--library-path "$path:$path/ceph" src/fio |
		awk '$2 == "=>" && $1 !~ /^(libc|libm)\.so|ld-linux/ { print $3 }' | xargs cp -L -t src
	rm -rf root
}
