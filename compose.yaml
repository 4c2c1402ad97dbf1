# Put POSTGRES_PASSWORD and MEMORY_PUBLIC_URL in .env, then: docker compose up --build --detach
# docs/deployment.md has the rest.

x-app: &app
  build: .
  init: true
  env_file: .env
  environment:
    DATABASE_URL: postgres://memory:${POSTGRES_PASSWORD:?Set it in .env, in letters and digits}@postgres:5432/memory
    REDIS_URL: redis://redis:6379/0
    # The proxy's requests arrive from Docker's own network, which lies in one of these pools.
    FORWARDED_ALLOW_IPS: ${FORWARDED_ALLOW_IPS:-172.16.0.0/12,192.168.0.0/16}
  volumes:
    - data:/data # the secret key, the embedding model and backups

x-after-migrations: &after-migrations
  restart: unless-stopped
  depends_on:
    migrations:
      condition: service_completed_successfully
    redis:
      condition: service_healthy

x-heartbeat: &heartbeat
  interval: 60s
  timeout: 30s
  start_period: 60s

services:
  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: memory
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      # Over TCP: while it initialises, the image runs a server on the socket alone.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=memory]
      interval: 5s
      retries: 20

  redis:
    image: redis:7
    restart: unless-stopped
    command: [redis-server, --appendonly, "yes", --maxmemory-policy, noeviction]
    volumes:
      - redis:/data
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 5s
      retries: 20

  migrations:
    <<: *app
    command: [memory-app, migrate, --no-input]
    depends_on:
      postgres:
        condition: service_healthy

  web:
    <<: [*app, *after-migrations]
    command: [uvicorn, "memory_app.asgi:application", --host=0.0.0.0, --port=8000, --workers=2, --no-access-log]
    ports:
      - 127.0.0.1:${MEMORY_PORT:-8000}:8000
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/healthz')"]
      interval: 15s
      start_period: 30s

  worker:
    <<: [*app, *after-migrations]
    command: [celery, --quiet, --app=memory_app, worker, --concurrency=2]
    stop_grace_period: 60s
    healthcheck:
      <<: *heartbeat
      test: [CMD, memory-app, check-heartbeat, worker]

  beat:
    <<: [*app, *after-migrations]
    command: [celery, --quiet, --app=memory_app, beat]
    healthcheck:
      <<: *heartbeat
      test: [CMD, memory-app, check-heartbeat, beat]

volumes:
  data:
  postgres:
  redis:
