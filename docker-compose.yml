# `docker compose up`, then open the link that it prints. Settings go into a .env beside this file.
name: perdure

x-lasting: &lasting
  restart: unless-stopped
  logging: { driver: json-file, options: { max-size: 10m, max-file: '3' } }

x-patience: &patience
  interval: 5s
  timeout: 5s
  start_period: 2m

services:
  perdure:
    <<: *lasting
    build: .
    init: true
    hostname: perdure
    stop_grace_period: 2m
    ports:
      - ${PERDURE_PUBLISH_ON:-127.0.0.1}:${PERDURE_PORT:-4700}:${PERDURE_PORT:-4700}
    env_file:
      - { path: .env, required: false }
    environment:
      PERDURE_HOME: /var/lib/perdure
      PERDURE_CACHE: /var/cache/perdure
      PERDURE_HOST: 0.0.0.0
      PERDURE_PORT: ${PERDURE_PORT:-4700}
      PERDURE_SANDBOX: docker
      DOCKER_HOST: unix:///var/run/docker.sock
    extra_hosts:
      - host.docker.internal:host-gateway
    volumes:
      - home:/var/lib/perdure
      - cache:/var/cache/perdure
      # Sandboxes are containers beside this one, and get neither this socket nor a network.
      - ${PERDURE_DOCKER_SOCKET:-/var/run/docker.sock}:/var/run/docker.sock
    depends_on:
      postgres: { condition: service_healthy }
      minio: { condition: service_healthy }
      temporal-namespace: { condition: service_completed_successfully }
    healthcheck:
      test:
        - CMD
        - node
        - -e
        - fetch('http://127.0.0.1:${PERDURE_PORT:-4700}/readyz').then(({ ok }) => process.exit(Number(!ok)))
      interval: 15s
      timeout: 15s
      start_period: 5m

  secrets:
    build: .
    entrypoint: [sh, /deploy/make-secrets.sh]
    network_mode: none
    volumes:
      - ./deploy:/deploy:ro
      - secrets:/secrets
      - home:/var/lib/perdure
      - cache:/var/cache/perdure

  postgres:
    <<: *lasting
    image: pgvector/pgvector:0.8.1-pg18
    command: [postgres, -c, max_connections=300]
    shm_size: 256m
    environment:
      POSTGRES_USER: perdure
      POSTGRES_DB: perdure
      POSTGRES_PASSWORD_FILE: /secrets/postgres
    volumes:
      - postgres:/var/lib/postgresql
      - secrets:/secrets:ro
    depends_on:
      secrets: { condition: service_completed_successfully }
    healthcheck:
      <<: *patience
      # Over TCP, since the server that first sets up the database listens on a socket only.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=perdure]

  minio:
    <<: *lasting
    build: { context: ., target: minio }
    command: [server, /data]
    environment:
      MINIO_ROOT_USER: perdure
      MINIO_ROOT_PASSWORD_FILE: /secrets/s3
      MINIO_BROWSER: 'off'
      MINIO_UPDATE: 'off'
    volumes:
      - objects:/data
      - secrets:/secrets:ro
    depends_on:
      secrets: { condition: service_completed_successfully }
    healthcheck:
      <<: *patience
      test:
        - CMD
        - node
        - -e
        - fetch('http://127.0.0.1:9000/minio/health/ready').then(({ ok }) => process.exit(Number(!ok)))

  temporal-schema:
    image: temporalio/admin-tools:1.30.1
    entrypoint: [sh, /deploy/temporal-schema.sh]
    volumes:
      - ./deploy:/deploy:ro
      - secrets:/secrets:ro
    depends_on:
      postgres: { condition: service_healthy }

  temporal:
    <<: *lasting
    image: temporalio/server:1.30.1
    entrypoint: [sh, -c, 'POSTGRES_PWD=$$(cat /secrets/postgres) exec /etc/temporal/entrypoint.sh']
    environment:
      DB: postgres12
      DB_PORT: 5432
      POSTGRES_SEEDS: postgres
      POSTGRES_USER: perdure
      BIND_ON_IP: 0.0.0.0
      DYNAMIC_CONFIG_FILE_PATH: /deploy/temporal.yaml
      LOG_LEVEL: warn
    volumes:
      - ./deploy:/deploy:ro
      - secrets:/secrets:ro
    depends_on:
      temporal-schema: { condition: service_completed_successfully }
    healthcheck:
      <<: *patience
      test: [CMD, nc, -z, 127.0.0.1, '7233']

  temporal-namespace:
    image: temporalio/admin-tools:1.30.1
    entrypoint: [sh, /deploy/temporal-namespace.sh]
    environment:
      TEMPORAL_ADDRESS: temporal:7233
    volumes:
      - ./deploy:/deploy:ro
    depends_on:
      temporal: { condition: service_healthy }

  temporal-ui:
    <<: *lasting
    image: temporalio/ui:2.34.0
    environment:
      TEMPORAL_ADDRESS: temporal:7233
      TEMPORAL_UI_PUBLIC_PATH: /temporal
      # The console may be served over plain HTTP.
      TEMPORAL_CSRF_COOKIE_INSECURE: 'true'
      TEMPORAL_NOTIFY_ON_NEW_VERSION: 'false'
    depends_on:
      temporal: { condition: service_healthy }
    healthcheck:
      <<: *patience
      test: [CMD, nc, -z, 127.0.0.1, '8080']

volumes:
  home:
  cache:
  secrets:
  postgres:
  objects:
