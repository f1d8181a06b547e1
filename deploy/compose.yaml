# Three NATS servers, a gateway, a worker, and two ledger processes that share four shards.
# The passwords come from deploy/.env: docs/operations.md shows how to make it.

x-nats: &nats
  image: nats:2.15-alpine
  command: [--config, /etc/nats/production.conf]
  restart: unless-stopped
  healthcheck:
    test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:8222/healthz?js-enabled-only=true"]
    interval: 5s

x-nats-environment: &nats-environment
  NATS_HOST: 0.0.0.0
  NATS_STORE: /data
  NATS_PASSWORD: ${NATS_PASSWORD:?set it in deploy/.env}
  NATS_ADMIN_PASSWORD: ${NATS_ADMIN_PASSWORD:?set it in deploy/.env}
  NATS_ROUTE_PASSWORD: ${NATS_ROUTE_PASSWORD:?set it in deploy/.env}
  NATS_ROUTES: >-
    ["nats://route:${NATS_ROUTE_PASSWORD}@nats-0:6222",
    "nats://route:${NATS_ROUTE_PASSWORD}@nats-1:6222",
    "nats://route:${NATS_ROUTE_PASSWORD}@nats-2:6222"]

x-umpire: &umpire
  image: umpire:2.0.0
  environment:
    UMPIRE_CONFIG: /etc/umpire/umpire.toml
    UMPIRE_KEYS: /var/lib/umpire-keys/keys.json
    # The ledger processes share it. Without that, an erased player would stay in NATS.
    UMPIRE_ARCHIVE: file:///var/lib/umpire-archive
    # For a Prometheus on this network. The port is not published.
    UMPIRE_METRICS_LISTEN: 0.0.0.0:7421
    UMPIRE_NATS: nats://umpire:${NATS_PASSWORD}@nats-0:4222,nats://nats-1:4222,nats://nats-2:4222
  depends_on:
    keys: {condition: service_completed_successfully}
    nats-0: {condition: service_healthy}
    nats-1: {condition: service_healthy}
    nats-2: {condition: service_healthy}
  restart: unless-stopped
  # A ledger process hands its shards over, and writes its projections, as it stops.
  stop_grace_period: 60s
  read_only: true
  # `ledger scan` sorts in temporary files.
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  ulimits: {nofile: 65536}

x-config: &config ./umpire.toml:/etc/umpire/umpire.toml:ro
x-keys: &keys keys:/var/lib/umpire-keys:ro
x-archive: &archive archive:/var/lib/umpire-archive

x-stateless: &stateless
  <<: *umpire
  volumes: [*config, *keys]
  tmpfs: [/tmp, "/var/lib/umpire:uid=10001,gid=10001"]

services:
  nats-0:
    <<: *nats
    environment: {<<: *nats-environment, NATS_NAME: nats-0}
    volumes: ["./nats:/etc/nats:ro", "nats-0:/data"]
  nats-1:
    <<: *nats
    environment: {<<: *nats-environment, NATS_NAME: nats-1}
    volumes: ["./nats:/etc/nats:ro", "nats-1:/data"]
  nats-2:
    <<: *nats
    environment: {<<: *nats-environment, NATS_NAME: nats-2}
    volumes: ["./nats:/etc/nats:ro", "nats-2:/data"]

  # Makes the keys file if there is none. It alone may write there: `docker compose run --rm keys keys rotate`.
  keys:
    image: umpire:2.0.0
    build: {context: .., dockerfile: deploy/Dockerfile}
    command: [keys, list]
    environment:
      UMPIRE_KEYS: /var/lib/umpire-keys/keys.json
    volumes: ["keys:/var/lib/umpire-keys"]
    network_mode: none

  gateway:
    <<: *stateless
    command: [serve, --roles=gateway, --shards=4, --replicas=3]
    # Plain HTTP, for a proxy on this host that adds TLS.
    ports: ["127.0.0.1:7420:7420"]
  worker:
    <<: *stateless
    command: [serve, --roles=worker, --shards=4, --replicas=3]
  ledger-a:
    <<: *umpire
    command: [serve, --roles=ledger, --own=auto, --shards=4, --replicas=3]
    volumes: [*config, *keys, *archive, "ledger-a:/var/lib/umpire"]
  ledger-b:
    <<: *umpire
    command: [serve, --roles=ledger, --own=auto, --shards=4, --replicas=3]
    volumes: [*config, *keys, *archive, "ledger-b:/var/lib/umpire"]

volumes:
  archive:
  keys:
  ledger-a:
  ledger-b:
  nats-0:
  nats-1:
  nats-2:
