#!/usr/bin/env bash
# Usage: ./spark-submit.sh [spark-submit options] jobs/JOB.py [the command's arguments]
# Runs on local[*] unless --master or a --properties-file says otherwise. Set EYEWALL_PYTHON to use an environment of
# your own in place of .venv, and SPARK_HOME to use a Spark of your own in place of the one that pyspark carries.
set -euo pipefail
root=$(cd "$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")" && pwd)

java_version=$("${JAVA_HOME:+$JAVA_HOME/bin/}java" -version 2>&1 | sed -n 's/.* version "\([0-9]*\).*/\1/p') || true
if [ "${java_version:-0}" -lt 17 ]; then
    echo "eyewall: Spark needs Java 17 or later: install openjdk-17-jre-headless (apt) or openjdk@17 (brew)" >&2
    exit 2
fi
[ "${1:-}" != --check-java ] || exit 0

options=()
while [ $# -gt 0 ] && [[ $1 != *.py || ${previous:-} == --py-files || ${previous:-} == --files ]]; do
    previous=$1
    options+=("$1")
    shift
done
job=${1:-}
[ -f "$job" ] || job=$root/$job
if [ ! -f "$job" ]; then
    echo "eyewall: name a job: $(cd "$root" && echo jobs/*.py)" >&2
    exit 2
fi
shift

python=${EYEWALL_PYTHON:-$root/.venv/bin/python}
[ -n "${EYEWALL_PYTHON:-}" ] || make --silent --directory "$root" setup >&2
export PYSPARK_DRIVER_PYTHON=$python PYSPARK_PYTHON=${PYSPARK_PYTHON:-$python}
SPARK_HOME=${SPARK_HOME:-$("$python" -c 'from importlib.util import find_spec; print(*find_spec("pyspark").submodule_search_locations)')}
export SPARK_HOME SPARK_CONF_DIR=${SPARK_CONF_DIR:-$root/lib/eyewall/compute/conf}

given=" ${options[*]:-} "
[[ $given == *" --properties-file"* ]] || options+=(--properties-file "$root/conf/spark/local.conf")
if [[ $given =~ master[\ =](local|spark://(localhost|127\.)) || ! $given =~ master[\ =]|--properties-file ]]; then
    export SPARK_LOCAL_IP=${SPARK_LOCAL_IP:-127.0.0.1}
fi
exec "$SPARK_HOME/bin/spark-submit" --load-spark-defaults "${options[@]}" "$job" "$@"
