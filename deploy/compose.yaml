# One machine: PostgreSQL, and Lobster on 127.0.0.1:8081 and 8082, where deploy/nginx.conf looks for it.
# Put POSTGRES_PASSWORD=$(openssl rand -hex 16) in deploy/.env, then: docker compose -f deploy/compose.yaml up -d

name: lobster

x-node: &node
  image: lobster
  pull_policy: never
  command: [serve, --host, 0.0.0.0, --drain, "40"]
  environment:
    LOBSTER_DATABASE_URL: postgresql://lobster:${POSTGRES_PASSWORD:?put it in deploy/.env}@database/lobster
    LOBSTER_METRICS_TOKEN: ${LOBSTER_METRICS_TOKEN:-}
    FORWARDED_ALLOW_IPS: 172.30.80.1 # the host, where nginx runs
    TZ: ${TZ:-UTC}
  volumes: ["data:/data"]
  shm_size: 512m # LibreOffice works there
  depends_on:
    database:
      condition: service_healthy
  restart: unless-stopped
  stop_grace_period: 60s
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

services:
  database:
    image: postgres:17
    environment:
      POSTGRES_USER: lobster
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?put it in deploy/.env}
      POSTGRES_INITDB_ARGS: --data-checksums
    volumes: ["database:/var/lib/postgresql/data"]
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, lobster]
      interval: 2s
      retries: 60
    restart: unless-stopped

  one:
    <<: *node
    build:
      context: ..
      dockerfile: deploy/Dockerfile
    ports: ["127.0.0.1:8081:8080"]

  two:
    <<: *node
    ports: ["127.0.0.1:8082:8080"]

networks:
  default:
    ipam:
      config:
        - subnet: 172.30.80.0/24
          gateway: 172.30.80.1

volumes:
  data:
  database:
