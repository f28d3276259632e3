#!/usr/bin/env bash
# The Debian packages that each purpose needs are listed in packages/PURPOSE.txt.
#
#   packages.sh install PURPOSE...   installs those missing; lists them where it cannot
#   packages.sh add PURPOSE...       the same, but fails rather than remove a package
#   packages.sh explain PURPOSE...   only names them
set -euo pipefail

lists=$(dirname "$0")/packages

needed() {
    for purpose in "$@"; do
        sed -e 's/#.*//' -e '/^ *$/d' "$lists/$purpose.txt" || return
    done | sort -u
}

is_debian() {
    command -v dpkg-query >/dev/null && command -v apt-get >/dev/null
}

is_installed() {
    [[ $(dpkg-query --show --showformat '${db:Status-Status} ' "$1" 2>/dev/null) =~ (^| )installed ]]
}

# Runs a command as root, if there is a way.
as_root() {
    if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

explain() {
    echo "Missing packages: $*"
    echo "Install them with: sudo apt-get install $*"
}

install() {
    if ((EUID != 0)) && ! command -v sudo >/dev/null; then
        echo "Missing packages, which need root to install: $*"
        echo "Going on, in case you have them from elsewhere."
        return
    fi
    echo "Installing missing packages with apt-get: $*"
    # One unreachable source fails the update, though the others may hold all that is needed.
    as_root apt-get update -qq || true
    if ! as_root env DEBIAN_FRONTEND=noninteractive \
        apt-get install -y -qq --no-install-recommends "${apt_options[@]}" "$@"; then
        explain "$@"
        return 1
    fi
}

if (($# < 2)) || [[ $1 != install && $1 != add && $1 != explain ]]; then
    echo "usage: $0 install|add|explain PURPOSE..." >&2
    exit 2
fi
action=$1
apt_options=()
[[ $action != add ]] || apt_options=(--no-remove)
shift
names=$(needed "$@")
mapfile -t packages <<<"$names"

if ! is_debian; then
    echo "This needs your system's equivalents of these Debian packages: ${packages[*]}" >&2
    exit 0
fi
missing=()
for package in "${packages[@]}"; do
    is_installed "$package" || missing+=("$package")
done
if ((${#missing[@]} > 0)); then
    case $action in
    install | add) install "${missing[@]}" >&2 ;;
    explain) explain "${missing[@]}" >&2 ;;
    esac
fi
