#!/usr/bin/env bash
# Run a command beside a real single-node SLURM: cluster.sh COMMAND [ARGUMENT...]
#
# The cluster has its own network (loopback alone), mounts and processes. So it meets no other SLURM,
# leaves nothing behind, and ends with the command. Needs root and these Debian packages:
#   slurmctld slurmd slurm-client munge iproute2
set -euo pipefail

if [[ $$ != 1 ]]; then
    for program in slurmctld slurmd sbatch munged ip; do
        command -v $program >/dev/null || { echo "$program is missing; see $0" >&2 && exit 1; }
    done
    exec unshare --net --uts --ipc --pid --mount-proc --kill-child bash "$0" "$@"
fi

hostname localhost
ip link set lo up
# Name look-ups give no IPv4 answer on a host whose only address is 127.0.0.1.
ip address add 127.0.0.2/8 dev lo

# The config has to be in its usual place, as job steps do not inherit SLURM_CONF.
mount -t tmpfs -o mode=755 cluster /etc/slurm
state=/etc/slurm/state
mkdir -p $state/{controller,node}
cat >/etc/slurm/slurm.conf <<CONFIG
ClusterName=loopback
SlurmctldHost=localhost(127.0.0.1)
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser=root
AuthInfo=socket=$state/munge.socket
StateSaveLocation=$state/controller
SlurmdSpoolDir=$state/node
SlurmctldPidFile=$state/controller.pid
SlurmdPidFile=$state/node.pid
SlurmctldLogFile=$state/controller.log
SlurmdLogFile=$state/node.log
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU_Memory
SchedulerParameters=sched_interval=1,batch_sched_delay=0
SlurmdParameters=config_overrides
MinJobAge=3600
NodeName=localhost NodeAddr=127.0.0.1 CPUs=2 RealMemory=64000
PartitionName=main Nodes=localhost Default=YES State=UP
CONFIG

mungekey --create --keyfile=$state/munge.key
munged --key-file=$state/munge.key --socket=$state/munge.socket --pid-file=$state/munge.pid \
    --log-file=$state/munge.log --seed-file=$state/munge.seed
slurmctld
slurmd

for _ in $(seq 60); do
    if [[ $(sinfo --noheader --format=%T) == idle ]]; then
        "$@"
        exit
    fi
    sleep 0.5
done
tail -n 20 $state/*.log >&2
exit 1
