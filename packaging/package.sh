#!/bin/sh
# Makes the .rpm, .deb and .tar.gz of dist/ARCH/ocp-watchdog: package.sh ARCH VERSION.
set -eu
export ARCH="$1" VERSION="$2"
stage=dist/$ARCH name=ocp-watchdog-$VERSION-linux-$ARCH

packaging/install.sh "$stage/ocp-watchdog" "$stage/root" /usr
gzip -9n "$stage/root/usr/share/man/man1/ocp-watchdog.1"
sed "s|@ROOT@|$stage/root|" packaging/nfpm.yaml >"$stage/nfpm.yaml"
for format in deb rpm; do
	.tools/nfpm package --config "$stage/nfpm.yaml" --packager $format --target dist
done

# The archive unpacks over /usr/local. It has the settings only as examples, so it overwrites none.
packaging/install.sh "$stage/ocp-watchdog" "$stage/local" /usr/local
mv "$stage/local/usr/local" "$stage/$name"
tar -C "$stage" --owner=0 --group=0 --sort=name -czf "dist/$name.tar.gz" "$name"
rm -r "$stage"
