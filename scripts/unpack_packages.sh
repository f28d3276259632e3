#!/usr/bin/env bash
# unpack_packages.sh PURPOSE ARCHITECTURE: unpacks the Debian packages of packages/PURPOSE.txt, without
# what they depend on, into .tools/PURPOSE. It needs no root, and apt works with lists of its own, so
# the system's packages and architectures stay as they are.
set -euo pipefail
cd "$(dirname "$0")/.."

list=scripts/packages/$1.txt
target=$PWD/.tools/$1
cmp -s "$list" "$target/packages.txt" && exit

mapfile -t packages < <(sed -e 's/#.*//' -e '/^ *$/d' "$list")
echo "Unpacking into .tools/$1, for $2: ${packages[*]}" >&2
mkdir -p .tools
work=$(mktemp -d "$target.XXXXXX")
trap 'rm -rf "$work"' EXIT
mkdir -p "$work"/{lists/partial,cache,root}
touch "$work/status"
apt=(-qq -o "APT::Architecture=$2" -o "APT::Architectures=$2" -o "APT::Sandbox::User=$(id -un)"
    -o "Dir::State::Lists=$work/lists" -o "Dir::State::status=$work/status"
    -o "Dir::Cache=$work/cache" -o Acquire::Retries=3 -o Acquire::Languages=none)
# One unreachable source fails the update, though the others may hold all that is needed.
apt-get "${apt[@]}" update || true
# The kernel's package has its version in its name, which an empty one points to.
for index in "${!packages[@]}"; do
    if [[ ${packages[index]} == linux-image-* ]]; then
        packages[index]=$(apt-cache "${apt[@]}" depends "${packages[index]}" |
            awk '$1 == "Depends:" && !found++ { print $2 }')
    fi
done
(cd "$work" && apt-get "${apt[@]}" download "${packages[@]}")
for package in "$work"/*.deb; do
    dpkg-deb --extract "$package" "$work/root"
done
# Absolute links would lead to the system's own files.
find "$work/root" -type l -lname '/*' | while read -r link; do
    ln -sfnr "$work/root$(readlink "$link")" "$link"
done
cp "$list" "$work/root/packages.txt"
rm -rf "$target"
mv "$work/root" "$target"
