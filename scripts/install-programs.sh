#!/bin/sh
# Install each named program that is missing: from Debian, or else from conda-forge into .cache.
set -eu
cd "$(dirname "$0")/.."
prefix=$PWD/.cache/servers
PATH=$PATH:$prefix/bin

has() { command -v "$1" >/dev/null 2>&1; }

present() {
    case $1 in
        postgres) has initdb || ls /usr/lib/postgresql/*/bin/initdb >/dev/null 2>&1 ;;
        redis) has redis-server ;;
        chromium) has chromium || has chromium-browser || has google-chrome ;;
        openmp) .venv/bin/python -c 'import lightgbm' 2>/dev/null ;;
    esac
}

from_debian() {
    has apt-get || return 1
    as_root=env
    [ "$(id -u)" = 0 ] || as_root="sudo -n env"
    $as_root apt-get update -qq &&
        $as_root DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$@" >/dev/null
}

from_conda_forge() {
    [ -n "$1" ] && has micromamba || return 1
    [ -d "$prefix" ] && verb=install || verb=create
    micromamba $verb -q -y -p "$prefix" --override-channels -c conda-forge "$1"
}

for program in "$@"; do
    present "$program" && continue
    case $program in
        postgres) debian=postgresql conda=postgresql brew=postgresql ;;
        redis) debian=redis-server conda=redis-server brew=redis ;;
        chromium) debian=chromium conda='' brew=chromium ;;
        openmp) debian=libgomp1 conda='' brew=libomp ;;
    esac
    echo "Installing $program" >&2
    from_debian "$debian" || from_conda_forge "$conda" || true
    present "$program" || {
        echo "Cannot install $program. Run 'apt-get install $debian' or 'brew install $brew'." >&2
        exit 1
    }
done
