# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Debian's packages for guests: from any suite, and only ever unpacked.

GUEST_SUITE=bookworm

. "$HARNESS/need.sh"

# Debian's guests come from the mirror in the host's own apt settings, with x86-64 tools.
host_has_debian_guests() {
	grep -qsx ID=debian /etc/os-release && [[ $HOSTTYPE == x86_64 ]]
}

# mirror LABEL: where the host's apt finds the archive with this label.
mirror() {
	# shellcheck disable=SC2016 # apt expands the format
	apt-get indextargets --format '$(REPO_URI)' "Label: $1" | sed -n 1p
}

# guest_apt_sources ARCH
guest_apt_sources() {
	local options='[signed-by=/usr/share/keyrings/debian-archive-keyring.gpg]'
	local main security

	host_has_debian_guests ||
		die "Debian's guests need an x86-64 Debian host; use KERNEL=host or KERNEL=<build directory>"
	[[ $(mirror Debian) ]] || host_apt update
	main=$(mirror Debian)
	security=$(mirror Debian-Security)
	[[ $main ]] || die "apt's sources name no Debian mirror"
	echo "deb $options $main $GUEST_SUITE main contrib"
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

# guest_apt ARCH TOOL ARG...: apt-get or apt-cache, on a state of our own.
guest_apt() {
	local state=$CACHE/apt/$GUEST_SUITE-$1

	locked "$state" guest_apt_update "$1" >&2
	"$2" -c "$state/apt.conf" "${@:3}"
}

# dependency ARCH PACKAGE REGEX: what PACKAGE depends on that matches REGEX.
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

# unpack ARCH PACKAGE...: these packages' files, into the current directory.
unpack() {
	guest_apt "$1" apt-get -q download "${@:2}"
	unpack_downloads
}

# unpack_closure ARCH PACKAGE...: the same, with all that they depend on.
unpack_closure() {
	guest_apt "$1" apt-get -qy -o Dir::Cache::archives="$PWD" \
		install --download-only "${@:2}"
	rm -rf partial lock
	unpack_downloads
}

# unpack_root ARCH PACKAGE...: the same, as a root that a linker can search from outside.
unpack_root() {
	local link

	usr_skeleton
	unpack_closure "$@"
	find . -lname '/*' | while read -r link; do
		ln -sfnr "$PWD$(readlink "$link")" "$link"
	done
}
