#!/bin/sh
# Installs what the tests need besides Python packages: a browser, and the grading sandbox.
# A failure here is not fatal: the tests that need the tool say that it is missing.
bin=$1

has() {
    for program in "$@"; do
        command -v "$program" >/dev/null && return 0
    done
    return 1
}

install_from_debian() {
    [ "$(id -u)" = 0 ] && has apt-get && apt-get update -qq &&
        DEBIAN_FRONTEND=noninteractive apt-get install -y -qq "$@" >/dev/null
}

"$bin/python" -c "from priorlab.site.pdf import find_browser; find_browser()" 2>/dev/null ||
    install_from_debian chromium fonts-dejavu-core ||
    "$bin/playwright" install chromium ||
    echo "Could not install a browser."

# Chromium without its windows opens a page at half the cost. The tests work without it too.
has chromium-headless-shell || install_from_debian chromium-headless-shell || true

has bwrap || install_from_debian bubblewrap || echo "Could not install bubblewrap."
