# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Debian packages: installed for the host's tools, only unpacked for guests.

GUEST_SUITE=bookworm

host_apt() {
	local sudo=()

	((EUID == 0)) || sudo=(sudo)
	# apt waits for dpkg's lock, but not for that on its lists.
	flock -o "$HARNESS" "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive \
		apt-get -qq -o DPkg::Lock::Timeout=600 -o Dpkg::Use-Pty=0 "$@" >&2
}

# need PACKAGE...: install those that the host lacks.
need() {
	local installed package missing=()

	command -v dpkg-query >/dev/null ||
		die "this needs a Debian host, to install: $*"
	installed=$(dpkg-query -Wf '${db:Status-Status} ${Package}\n' "$@" \
		2>/dev/null) || true
	for package; do
		grep -qxF "installed $package" <<<"$installed" ||
			missing+=("$package")
	done
	((${#missing[@]})) || return 0

	say "installing with apt: ${missing[*]}"
	# An unrelated source may be unreachable; the install has the last word.
	host_apt update || true
	host_apt install -y --no-install-recommends "${missing[@]}"
}

# mirror LABEL: where the host's apt finds the archive with this label.
mirror() {
	# shellcheck disable=SC2016 # apt expands the format
	apt-get indextargets --format '$(REPO_URI)' "Label: $1" | sed -n 1p
}

guest_apt_sources() {
	local options='[signed-by=/usr/share/keyrings/debian-archive-keyring.gpg]'
	local main security

	[[ $(mirror Debian) ]] || host_apt update
	main=$(mirror Debian)
	security=$(mirror Debian-Security)
	[[ $main ]] || die "apt's sources name no Debian mirror"
	echo "deb $options $main $GUEST_SUITE main contrib"
	[[ -z $security || $GUEST_SUITE == *-backports ]] ||
		echo "deb $options $security $GUEST_SUITE-security main contrib"
}

# Mirrors drop superseded packages, so lists older than an hour are renewed.
guest_apt_update() {
	[[ -z $(find . -maxdepth 1 -name updated -mmin -60) ]] || return 0
	mkdir -p lists/partial cache/archives/partial empty
	: >status
	guest_apt_sources >sources.list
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
		dpkg-deb --fsys-tarfile "$deb" |
			tar -x --keep-directory-symlink --no-same-owner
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
