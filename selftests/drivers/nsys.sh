# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Nsight Systems is a profiler and no driver. Only what "nsys profile -t nvtx,osrt" and "nsys export"
# need is kept of Debian's packages.

driver_build() {
	local lib=$PWD/root/usr/lib/x86_64-linux-gnu host=root/usr/lib/nsight-systems/host-linux-x64

	mkdir -p root src/{target,host}-linux-x64
	(cd root && GUEST_COMPONENT=non-free unpack "$GUEST_ARCH" nsight-systems{,-target} &&
	 unpack_root "$GUEST_ARCH" libssh-4 libpfm4 libstdc++6)
	cp "$lib"/nsight-systems/target-linux-x64/{nsys,nsys-launcher,libnvlog.so} \
		"$lib"/nsight-systems/target-linux-x64/libToolsInjection{64,Proxy64,MemoryAllocator}.so \
		src/target-linux-x64
	cp "$host"/{QdstrmImporter,libexporter.so} src/host-linux-x64
	for program in QdstrmImporter libexporter.so; do
		"$lib/ld-linux-x86-64.so.2" --inhibit-cache --list --library-path "$host:$lib" \
			"$host/$program"
	done | awk '$2 == "=>" && $1 !~ /^lib(c|m|dl|rt|util|pthread)\.so|ld-linux/ && !seen[$1]++ {
			print $3
		    }' | xargs cp -L -t src/host-linux-x64
	rm -rf root
}
