# Creates Temporal's two databases, or brings them up to this version. Each step does nothing the second time.
set -eu
SQL_PASSWORD=$(cat /secrets/postgres)
export SQL_PASSWORD

prepare() {
  tool="temporal-sql-tool --plugin postgres12 --endpoint postgres --port 5432 --user perdure --database $1"
  $tool create
  $tool setup-schema --version 0.0
  $tool update-schema --schema-dir "/etc/temporal/schema/postgresql/v12/$2/versioned"
}

prepare temporal temporal
prepare temporal_visibility visibility
