# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# The real Nsight Systems and "kftrace record" watch one program together, in either order. The host
# case nsys-ranges checks the files that they write.
# needs: uvm
# kernels: 6.12
# drivers: uvm nvtx nsys
# boot: own
# timeout: 600
# extended: yes
. "$(dirname "$0")/../fixtures/nvtx.sh"

fault=uvm_vm_fault_wrapper_entry
record=(kftrace record --debuginfo "$MODULES/nvidia-uvm.ko" --graph --arg "$fault:vmf->address"
	-l "$fault" -l uvm_unlocked_ioctl_entry)
# A guest has no counters for nsys to sample.
nsys=(nsys profile --trace 'nvtx,osrt' --sample none --cpuctxsw none --force-overwrite true)

# launch COMMAND...: runs a command that starts nsys, whose own start-up can fail in two ways before
# it runs the program. Its agent opens a semaphore without waiting for its launcher to create it,
# and on a busy machine it can be first. Or the agent does not answer within its fixed 30 s. Only
# those failures get another try.
launch() {
	for _ in 1 2 3 4 5; do
		"$@" >log 2>&1 && return
		cat log
		grep -qF -e '= sem_open' -e 'The timeout expired.' log || break
	done
	fail "failed: $*"
}

# nsys starts several large programs within its 30 s, and they load much faster from memory.
mkdir -p /opt/nsys
mount -t tmpfs nsys /opt/nsys
cp -r /drivers/nsys/. /opt/nsys
install_nvtx
load_uvm
load_kftrace
chmod 777 . /dev/nvidia-uvm

launch "${record[@]}" -o plain.kft -- "${nsys[@]}" -o plain uvm-ranges
assert_exits 1 'run: nsys export ' kftrace report -i plain.kft -i plain.nsys-rep
eval "$(sed -n 's/^ *run: //p' err)"

nsys+=(--export sqlite)
launch "${record[@]}" -o container.kft -- \
	unshare -pf --mount-proc "${nsys[@]}" -o container uvm-ranges
launch "${nsys[@]}" -o outside "${record[@]}" -o outside.kft --nvtx -- \
	sh -ec 'uvm-ranges; nvtx-calls forms version2'

echo "${nsys[*]} -o inside sh -ec 'uvm-ranges; nvtx-calls forms version2'" >wrapper
launch "${record[@]}" -o inside.kft --nvtx --user nobody -- sh wrapper

install -m 644 -Dt "$OUT/nsys" ./*.kft ./*.sqlite
