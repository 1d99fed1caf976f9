# Creates the namespace, and returns once it can be used, which is some seconds later.
set -eu

for _ in $(seq 90); do
  temporal workflow count --namespace default >/dev/null 2>&1 && exit 0
  temporal operator namespace describe --namespace default >/dev/null 2>&1 ||
    temporal operator namespace create --namespace default --retention 720h || true
  sleep 2
done
temporal workflow count --namespace default
