# A Temporal server on PostgreSQL, with its web UI, for goals that should not depend on the built-in server.
#
#   docker compose up --detach --wait
#   export TEMPORAL_ADDRESS=127.0.0.1:7233 GOAL_TEMPORAL_UI=http://127.0.0.1:8233
#
# The server has no authentication, so its ports are on loopback. Other hosts can reach it through a tunnel.
name: goal

services:
  postgres:
    image: postgres:16
    restart: unless-stopped
    environment:
      POSTGRES_USER: temporal
      POSTGRES_PASSWORD: &password ${POSTGRES_PASSWORD:-temporal}
      POSTGRES_DB: postgres
    networks: [database]
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      # Over TCP, because the server that initialises a new volume answers on the socket and then goes away.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, temporal, --dbname, postgres]
      interval: 5s
      retries: 30

  # Creates the two databases, and brings their schemas up to date after an upgrade.
  schema:
    image: &admin-tools temporalio/admin-tools:1.30.1
    depends_on:
      postgres: { condition: service_healthy }
    environment:
      SQL_PASSWORD: *password
    networks: [database]
    entrypoint: [/bin/sh, -euc]
    command:
      - |
        migrate() {
          sql="temporal-sql-tool --plugin postgres12 --ep postgres -p 5432 -u temporal --db $$1"
          $$sql create
          $$sql setup-schema -v 0.0
          $$sql update-schema -d "/etc/temporal/schema/postgresql/v12/$$2/versioned"
        }
        migrate temporal temporal
        migrate temporal_visibility visibility

  temporal:
    image: temporalio/server:1.30.1
    restart: unless-stopped
    depends_on:
      schema: { condition: service_completed_successfully }
    environment:
      DB: postgres12
      DB_PORT: 5432
      POSTGRES_SEEDS: postgres
      POSTGRES_USER: temporal
      POSTGRES_PWD: *password
      BIND_ON_IP: 0.0.0.0
      DYNAMIC_CONFIG_FILE_PATH: /etc/temporal/goal.yaml
    configs:
      - { source: dynamic-config, target: /etc/temporal/goal.yaml }
    networks: [database, default]
    ports:
      - 127.0.0.1:7233:7233
    healthcheck:
      test: [CMD, nc, -z, 127.0.0.1, "7233"]
      interval: 5s
      retries: 30

  # Creates the namespace, with a year's retention, and the attributes by which the UI filters goals.
  namespace:
    image: *admin-tools
    depends_on:
      temporal: { condition: service_healthy }
    environment:
      TEMPORAL_ADDRESS: temporal:7233
    entrypoint: [/bin/sh, -euc]
    command:
      - |
        # A new server, and then a new namespace, take some seconds to be usable.
        retry() { for _ in $$(seq 30); do "$$@" && return; sleep 2; done; return 1; }
        retry temporal operator cluster health
        temporal operator namespace describe --namespace default >/dev/null 2>&1 ||
          retry temporal operator namespace create --namespace default --retention 8760h
        retry temporal operator search-attribute create --namespace default \
          --name GoalState --type Keyword --name GoalWorkspace --type Keyword

  ui:
    image: temporalio/ui:2.49.1
    restart: unless-stopped
    depends_on:
      namespace: { condition: service_completed_successfully }
    environment:
      TEMPORAL_ADDRESS: temporal:7233
    ports:
      - 127.0.0.1:8233:8080

configs:
  dynamic-config:
    content: |
      history.transferProcessorMaxPollRPS: [{ value: 1000 }]
      system.enableActivityEagerExecution: [{ value: true }]
      frontend.enableServerVersionCheck: [{ value: false }]

networks:
  database:
    internal: true

volumes:
  postgres:
