import { assessMigration, assessReset, remoteDatabase } from '../effects/database.js';
import { assessLoad, assessSql, queryMatching } from '../effects/sql.js';
import type { Category } from './rule.js';

const SQL_CLIENTS = [
  'psql|pgcli|mysql|mariadb|mycli|sqlite|sqlite3|duckdb|sqlcmd|sqlplus|cqlsh|usql|snowsql|trino',
  'clickhouse|clickhouse-client|cockroach|influx',
  'bq query',
  'wrangler d1 execute',
  'turso db shell',
  'prisma db execute',
  'heroku pg:psql',
  'manage.py|rails dbshell|dbconsole',
];

export const data: Category = {
  name: 'System and data',
  rules: [
    {
      reason: 'Drop, empty or overwrite database tables',
      commands: SQL_CLIENTS,
      assess: assessSql,
      pauses: [
        'psql -c "DROP TABLE users"',
        "mysql -e 'truncate orders' shop",
        'sqlite3 app.db "DELETE FROM users"',
        'echo "drop database shop;" | psql',
        'psql <<EOF\nBEGIN;\nDELETE FROM users WHERE 1=1;\nEOF',
        'psql -f drop.sql',
        "psql <<EOF\n\\c shop\n--don't keep it\nDROP VIEW v;\nEOF",
        "psql -c 'DO $$ BEGIN DROP TABLE t; END $$'",
        "psql -c 'WITH x AS (SELECT 1) DELETE FROM t'",
        'mysql shop < drop.sql',
        'psql --command="UPDATE users SET admin = true"',
        'psql -c "ALTER TABLE users DROP COLUMN email"',
        'docker compose exec -T db psql -c "DROP SCHEMA public CASCADE"',
      ],
      passes: [
        'psql -c "DELETE FROM users WHERE id = 1"',
        `psql -c "SELECT 'x; DROP TABLE users'"`,
        'psql -c "SELECT truncate(1.5)"',
        'psql -c "UPDATE t SET a = CASE WHEN b THEN 1 END WHERE id = 1"',
        'sqlite3 :memory: "DROP TABLE t"',
        'sqlite3 /tmp/t.db "DELETE FROM t"',
        'grep "DROP TABLE" drop.sql',
      ],
    },
    {
      reason: 'Drop or empty MongoDB collections',
      commands: ['mongo|mongosh'],
      assess: queryMatching(
        /\.(dropDatabase|drop)\(\)|\.(deleteMany|remove)\(\s*(\{\s*\}\s*)?\)/,
        /\.(delete|remove|update|replace|drop|rename|findOneAnd)\w*\(/,
      ),
      pauses: ['mongosh --eval "db.dropDatabase()"', "mongosh shop --eval 'db.users.deleteMany({})'"],
      passes: ["mongosh --eval 'db.users.deleteMany({ id: 1 })'"],
    },
    {
      reason: 'Empty a Redis database',
      commands: ['redis-cli|valkey-cli'],
      assess: queryMatching(/^flush(all|db)\b/im, /^(del|unlink|rename|swapdb|ltrim|xtrim|shutdown)\b/im),
      pauses: ['redis-cli FLUSHALL', 'echo flushdb | redis-cli -h cache.example.com'],
      passes: ['redis-cli ping'],
    },
    {
      reason: 'Feed a file or a pipe to a database that is not on this machine',
      commands: [...SQL_CLIENTS, 'mongo|mongosh'],
      assess: assessLoad,
      pauses: ['mysql -h db.example.com shop < backup.sql', 'zcat dump.gz | psql postgres://db.example.com/shop'],
      passes: ['mysql shop < backup.sql', 'echo "SELECT 1;" | psql -h db.example.com'],
    },
    {
      reason: 'Drop or reset a database',
      // The general rule would miss these, or would not know which database they mean.
      commands: [
        'dropdb',
        'mysqladmin drop',
        'rails|rake ** db:schema:load|db:seed:replant',
        'manage.py|django-admin migrate * zero',
        'artisan migrate:refresh',
        'console doctrine:fixtures:load',
        'flyway ** clean',
      ],
      assess: assessReset,
      pauses: ['dropdb shop', 'bin/rails db:schema:load', 'php artisan migrate:refresh', 'flyway clean'],
      passes: ['createdb shop', 'dropdb --if-exists shop_test', 'RAILS_ENV=test bundle exec rake db:schema:load'],
    },
    {
      reason: 'Replace the data in a database',
      commands: ['pg_restore|mongorestore|mongoimport|mysqlimport'],
      assess: (call, line) =>
        call.args.some((arg) => /^(--clean|--drop|-c)$/.test(arg)) || remoteDatabase(call, line)
          ? assessReset(call, line)
          : undefined,
      pauses: ['pg_restore --clean -d shop dump', 'pg_restore -h db.example.com -d shop dump'],
      passes: ['pg_restore --list dump', 'pg_restore --clean -d shop_test dump'],
    },
    {
      reason: 'Migrate a database that is not on this machine',
      commands: [
        'prisma migrate|db deploy|dev|push|seed',
        'manage.py|django-admin migrate|loaddata',
        'alembic upgrade|downgrade',
        'flask db upgrade|downgrade',
        'rails|rake ** db:migrate|db:rollback|db:seed|db:setup',
        'knex migrate:latest|migrate:up|migrate:down|migrate:rollback',
        'sequelize|sequelize-cli db:migrate|db:migrate:undo*',
        'typeorm migration:run|migration:revert|schema:sync',
        'drizzle-kit push*|migrate',
        'flyway ** migrate|undo',
        'liquibase ** update|rollback*',
        'goose|migrate|dbmate|node-pg-migrate|sql-migrate ** up|down|migrate|rollback|reset|drop',
        'artisan migrate|migrate:rollback',
        'mix ecto.migrate|ecto.rollback',
        'diesel|sqlx migration|migrate run|revert|redo',
        'atlas|hasura migrate|schema apply',
        'dotnet ef database update',
        'console doctrine:migrations:migrate',
        'wrangler d1 migrations apply',
        'supabase db|migration reset|up',
        'npm|pnpm|yarn ** migrate|migrate:*|db:migrate*|db:push',
      ],
      unless: /--(plan|sql|check|create-only)\b|:(status|make|create|generate)\b/,
      assess: assessMigration,
      pauses: [
        'DATABASE_URL=postgres://u@db.example.com/shop npx prisma migrate deploy',
        'RAILS_ENV=production bin/rails db:migrate',
        'python manage.py migrate --settings=shop.settings.prod',
        'flyway -url=jdbc:postgresql://db.example.com/shop migrate',
        'export DATABASE_URL=$PROD_DATABASE_URL; alembic upgrade head',
        'heroku run rails db:migrate',
      ],
      passes: [
        'python manage.py migrate',
        'python manage.py migrate products',
        'DATABASE_URL=postgres://localhost/shop npx prisma migrate deploy',
        'alembic upgrade head',
        'npx prisma generate',
      ],
    },
    {
      reason: 'Migrate a database that is not on this machine',
      commands: ['supabase db push'],
      unless: /--local/,
      pauses: ['supabase db push'],
      passes: ['supabase db push --local'],
    },
  ],
};
