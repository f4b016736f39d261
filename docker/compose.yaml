# One master and four workers. See docs/cluster.md.
name: eyewall

x-node: &node
  image: eyewall:local
  pull_policy: never
  build: {context: .., dockerfile: docker/Dockerfile}
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  environment: &environment
    EYEWALL_MASTER_HOST: master
  volumes:
    - ${EYEWALL_DATA:-data}:/data
    - secret:/run/eyewall:ro

x-health: &health
  test: [CMD, /opt/eyewall/docker/node.sh, healthy]
  interval: 5s
  start_period: 60s

x-worker: &worker
  <<: *node
  command: [worker]
  environment:
    <<: *environment
    EYEWALL_CORES: ${EYEWALL_CORES:-1}
    EYEWALL_MEMORY: ${EYEWALL_MEMORY:-4g}
  healthcheck: *health
  restart: unless-stopped
  depends_on:
    master: {condition: service_healthy}

services:
  secret:
    <<: *node
    command: [secret]
    volumes: ["secret:/run/eyewall"]

  master:
    <<: *node
    hostname: master
    command: [master]
    ports: ["127.0.0.1:8080:8080"]
    healthcheck: *health
    restart: unless-stopped
    depends_on:
      secret: {condition: service_completed_successfully}

  worker-1: {<<: *worker, hostname: worker-1}
  worker-2: {<<: *worker, hostname: worker-2}
  worker-3: {<<: *worker, hostname: worker-3}
  worker-4: {<<: *worker, hostname: worker-4}

  submit:
    <<: *node
    profiles: [submit]
    entrypoint: [tini, -g, --, /opt/eyewall/docker/node.sh, submit]
    depends_on:
      worker-1: {condition: service_healthy}
      worker-2: {condition: service_healthy}
      worker-3: {condition: service_healthy}
      worker-4: {condition: service_healthy}

volumes:
  data:
  secret:
