# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Fetches Debian's packages for the guests. They may come from any suite, and they are only
# unpacked, never installed.

GUEST_SUITE=bookworm
# A component beside main and contrib, such as non-free. It gets package lists of its own.
GUEST_COMPONENT=

. "$HARNESS/need.sh"

# Whether this host can run Debian's kernels as guests. They are fetched from the mirror in the
# host's own apt settings, and their build tools are x86-64 programs.
host_has_debian_guests() {
	grep -qsx ID=debian /etc/os-release && [[ $HOSTTYPE == x86_64 ]]
}

# mirror LABEL: prints the URL at which the host's apt finds the archive with this label.
mirror() {
	# shellcheck disable=SC2016 # apt expands the format
	apt-get indextargets --format '$(REPO_URI)' "Label: $1" | sed -n 1p
}

# guest_apt_sources ARCH: prints a sources.list for GUEST_SUITE.
guest_apt_sources() {
	local options='[signed-by=/usr/share/keyrings/debian-archive-keyring.gpg]'
	local main security

	host_has_debian_guests ||
		die "Debian's guests need an x86-64 Debian host; use KERNEL=host or KERNEL=<build directory>"
	[[ $(mirror Debian) ]] || host_apt update
	main=$(mirror Debian)
	security=$(mirror Debian-Security)
	[[ $main ]] || die "apt's sources name no Debian mirror"
	echo "deb $options $main $GUEST_SUITE main contrib $GUEST_COMPONENT"
	# Debian 11's security updates for arm64 are listed, but mirrors may lack their files.
	[[ -z $security || $GUEST_SUITE/$1 == @(*-backports/*|sid/*|bullseye/arm64) ]] ||
		echo "deb $options $security $GUEST_SUITE-security main contrib"
}

# Mirrors drop superseded packages, so lists older than an hour are renewed.
guest_apt_update() {
	[[ -z $(find . -maxdepth 1 -name updated -mmin -60) ]] || return 0
	mkdir -p lists/partial cache/archives/partial empty
	: >status
	guest_apt_sources "$1" >sources.list
	cat >apt.conf <<-EOT
		Dir::State "$PWD";
		Dir::State::status "$PWD/status";
		Dir::Cache "$PWD/cache";
		Dir::Cache::pkgcache "pkgcache.bin";
		Dir::Etc::sourcelist "$PWD/sources.list";
		Dir::Etc::sourceparts "$PWD/empty";
		Dir::Etc::preferencesparts "$PWD/empty";
		#clear APT::Architectures;
		#clear APT::Update;
		APT::Architecture "$1";
		APT::Architectures { "$1"; };
		APT::Install-Recommends "false";
		APT::Sandbox::User "$(id -un)";
		Acquire::Languages "none";
		Acquire::Retries "3";
		Debug::NoLocking "true";
	EOT
	apt-get -c apt.conf -q --error-on=any update
	touch updated
}

# guest_apt ARCH TOOL ARG...: runs apt-get or apt-cache with package lists in our cache, which
# leaves the host's own apt state alone.
guest_apt() {
	local state=$CACHE/apt/$GUEST_SUITE-$1${GUEST_COMPONENT:+-$GUEST_COMPONENT}

	locked "$state" guest_apt_update "$1" >&2
	"$2" -c "$state/apt.conf" "${@:3}"
}

# dependency ARCH PACKAGE REGEX: prints the first dependency of PACKAGE that matches REGEX.
dependency() {
	guest_apt "$1" apt-cache depends "$2" |
		awk -v want="$3" '$1 ~ /Depends:/ && $2 ~ want && !found++ { print $2 }
				  END { exit !found }'
}

unpack_downloads() {
	local deb

	for deb in *.deb; do
		dpkg-deb --fsys-tarfile "$deb" | tar -x --keep-directory-symlink --no-same-owner \
			--exclude='./usr/share/'{doc,info,locale,man}
		echo "$deb" >>packages.txt
		rm "$deb"
	done
}

# unpack ARCH PACKAGE...: unpacks these packages into the current directory.
unpack() {
	guest_apt "$1" apt-get -q download "${@:2}"
	unpack_downloads
}

# unpack_closure ARCH PACKAGE...: unpacks these packages and all that they depend on.
unpack_closure() {
	guest_apt "$1" apt-get -qy -o Dir::Cache::archives="$PWD" \
		install --download-only "${@:2}"
	rm -rf partial lock
	unpack_downloads
}

# unpack_root ARCH PACKAGE...: like unpack_closure, but makes absolute links relative, so that a
# linker can use the directory as its sysroot.
unpack_root() {
	local link

	usr_skeleton
	unpack_closure "$@"
	find . -lname '/*' | while read -r link; do
		ln -sfnr "$PWD$(readlink "$link")" "$link"
	done
}
