#!/bin/sh
# slurm_cluster.sh FOLDER NODE...: the first process of a Slurm cluster's private network, mount,
# UTS and PID namespaces. FOLDER has the configuration. The cluster ends with standard input.
set -eu
folder=$1
shift

ip link set lo up
# MPI libraries ignore the loopback. This cable has both its ends here.
ip link add eth0 type veth peer eth1
ip address add 10.0.0.1/24 dev eth0
ip link set eth0 up
ip link set eth1 up
hostname login
mount --bind "$folder/hosts" /etc/hosts
mount -t tmpfs tmpfs /run
mount -t tmpfs tmpfs /dev/shm

mkdir /run/munge /run/slurm
mungekey --create --keyfile /run/munge/key
munged --force --key-file /run/munge/key --seed-file /run/munge/seed --log-file "$folder/munge.log"
slurmctld -D >"$folder/controller.log" 2>&1 &
# A node that finds no controller tries again only after seconds.
until scontrol ping | grep -q UP; do sleep 0.05; done
for node in "$@"; do
    mkdir "/run/slurm/$node"
    # shellcheck disable=SC2016
    unshare --uts --mount sh -ec 'hostname "$0"; mount -t tmpfs tmpfs /dev/shm; exec slurmd -D -N "$0"' \
        "$node" >"$folder/$node.log" 2>&1 &
done
until [ "$(sinfo --noheader --states idle --format %D)" = $# ]; do sleep 0.05; done
echo ready
read -r _
