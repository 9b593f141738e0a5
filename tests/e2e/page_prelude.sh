#!/bin/bash
# What test_docs.py runs before each block of a page. It keeps the block's commands on loopback and
# in the test's folder, and changes nothing else about them.
set -euo pipefail

# Whatever address a page gives, it reaches the test's daemon.
fetch=(curl --disable --silent --show-error --fail-with-body --noproxy '*' --connect-to "::$DAEMON")

curl() {
    if [[ $* == */events* ]]; then
        # A stream has no end, so its first event has to do.
        grep --max-count 1 ^data: <(exec "${fetch[@]}" "$@") && kill $!
    else
        command "${fetch[@]}" "$@"
    fi || kill $$ # also from within $(...)
}

# The page's build folder is that of the binary under test, and its system is under installed/.
meson() {
    local rebuild=()
    [[ $1 != install ]] || rebuild=(--no-rebuild)
    (cd "$ROOT" && command meson "${@/#build/$(dirname "$BINARY")}" "${rebuild[@]}")
}

sudo() {
    [[ $1 == meson ]] && DESTDIR=$PWD/installed "$@"
}

# One that serves does so on a free port, until it has said that it is ready.
pogd() {
    local program=installed/usr/local/bin/pogd url
    [[ -x $program ]] || program=$BINARY
    if [[ $* =~ --(backup|help|version) ]]; then
        "$program" "$@"
        return
    fi
    # Without --foreground, timeout passes a signal on twice, and a second one ends pogd at once.
    coproc { exec timeout --foreground 60 "$program" "$@" --listen 127.0.0.1:0 2>&1; }
    local server=$COPROC_PID
    url=$(grep --max-count 1 --only-matching -E 'https?://127[0-9.:]+' <&"${COPROC[0]}")
    command curl --disable --silent --show-error --fail --noproxy '*' --insecure "$url/readyz"
    kill "$server"
    wait "$server"
}
