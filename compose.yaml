# A server, a worker and PostgreSQL. docs/deploy.md says how to start them.
name: keepsay

x-keepsay: &keepsay
  build: .
  restart: unless-stopped
  depends_on:
    database:
      condition: service_healthy
  # Further settings, such as KEEPSAY_LLM and its key, go into .env too.
  env_file: .env
  environment:
    KEEPSAY_STORE: postgresql://keepsay@database:5432/keepsay
    PGPASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    KEEPSAY_TOKEN: ${KEEPSAY_TOKEN:?set it in .env}
    KEEPSAY_VAULT_KEY: ${KEEPSAY_VAULT_KEY:?set it in .env}

services:
  server:
    <<: *keepsay
    command: [serve, --host, 0.0.0.0, --port, "8765", --allow-host, "${KEEPSAY_HOST:-server}", --no-worker]
    ports:
      - 127.0.0.1:8765:8765
    stop_grace_period: 20s
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as web; web.urlopen('http://127.0.0.1:8765/readyz')"]
      interval: 10s
      timeout: 5s
      start_period: 30s

  worker:
    <<: *keepsay
    command: [worker]

  database:
    image: pgvector/pgvector:pg18
    restart: unless-stopped
    environment:
      POSTGRES_USER: keepsay
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    volumes:
      - memory:/var/lib/postgresql
    healthcheck:
      # While it sets itself up, it answers on its socket alone.
      test: [CMD, pg_isready, --host, 127.0.0.1, --port, "5432", --username, keepsay]
      interval: 2s
      retries: 30

volumes:
  memory:
