#!/usr/bin/env bash
# A standalone cluster of one master and four workers on this machine's loopback.
#   ./cluster.sh start
#   ./cluster.sh submit [spark-submit options] jobs/JOB.py [the command's arguments]
#   ./cluster.sh stop
set -euo pipefail
root=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
node=$root/docker/node.sh
state=${EYEWALL_CLUSTER:-$root/.cluster}
[[ $state == /* ]] || state=$PWD/$state
workers=${EYEWALL_WORKERS:-4}
export EYEWALL_MASTER_PORT=${EYEWALL_MASTER_PORT:-7077} EYEWALL_UI_PORT=${EYEWALL_UI_PORT:-8080}
export EYEWALL_HOST=127.0.0.1 EYEWALL_SECRET_FILE=$state/secret
export EYEWALL_CORES=${EYEWALL_CORES:-1} EYEWALL_MEMORY=${EYEWALL_MEMORY:-4g}

# A process id may have been reused since it was written down, so check that it is still this cluster's.
running() {
    for file in "$state"/*/pid; do
        [ -f "$file" ] && [[ $(ps -ww -o args= -p "$(<"$file")") == *"$state"/* ]] && cat "$file"
    done || true
}

launch() {
    mkdir -p "$state/$1"
    EYEWALL_STATE=$state/$1 nohup "$node" "$2" >"$state/$1/log" 2>&1 </dev/null &
    echo $! >"$state/$1/pid"
}

stop() {
    pids=$(running)
    [ -z "$pids" ] || kill $pids
    while [ -n "$(running)" ]; do sleep 0.2; done
}

case ${1:-} in
start)
    "$root/spark-submit.sh" --check-java
    [ -n "${EYEWALL_PYTHON:-}" ] || make --silent --directory "$root" setup
    [ -z "$(running)" ] || { echo "eyewall: this cluster is already running" >&2 && exit 2; }
    for name in EYEWALL_MASTER_PORT EYEWALL_UI_PORT; do
        if (: <"/dev/tcp/127.0.0.1/${!name}") 2>/dev/null; then
            echo "eyewall: port ${!name} is in use; set $name to a free one" >&2 && exit 2
        fi
    done
    (umask 077 && mkdir -p "$state")
    "$node" secret
    set -m # the nodes get process groups of their own, so that they outlive a Ctrl-C in this terminal
    launch master master
    for number in $(seq "$workers"); do EYEWALL_UI_PORT=0 launch "worker-$number" worker; done
    set +m
    SECONDS=0
    until "$node" healthy "$workers"; do
        if [ $SECONDS -gt 180 ] || [ "$(jobs -pr | wc -l)" -le "$workers" ]; then
            stop
            echo "eyewall: the cluster did not start; see $state/*/log" >&2 && exit 1
        fi
        sleep 1
    done
    echo "spark://127.0.0.1:$EYEWALL_MASTER_PORT has $workers workers; its page is http://127.0.0.1:$EYEWALL_UI_PORT"
    ;;
submit)
    [ -n "$(running)" ] || { echo "eyewall: start the cluster first: ./cluster.sh start" >&2 && exit 2; }
    exec "$node" "$@"
    ;;
stop)
    stop
    ;;
*)
    sed -n '2,5s/^# //p' "$0" >&2
    exit 2
    ;;
esac
