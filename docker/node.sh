#!/usr/bin/env bash
# One node of a standalone cluster, in a container or not.
#   node.sh secret             make the cluster's secret, unless it exists
#   node.sh master | worker    run that role until it is stopped
#   node.sh healthy [WORKERS]  succeed if this node's UI answers and, on the master, that many workers are alive
#   node.sh submit ARGUMENTS   spark-submit.sh, to this cluster
set -euo pipefail
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

secret_file=${EYEWALL_SECRET_FILE:?name the file that holds the secret}
host=${EYEWALL_HOST:-$(hostname)}
master_host=${EYEWALL_MASTER_HOST:-$host}
master=spark://$master_host:${EYEWALL_MASTER_PORT:-7077}
ui_port=${EYEWALL_UI_PORT:-8080}
python=${EYEWALL_PYTHON:-$root/.venv/bin/python}

daemon() {
    state=${EYEWALL_STATE:-/tmp/eyewall-node}
    mkdir -p "$state"
    # The secret goes in a private file, because anyone can read a command line.
    (umask 077 && cat >"$state/node.conf") <<SETTINGS
spark.authenticate true
spark.authenticate.secret $(<"$secret_file")
spark.master.rest.enabled false
spark.ui.killEnabled false
spark.port.maxRetries 0
spark.worker.cleanup.enabled true
SETTINGS
    export SPARK_LOCAL_IP=$host SPARK_LOCAL_DIRS=$state SPARK_WORKER_DIR=$state/work SPARK_DAEMON_MEMORY=${SPARK_DAEMON_MEMORY:-512m}
    export SPARK_DAEMON_JAVA_OPTS=${SPARK_DAEMON_JAVA_OPTS:--XX:TieredStopAtLevel=1 -XX:+UseSerialGC}
    export SPARK_HOME=${SPARK_HOME:-$("$python" -c 'from importlib.util import find_spec; print(*find_spec("pyspark").submodule_search_locations)')}
    exec "$SPARK_HOME/bin/spark-class" "org.apache.spark.deploy.$1" --properties-file "$state/node.conf" \
        --host "$host" --webui-port "$ui_port" "${@:2}"
}

case ${1:-} in
secret)
    [ -s "$secret_file" ] || (umask 077 && "$python" -c 'import secrets; print(secrets.token_hex(32))' >"$secret_file")
    ;;
master)
    daemon master.Master --port "${master##*:}"
    ;;
worker)
    daemon worker.Worker ${EYEWALL_CORES:+--cores "$EYEWALL_CORES"} ${EYEWALL_MEMORY:+--memory "$EYEWALL_MEMORY"} "$master"
    ;;
healthy)
    exec "$python" - "http://$host:$ui_port/json/" "${2:-0}" 2>/dev/null <<'PYTHON'
import json, sys, urllib.request
status = json.load(urllib.request.build_opener(urllib.request.ProxyHandler({})).open(sys.argv[1], timeout=5))
sys.exit(status.get("aliveworkers", 0) < int(sys.argv[2]) or status.get("masterurl") == "")
PYTHON
    ;;
submit)
    EYEWALL_SECRET=$(<"$secret_file") SPARK_LOCAL_IP=$host exec "$root/spark-submit.sh" --master "$master" "${@:2}"
    ;;
*)
    sed -n '2,6s/^# //p' "$0" >&2
    exit 2
    ;;
esac
