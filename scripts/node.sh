#!/usr/bin/env bash
# node.sh [browser]: installs Node.js, the packages in package-lock.json and, if asked, browsers.
# Programs already on PATH are kept: Debian's npm would remove a Node.js from elsewhere.
set -euo pipefail
cd "$(dirname "$0")/.."

command -v npm >/dev/null || scripts/packages.sh install node
if [[ ${1:-} == browser ]] && ! command -v chromium >/dev/null; then
    scripts/packages.sh install browser
fi
if [[ ${1:-} == browser ]] && ! command -v firefox-esr >/dev/null &&
    ! command -v firefox >/dev/null; then
    scripts/packages.sh install firefox
fi
if ! cmp -s package-lock.json node_modules/.installed; then
    echo "Installing the packages in package-lock.json into node_modules/" >&2
    npm ci --ignore-scripts >&2
    cp package-lock.json node_modules/.installed
fi
