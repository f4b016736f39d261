# One image for the master, the workers and the client. Build it from the top of the repository.
FROM python:3.14-slim-bookworm

RUN apt-get update \
    && apt-get install --yes --no-install-recommends openjdk-17-jre-headless procps tini \
    && rm -rf /var/lib/apt/lists/*

WORKDIR /opt/eyewall
COPY pyproject.toml constraints.txt ./
RUN pip install --no-cache-dir uv \
    && uv pip install --system --no-cache --constraint constraints.txt --requirement pyproject.toml
COPY README.md spark-submit.sh ./
COPY conf conf
COPY docker/node.sh docker/
COPY jobs jobs
COPY lib lib
RUN uv pip install --system --no-cache --no-deps . \
    && useradd --create-home --uid 1000 eyewall \
    && install --directory --owner eyewall /data /run/eyewall

USER eyewall
WORKDIR /data
ENV EYEWALL_PYTHON=/usr/local/bin/python EYEWALL_SECRET_FILE=/run/eyewall/secret
ENTRYPOINT ["tini", "-g", "--", "/opt/eyewall/docker/node.sh"]
