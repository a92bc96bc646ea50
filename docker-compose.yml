# The server set-up. docs/server.md says how to start it, and what goes into .env.

x-labsys: &labsys
  build: .
  restart: unless-stopped
  init: true
  env_file:
    - path: .env
      required: false
  environment:
    DATABASE_URL: postgres://labsys@postgres/labsys
    PGPASSWORD: &password ${POSTGRES_PASSWORD:?choose a database password and put it in .env}
    REDIS_URL: redis://redis:6379/0
  volumes:
    - data:/data
  depends_on:
    prepare: { condition: service_completed_successfully }
    redis: { condition: service_healthy }

x-check: &check
  interval: 30s
  timeout: 10s
  start_period: 60s

services:
  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: labsys
      POSTGRES_PASSWORD: *password
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, labsys]
      interval: 5s
      start_period: 60s

  redis:
    image: redis:7
    restart: unless-stopped
    # It only hurries work along, so it keeps nothing.
    command: [redis-server, --save, ""]
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 5s

  prepare:
    <<: *labsys
    restart: "no"
    command: [labsys, prepare]
    depends_on:
      postgres: { condition: service_healthy }

  web:
    <<: *labsys
    command: [labsys, serve, --bind, "0.0.0.0:8000"]
    ports:
      - 127.0.0.1:8000:8000
    healthcheck:
      <<: *check
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/healthz')"]

  quick-worker:
    <<: *labsys
    command: [labsys, worker, quick]
    deploy:
      replicas: 2
    healthcheck:
      <<: *check
      test: [CMD, labsys, health, quick]

  long-worker:
    <<: *labsys
    command: [labsys, worker, long]
    healthcheck:
      <<: *check
      test: [CMD, labsys, health, long]

  beat:
    <<: *labsys
    command: [labsys, beat]
    healthcheck:
      <<: *check
      # An idle queue shows life only while beat wakes it.
      test: [CMD, labsys, health, long]

volumes:
  data:
  postgres:
