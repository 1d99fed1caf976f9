# Gives the services their passwords, once, and tells Perdure how to reach them.
set -eu

for name in postgres s3; do
  [ -s "/secrets/$name" ] && continue
  od -An -N24 -tx1 /dev/urandom | tr -d ' \n' >"/secrets/$name.new"
  # Each image reads it as a user of its own. Only these services mount the volume.
  chmod 444 "/secrets/$name.new"
  mv "/secrets/$name.new" "/secrets/$name"
done

umask 077
cat >"$PERDURE_HOME/.env" <<END
# Written at each \`docker compose up\`. Your own settings go into the .env beside docker-compose.yml.
DATABASE_URL=postgres://perdure:$(cat /secrets/postgres)@postgres/perdure
TEMPORAL_ADDRESS=temporal:7233
PERDURE_TEMPORAL_UI_UPSTREAM=http://temporal-ui:8080
S3_ENDPOINT=http://minio:9000
S3_ACCESS_KEY_ID=perdure
S3_SECRET_ACCESS_KEY=$(cat /secrets/s3)
END
