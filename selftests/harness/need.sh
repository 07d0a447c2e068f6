# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Installs the packages that the host lacks. Scripts ask for them by their Debian names.

# The packages that have another name on Fedora and RHEL. Any other NAME-dev becomes NAME-devel.
declare -A RPM_NAMES=(
	[bsdutils]=/usr/bin/script
	[debuginfod]=elfutils-debuginfod
	[dmsetup]=device-mapper
	[g++]=gcc-c++
	[iproute2]=iproute
	[libc6-dev]=glibc-devel
	[libcapstone-dev]=capstone-devel
	[libclang-rt-dev]=compiler-rt
	[libdrm-tests]=drm-utils
	[libdw-dev]=elfutils-devel
	[libelf-dev]=elfutils-libelf-devel
	[libiberty-dev]=binutils-devel
	[libnanopb-dev]=nanopb-devel
	[libtraceevent-dev]=libtraceevent-devel
	[libsqlite3-dev]=sqlite-devel
	[libssl-dev]=openssl-devel
	[libxml2-utils]=libxml2
	[libyajl-dev]=yajl-devel
	[mount]=util-linux
	[pahole]=dwarves
	[procps]=procps-ng
	[qemu-system-arm]=qemu-system-aarch64
	[shellcheck]=ShellCheck
	[xz-utils]=xz
	[zlib1g-dev]=zlib-devel
)

host_apt() {
	local sudo=()

	((EUID == 0)) || sudo=(sudo)
	# apt waits for dpkg's lock, but fails at once if its package lists are locked, so take
	# turns.
	flock -o "$HARNESS" "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive \
		apt-get -qq -o DPkg::Lock::Timeout=600 -o Dpkg::Use-Pty=0 "$@" >&2
}

need_from_apt() {
	local installed package missing=()

	installed=$(dpkg-query -Wf '${db:Status-Status} ${Package}\n' "$@" \
		2>/dev/null) || true
	for package; do
		grep -qxF "installed $package" <<<"$installed" ||
			missing+=("$package")
	done
	((${#missing[@]})) || return 0

	say "installing with apt: ${missing[*]}"
	# The update may fail because of a source that we do not need. Only the install has to
	# succeed.
	host_apt update || true
	host_apt install -y --no-install-recommends "${missing[@]}"
}

# Only names the missing packages. Some come from extra repositories, and it is for the user to
# decide whether to enable those.
need_from_dnf() {
	local package missing=()

	for package; do
		package=${RPM_NAMES[$package]:-${package/%-dev/-devel}}
		rpm --quiet -q --whatprovides "$package" || missing+=("$package")
	done
	((${#missing[@]} == 0)) || die "packages are missing; run: sudo dnf install ${missing[*]}
(on RHEL and its rebuilds, some are in the CRB and EPEL repositories)"
}

# need PACKAGE...: installs those that the host lacks with apt, or names them under dnf. On any
# other host it does nothing, and a missing tool shows when it is run.
need() {
	if [[ -e /etc/debian_version ]]; then
		need_from_apt "$@"
	elif command -v dnf >/dev/null; then
		need_from_dnf "$@"
	fi
}

# need_headers RELEASE: makes sure that the headers of that installed kernel are there.
need_headers() {
	local package=linux-headers-$1

	[[ ! -f /lib/modules/$1/build/Makefile ]] || return 0
	if [[ -e /etc/debian_version ]]; then
		# shellcheck disable=SC2016 # apt expands the format
		[[ $(apt-get indextargets --format '$(FILENAME)') ]] || host_apt update
		! apt-cache show "$package" &>/dev/null || need "$package"
	else
		package=kernel-devel-$1
	fi
	[[ -f /lib/modules/$1/build/Makefile ]] ||
		die "Linux $1 has no headers in /lib/modules/$1/build: install $package"
}

# need_compiler KDIR: installs the GCC for that kernel. Ubuntu builds some of its kernels with
# another version than its default one.
need_compiler() {
	local packages=(gcc)

	[[ ! -e /etc/debian_version || ! -e $1/.config ]] || mapfile -tO 1 packages < <(
		sed -nE 's/^CONFIG_CC_VERSION_TEXT="[^ ]*(gcc-[0-9]+) \(Ubuntu .*/\1/p' "$1/.config")
	need "${packages[@]}"
}
