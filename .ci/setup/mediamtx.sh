#!/bin/sh
# The RTSP server that the stream tests kill and restart.
set -eu
prefix="$(cd "$(dirname "$0")/../.." && pwd)/.tools/mediamtx"
[ -x "$prefix/bin/mediamtx" ] ||
    micromamba create --yes --quiet --prefix "$prefix" --override-channels -c conda-forge mediamtx
