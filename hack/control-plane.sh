#!/bin/sh
# Prints a folder that holds kube-apiserver and etcd of the given Kubernetes version, and installs
# them under .tools first if need be. Further arguments are more conda-forge packages to put there.
set -eu
version=$1
shift
prefix=$(cd "$(dirname "$0")/.." && pwd)/.tools/kubernetes-$version

if [ ! -e "$prefix/.complete" ]; then
	conda=$(command -v micromamba || command -v mamba || command -v conda || true)
	if [ -z "$conda" ]; then
		echo "No micromamba, mamba or conda; asking setup-envtest for Kubernetes $version (this path is untried)." >&2
		exec go run sigs.k8s.io/controller-runtime/tools/setup-envtest@v0.24.1 use -p path --bin-dir "$(dirname "$prefix")" "${version%.*}.x"
	fi
	echo "Installing Kubernetes $version and etcd into $prefix" >&2
	rm -rf "$prefix"
	"$conda" create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge "kubernetes-server=$version" etcd "$@" >&2
	touch "$prefix/.complete"
fi
echo "$prefix/bin"
