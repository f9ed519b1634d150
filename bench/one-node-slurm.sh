#!/bin/sh
# Sets up a Slurm of one node for `cargo xtask verify slurm`. Run it as root in a throwaway Debian container:
# it installs packages, writes /etc/slurm/slurm.conf and starts three daemons.
set -eu

if [ -e /etc/slurm/slurm.conf ]; then
    echo "This machine has a Slurm configuration already." >&2
    exit 1
fi
apt-get update --quiet
DEBIAN_FRONTEND=noninteractive apt-get install --yes --quiet --no-install-recommends munge slurmctld slurmd slurm-client

node=$(hostname -s)
cat >/etc/slurm/slurm.conf <<CONF
ClusterName=ocellus
SlurmctldHost=$node(127.0.0.1)
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser=root
StateSaveLocation=/var/lib/slurm/slurmctld
SlurmdSpoolDir=/var/lib/slurm/slurmd
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_interval=1
SlurmdParameters=config_overrides
ReturnToService=2
NodeName=$node NodeAddr=127.0.0.1 CPUs=$(nproc) RealMemory=4096
PartitionName=main Nodes=ALL Default=YES State=UP
CONF

install --directory --owner munge /run/munge
runuser --user munge -- /usr/sbin/munged
/usr/sbin/slurmctld
/usr/sbin/slurmd
sinfo
