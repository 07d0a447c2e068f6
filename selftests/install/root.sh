# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Creates throwaway Debian roots that hold only the base system, git and make. Source common.sh and
# apt.sh first.

ROOT_PACKAGES=git,make
# Where root_clone puts the checkout, as seen from inside.
ROOT_CLONE=/root/kftrace
# root_run mounts these directories of the host in a root, at the same paths.
ROOT_SHARES=()

# become_root ARGUMENT...: start this script again under sudo, if need be.
become_root() {
	((EUID)) || return 0
	say "chroot needs root: going on under sudo, with root's cache"
	exec sudo -- "$0" "$@"
}

# Prints the apt settings with which the host reaches its mirror. The host's other settings are left
# out, because their hooks call programs that a root lacks.
apt_network_settings() {
	apt-config dump Acquire::http Acquire::https
	echo 'Acquire::Retries "3";'
}

root_bootstrap() {
	apt_network_settings >apt.conf
	guest_apt_sources amd64 | sed 's/ contrib$//' >sources.list
	unshare --mount mmdebstrap --mode=root --variant=minbase --include="$ROOT_PACKAGES" \
		--hook-dir=/usr/share/mmdebstrap/hooks/merged-usr --aptopt="$PWD/apt.conf" \
		--dpkgopt=force-unsafe-io "$GUEST_SUITE" root sources.list
	rm apt.conf root/etc/apt/apt.conf.d/99mmdebstrap
	# No package may start a daemon.
	printf '#!/bin/sh\nexit 101\n' >root/usr/sbin/policy-rc.d
	chmod +x root/usr/sbin/policy-rc.d
}

# root_copy_settings DIR: copies the host's network, apt and npm settings into a root. They may be
# private, so they go only into the throwaway copy, and never into the cached root.
root_copy_settings() {
	local path npmrc=()

	apt_network_settings >"$1/etc/apt/apt.conf.d/99host"
	for path in /etc/{hosts,resolv.conf,apt/auth.conf,apt/auth.conf.d} \
		/usr/local/share/ca-certificates; do
		[[ ! -e $path ]] || cp -rL --parents --remove-destination "$path" "$1"
	done
	# A root needs certificates before it can fetch any package over HTTPS, even
	# ca-certificates.
	if grep -rq https: "$1"/etc/apt/sources.list*; then
		cp -L --parents /etc/ssl/certs/ca-certificates.crt "$1"
	fi
	for path in /etc/npmrc /usr/etc/npmrc "$HOME/.npmrc"; do
		[[ ! -e $path ]] || npmrc+=("$path")
	done
	((${#npmrc[@]} == 0)) || awk 1 "${npmrc[@]}" >"$1/root/.npmrc"
}

# Sets ROOTS to a private directory for roots, which is removed when the script ends.
roots_prepare() {
	need git mmdebstrap
	PRISTINE=$CACHE/clean-root/$GUEST_SUITE-$(digest "$ROOT_PACKAGES")
	cached "$PRISTINE" "bootstrapping a minimal Debian root, once" root_bootstrap
	ROOTS=$(mktemp -d "$CACHE/clean-root/run-XXXXXX")
	trap roots_remove EXIT
}

roots_remove() {
	rm -rf --one-file-system "$ROOTS"
}

# root_create DIR: makes DIR a fresh copy of the minimal root.
root_create() {
	cp -a --reflink=auto "$PRISTINE/root" "$1"
	root_copy_settings "$1"
}

# root_clone DIR: clones this checkout into that root.
root_clone() {
	[[ -z $(git --no-optional-locks -C "$TOP" status --porcelain) ]] ||
		say "the clone lacks what is not committed in $TOP"
	git -c advice.detachedHead=false clone --quiet --no-hardlinks "$TOP" "$1$ROOT_CLONE"
}

root_mount() {
	local path

	mount --bind "$1" "$1"
	mount -t proc proc "$1/proc"
	mount --bind -o ro "$1/proc/sys" "$1/proc/sys"
	mount -t sysfs -o ro sysfs "$1/sys"
	mount --rbind /dev "$1/dev"
	for path in "${@:2}"; do
		mkdir -p "$path" "$1$path"
		mount --bind "$path" "$1$path"
	done
}

# root_run DIR WORKING_DIRECTORY COMMAND...: runs the command in that root. It gets its own mount
# and pid namespaces, so that no mount or process outlives it.
root_run() {
	local name variables=(HOME=/root "PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin"
		LANG=C.UTF-8 DEBIAN_FRONTEND=noninteractive "KFTRACE_CACHE=$CACHE")

	for name in $(compgen -e); do
		case ${name,,} in
		term | *_proxy | npm_config_* | kftrace_kvm | kftrace_memory | kftrace_timeout_scale)
			variables+=("$name=${!name}") ;;
		esac
	done
	# Drop CAP_SYS_MODULE, because some packages run modprobe as they are installed, and the
	# kernel is the host's. The shell stays as process 1, to reap orphans and to let signals end
	# COMMAND.
	setpriv --pdeathsig KILL --bounding-set -sys_module --inh-caps -sys_module \
		unshare --mount --propagation private --pid --kill-child \
		bash -ec "$(declare -f root_mount); root_mount ${1@Q} ${ROOT_SHARES[*]@Q}"'
			"$@"; exit' root_run \
		chroot "$1" env -i -C "$2" "${variables[@]}" "${@:3}"
}
