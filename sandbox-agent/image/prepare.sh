# Fits a base image for use as a sandbox, given where the tools are.
set -eu
tools=$1

[ "$tools" = /perdure/tools ] || ln -s "$tools" /perdure/tools
folder=$tools
while [ "$folder" != / ]; do
  chmod o+x "$folder"
  folder=$(dirname "$folder")
done

if ! [ -x /bin/bash ] || ! /perdure/tools/bin/node --version >/dev/null; then
  echo 'A sandbox image needs glibc and /bin/bash. Base it on Debian, Ubuntu or Fedora, not on Alpine.' >&2
  exit 1
fi

sed -i '/^[^:]*:[^:]*:1000:/d' /etc/passwd /etc/group
echo 'sandbox:x:1000:1000::/workspace:/bin/bash' >>/etc/passwd
echo 'sandbox:x:1000:' >>/etc/group

# A new volume starts as a copy of the folder that it covers, owner included.
rm -rf /workspace
mkdir -p /workspace /perdure/agent /perdure/sets
chown 1000:1000 /workspace
chmod 1777 /tmp

ln -s /perdure/agent/programs /perdure/programs
mkdir -p /mnt
for name in skills user-data; do
  [ -e /mnt/$name ] || ln -s /perdure/agent/mnt/$name /mnt/$name
done
for folder in "$tools"/lib/python3.??/site-packages; do echo /perdure/agent/python >"$folder/perdure.pth"; done
