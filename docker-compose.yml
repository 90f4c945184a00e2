# A team's set-up. docs/operations.md says what goes in .env.
name: roadrisk

x-roadrisk: &roadrisk
  build: .
  init: true
  env_file:
    - path: .env # Providers' keys.
      required: false
  environment:
    ROADRISK_DB: postgresql://roadrisk@postgres:5432/roadrisk
    PGPASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    ROADRISK_BROKER: redis://:${REDIS_PASSWORD:?set it in .env}@redis:6379/0
    ROADRISK_TOKEN: ${ROADRISK_TOKEN:?set it in .env}
  depends_on:
    migrate:
      condition: service_completed_successfully
    redis:
      condition: service_healthy

services:
  postgres:
    image: postgres:17
    restart: unless-stopped
    shm_size: 1gb
    environment:
      POSTGRES_USER: roadrisk
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    ports:
      - 127.0.0.1:5432:5432
    volumes:
      - store:/var/lib/postgresql/data
    healthcheck:
      # Over TCP, which the server that sets up a new volume does not listen on.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=roadrisk]
      interval: 5s
      retries: 12

  redis:
    image: redis:7
    restart: unless-stopped
    # It only wakes the workers, so it has nothing to save.
    command: [redis-server, --save, "", --requirepass, "${REDIS_PASSWORD:?set it in .env}"]
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?set it in .env}
    ports:
      - 127.0.0.1:6379:6379
    healthcheck:
      test: [CMD-SHELL, redis-cli ping | grep -q PONG]
      interval: 5s
      retries: 12

  migrate:
    <<: *roadrisk
    command: [migrate]
    depends_on:
      postgres:
        condition: service_healthy

  worker:
    <<: *roadrisk
    command: [worker]
    restart: unless-stopped
    stop_grace_period: 40s # Calls in flight get 25 s to finish.
    deploy:
      replicas: 2

  server:
    <<: *roadrisk
    command: [serve, --host, 0.0.0.0, --port, "8000"]
    restart: unless-stopped
    ports:
      - 127.0.0.1:8000:8000
    healthcheck:
      test:
        - CMD
        - python
        - -c
        - import urllib.request; urllib.request.urlopen("http://127.0.0.1:8000/health", timeout=5)
      interval: 10s
      start_period: 30s

  # For any other command: docker compose run --rm cli status
  cli:
    <<: *roadrisk
    profiles: [cli]

volumes:
  store:
