#!/bin/sh
# The guest's first process: runs each case in /cases, prints the results as an archive, and stops.
/bin/busybox --install -s /bin
export PATH=/bin:/programs
mount -t proc proc /proc
mount -t sysfs sysfs /sys
mount -t devtmpfs devtmpfs /dev

for script in /cases/*; do
  folder=/results/${script##*/}
  mkdir -p "$folder"
  chmod 777 "$folder"
  (cd "$folder" && sh "$script" </dev/null >stdout 2>stderr)
  echo $? >"$folder/status"
  echo "ran ${script##*/}"
done

echo "results begin"
tar -czf - -C /results . | base64
echo "results end"
poweroff -f
